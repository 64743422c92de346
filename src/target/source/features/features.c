/* What the kept code asks of the vendors' headers. It goes by the names in use and not by the
 * #include lines, so that either vendor's spelling works and an unused header costs nothing. */
#include "target/source/features/family.h"

#include "base/text.h"
#include "target/source/features/refusals.h"
#include "target/source/llvm_intrinsics.h"

#define GROUP_NAMES                                                                                \
    "this_thread_block thread_block thread_block_tile thread_group tiled_partition this_grid "     \
    "grid_group coalesced_group coalesced_threads"

static const rp_family *const FAMILIES[] = {&rp_language_family, &rp_instruction_family,
                                            &rp_collective_family, &rp_framework_family};

static bool uses_standard(const rp_translation *translation, const char *names)
{
    RP_EACH (word, translation->words.all)
        if ((*word)->reached && rp_is_listed((*word)->text, names)) return true;
    return false;
}

bool rp_uses_library(const rp_translation *translation, const char *name)
{
    if (rp_is_listed(name, "cooperative_groups")) return rp_code_uses(translation, GROUP_NAMES);
    return rp_is_listed(name, "std") || rp_uses_collectives(translation, name) ||
           rp_uses_frameworks(translation, name);
}

static bool is_foreign_name(const rp_token *token)
{
    return token->kind == RP_TOKEN_NAME && token->word->reached && !token->word->for_device &&
           !token->word->is_namespace;
}

static rp_error *check_name(const rp_translation *translation, const rp_family *family,
                            const rp_token *token, const rp_token *next)
{
    for (size_t i = 0; i < family->refusal_count; i++) {
        const rp_refusal *it = &family->refusals[i];
        if (it->dialects & (1U << translation->dialect) && rp_is_any(token, it->names) &&
            (!it->followers || rp_is_any(next, it->followers)))
            return rp_refuse(translation, token, it->what);
    }
    return NULL;
}

/* The template arguments in a kernel's name. */
static rp_error *check_roots(const rp_translation *translation)
{
    const rp_token *roots = translation->roots.items;
    for (size_t at = 0; at + 1 < translation->roots.count; at++)
        for (size_t i = 0; i < RP_COUNT(FAMILIES) && is_foreign_name(&roots[at]); i++)
            RP_TRY(check_name(translation, FAMILIES[i], &roots[at], &roots[at + 1]));
    return rp_check_framework_roots(translation);
}

static rp_error *check_token(const rp_translation *translation, size_t at)
{
    const rp_token *token = rp_token_at(translation, at), *next = rp_token_at(translation, at + 1);
    if (token->dropped || token->replacement) return NULL;
    if (rp_is(token, "<<<") && !rp_is(rp_token_at(translation, at - 1), "operator"))
        return rp_refuse(translation, token, "device-side launch");
    if (!is_foreign_name(token) || rp_is_any(rp_token_at(translation, at - 1), ". ->")) return NULL;
    for (size_t i = 0; i < RP_COUNT(FAMILIES); i++) {
        RP_TRY(FAMILIES[i]->check(translation, at));
        RP_TRY(check_name(translation, FAMILIES[i], token, next));
    }
    return rp_check_assembly(translation, at);
}

/* A function may be declared to be one of the compiler's own, by the name that it is linked by. */
static rp_error *check_label(const rp_translation *translation, const rp_declaration *function)
{
    size_t at = function->head_end;
    if (!function->kept || function->kind != RP_DECLARES_FUNCTION || !function->names.count ||
        !rp_is_any(rp_token_at(translation, at), RP_ASSEMBLY_WORDS) ||
        !rp_is_any(rp_token_at(translation, at + 2), "\"llvm.*") ||
        rp_find_intrinsic(translation, function))
        return NULL;
    rp_token name = *rp_token_at(translation, at);
    name.word = function->names.items[0];
    return rp_refuse(translation, &name, "an intrinsic of LLVM");
}

static void add_headers(FILE *out, const rp_translation *translation, const rp_family *family)
{
    for (size_t i = 0; i < family->feature_count; i++) {
        const char *header = family->features[i].headers[translation->dialect];
        const char *names = family->features[i].names,
                   *on_host = family->features[i].headers[RP_DIALECT_HOST];
        bool is_standard = on_host && !strchr(on_host, '/');
        if (header &&
            (is_standard ? rp_code_uses(translation, "std") && uses_standard(translation, names)
                         : rp_code_uses(translation, names)))
            fprintf(out, "#include <%s>\n", header);
    }
}

rp_error *rp_find_features(rp_translation *translation, const char **out_includes)
{
    RP_TRY(check_roots(translation));
    rp_deferred_refusals deferred = {.translation = translation};
    RP_EACH (declaration, translation->declarations)
        RP_TRY(rp_defer_refusal(&deferred, (*declaration)->head_end,
                                check_label(translation, *declaration)));
    for (size_t at = 0; at < translation->tokens.count; at++) {
        RP_TRY(rp_defer_refusal(&deferred, at, check_token(translation, at)));
        RP_TRY(rp_defer_lost_name(&deferred, at));
    }
    RP_TRY(rp_check_lost_roots(&deferred));
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    for (size_t i = 0; i < RP_COUNT(FAMILIES); i++)
        add_headers(out, translation, FAMILIES[i]);
    rp_add_collectives(out, translation);
    if (translation->dialect == RP_DIALECT_NVRTC && rp_code_uses(translation, "cuda"))
        rp_add_cuda_library(out, translation);
    rp_add_frameworks(out, translation);
    rp_write_refusals(out, &deferred);
    *out_includes = rp_text_end(translation->arena, &builder);
    return NULL;
}
