#include "target/source/features/refusals.h"

#include "base/text.h"
#include "target/source/features/explain.h"
#include "target/source/statements.h"

#define AT(index) rp_token_at(translation, index)
#define STAND_IN RP_STAND_IN

/* Each one costs a search of the source. */
enum { MAX_REFUSALS = 1000 };

static void cut(rp_translation *translation, size_t begin, size_t end, const char *text)
{
    for (size_t at = begin; at < end; at++)
        translation->tokens.items[at].dropped = true;
    if (!text) return;
    translation->tokens.items[begin].dropped = false;
    translation->tokens.items[begin].replacement = text;
}

/* Members are listed before their class. */
static const rp_declaration *declaration_around(const rp_translation *translation, size_t at)
{
    RP_EACH (it, translation->declarations)
        if ((*it)->begin <= at && at < (*it)->end) return *it;
    return NULL;
}

static bool has_namesake(const rp_declaration *declaration)
{
    RP_EACH (name, declaration->names)
        RP_EACH (other, (*name)->dependants)
            if (*other != declaration && (*other)->kept && (*other)->names.count &&
                (*other)->names.items[0] == *name)
                return true;
    return false;
}

typedef struct {
    size_t begin, end;
} span;

/* The whole of A::B<…>, if it is a type that nothing else can be equal to; else an empty span. */
static span distinct_type(const rp_translation *translation, size_t at)
{
    span type = {at, at + 1};
    while (rp_is(AT(type.begin - 1), "::"))
        type.begin -= 1 + (AT(type.begin - 2)->kind == RP_TOKEN_NAME);
    while (rp_is(AT(type.end), "::") && AT(type.end + 1)->kind == RP_TOKEN_NAME)
        type.end += 2;
    const rp_token *name = AT(type.end - 1);
    bool may_be_alias = name->word->is_alias ||
                        rp_is_any(name, rp_is(AT(type.end), "<") ? "*_t *_v" : "int* uint* size_t");
    if (rp_is(AT(type.end), "<"))
        type.end = rp_skip_angles(translation, type.end, translation->tokens.count);
    return may_be_alias || rp_is_any(AT(type.end), ":: ( <") ? (span){0} : type;
}

static bool replace_type(rp_translation *translation, size_t at, size_t reason)
{
    span type = distinct_type(translation, at);
    if (type.end)
        cut(translation, type.begin, type.end,
            rp_format(translation->arena, " " STAND_IN "%zu_type", reason));
    return type.end;
}

/* is_same<T, Refused> has an answer without the type. */
static bool is_only_compared(const rp_translation *translation, size_t at)
{
    span type = distinct_type(translation, at);
    if (!type.end || !rp_is_any(AT(type.end), ", >")) return false;
    size_t open = type.begin - 1;
    if (rp_is(AT(open), ",")) do
            open--;
        while (AT(open)->kind == RP_TOKEN_NAME || rp_is(AT(open), "::"));
    return rp_is(AT(open), "<") && rp_is_any(AT(open - 1), "is_same is_same_v");
}

static bool starts_lambda_body(const rp_translation *translation, size_t brace)
{
    size_t before = brace - 1;
    while (rp_is_any(AT(before), "mutable constexpr noexcept __device__ __host__"))
        before--;
    if (rp_is(AT(before), ")")) before = AT(before)->partner - 1;
    while (rp_is_any(AT(before), "__device__ __host__"))
        before--;
    return rp_is(AT(before), "]");
}

/* The body of the function or lambda around `at`, if its result's type is deduced; else empty. */
static span deducing_body(const rp_translation *translation, const rp_declaration *function,
                          size_t at)
{
    for (size_t open = at; open > function->head_end; open--)
        if (rp_is(AT(open), "{") && AT(open)->partner > at && starts_lambda_body(translation, open))
            return (span){open, AT(open)->partner};
    span body = {AT(function->end - 1)->partner, function->end};
    span result = {function->begin, AT(function->head_end - 1)->partner};
    bool is_trailing = rp_count_words(translation, function->head_end, body.begin, "->");
    return rp_count_words(translation, result.begin, result.end, "auto") && !is_trailing
               ? body
               : (span){0};
}

/* Whether the result would be deduced as void without these statements. */
static bool gives_result_type(const rp_translation *translation, const rp_declaration *function,
                              span statements)
{
    span body = deducing_body(translation, function, statements.begin - 1);
    size_t lost = 0;
    for (size_t at = statements.begin; at < statements.end; at++) {
        if (rp_is(AT(at), "{") && starts_lambda_body(translation, at)) at = AT(at)->partner;
        lost += rp_is(AT(at), "return") && !rp_is(AT(at + 1), ";");
    }
    if (!body.end || !lost) return false;
    for (size_t at = body.begin; at < statements.begin; at++)
        if (rp_is(AT(at), "if") && rp_is(AT(at + 1), "constexpr")) return true;
    return rp_count_words(translation, body.begin, body.end, "return") ==
           rp_count_words(translation, statements.begin, statements.end, "return");
}

static void lose_definition(rp_deferred_refusals *deferred, const rp_declaration *declaration,
                            size_t reason)
{
    if (declaration->names.count)
        *RP_PUSH(deferred->translation->arena, deferred->lost_definitions) =
            (rp_lost_name){declaration->names.items[0], reason};
}

static bool defer_in_function(rp_deferred_refusals *deferred, const rp_declaration *function,
                              size_t at, size_t reason)
{
    rp_translation *translation = deferred->translation;
    bool is_used = rp_is_kernel(translation, function) && !has_namesake(function);
    rp_statements found;
    if (at >= function->head_end &&
        rp_find_dependent_statements(translation, function->head_end - 1, at, &found)) {
        if (is_used && found.block == AT(function->end - 1)->partner) return false;
        bool returns = gives_result_type(translation, function, (span){found.begin, found.end});
        /* What follows an assignment needs nothing of it to compile, and has the result's type. */
        if (returns && AT(found.begin)->kind == RP_TOKEN_NAME && rp_is(AT(found.begin + 1), "=")) {
            found.end = rp_statement_end(translation, found.begin, found.end);
            returns = false;
        }
        cut(translation, found.begin, found.end,
            rp_format(translation->arena, "{ %s" STAND_IN "%zu(); }", returns ? "return " : "",
                      reason));
        return true;
    }
    if (is_used) return false;
    lose_definition(deferred, function, reason);
    /* The function stays declared, so that each call chooses the overload that it would have. */
    if (function->qualifier && !function->parent) {
        cut(translation, function->begin, function->end, NULL);
        return !function->is_template;
    }
    size_t body = function->head_end;
    while (body < function->end && !rp_is_any(AT(body), "{ :"))
        body = rp_skip_token(translation, body);
    if (body < function->end) cut(translation, body, function->end, ";");
    return at >= body || replace_type(translation, at, reason);
}

static bool is_template_argument(const rp_translation *translation,
                                 const rp_declaration *declaration, size_t at)
{
    for (size_t i = declaration->begin; declaration->names.count && i < at; i++)
        if (AT(i)->word == declaration->names.items[0])
            return at < rp_skip_angles(translation, i + 1, declaration->end);
    return false;
}

static void lose_names(rp_deferred_refusals *deferred, const rp_declaration *declaration,
                       size_t reason)
{
    RP_EACH (name, declaration->names)
        *RP_PUSH(deferred->translation->arena, deferred->lost_names) =
            (rp_lost_name){*name, reason};
}

static bool defer_in_declaration(rp_deferred_refusals *deferred, const rp_declaration *declaration,
                                 size_t at, size_t reason)
{
    rp_translation *translation = deferred->translation;
    if (declaration->is_template && is_template_argument(translation, declaration, at)) {
        cut(translation, declaration->begin, declaration->end, NULL);
        return distinct_type(translation, at).end;
    }
    if (declaration->parent) declaration = declaration->parent;
    if (!declaration->parent && !has_namesake(declaration)) {
        cut(translation, declaration->begin, declaration->end, NULL);
        lose_names(deferred, declaration, reason);
        return declaration->kind != RP_USES_NAMESPACE;
    }
    if (declaration->kind != RP_DECLARES_TYPE || declaration->declarators ||
        !declaration->names.count)
        return false;
    /* The class is left incomplete, so that a specialisation does not give way to its template. */
    lose_definition(deferred, declaration, reason);
    size_t body = declaration->begin;
    while (body < declaration->head_end && !rp_is_any(AT(body), ": final"))
        body = rp_skip_token(translation, body);
    cut(translation, body, declaration->end, ";");
    return at >= body;
}

static bool take_out(rp_deferred_refusals *deferred, size_t at, size_t reason)
{
    rp_translation *translation = deferred->translation;
    const rp_declaration *declaration = declaration_around(translation, at);
    if (!declaration || deferred->reasons.count > MAX_REFUSALS) return false;
    if (is_only_compared(translation, at)) return replace_type(translation, at, reason);
    bool is_label = at == declaration->head_end && rp_is_any(AT(at), RP_ASSEMBLY_WORDS);
    return declaration->kind == RP_DECLARES_FUNCTION && !is_label
               ? defer_in_function(deferred, declaration, at, reason)
               : defer_in_declaration(deferred, declaration, at, reason);
}

rp_error *rp_defer_refusal(rp_deferred_refusals *deferred, size_t at, rp_error *refusal)
{
    if (!refusal || refusal->code != RP_DECLINED) return refusal;
    rp_arena *arena = deferred->translation->arena;
    *RP_PUSH(arena, deferred->reasons) = rp_format(arena, "%s", refusal->text);
    if (!take_out(deferred, at, deferred->reasons.count - 1)) return refusal;
    rp_error_free(refusal);
    return NULL;
}

rp_error *rp_defer_lost_name(rp_deferred_refusals *deferred, size_t at)
{
    const rp_translation *translation = deferred->translation;
    if (AT(at)->dropped || rp_is_any(AT(at - 1), ". ->")) return NULL;
    RP_EACH (lost, deferred->lost_names)
        if (lost->word == AT(at)->word)
            return rp_defer_refusal(
                deferred, at, rp_fail(RP_DECLINED, "%s", deferred->reasons.items[lost->reason]));
    return NULL;
}

rp_error *rp_check_lost_roots(const rp_deferred_refusals *deferred)
{
    RP_EACH (root, deferred->translation->roots)
        RP_EACH (lost, deferred->lost_names)
            if (lost->word == root->word)
                return rp_fail(RP_DECLINED, "%s", deferred->reasons.items[lost->reason]);
    return NULL;
}

void rp_write_refusals(FILE *out, const rp_deferred_refusals *deferred)
{
    RP_EACH (lost, deferred->lost_definitions)
        fprintf(out, RP_LOST_MARK "%zu %s\n", lost->reason, lost->word->text);
    for (size_t i = 0; i < deferred->reasons.count; i++) {
        const char *reason = rp_quoted(deferred->translation->arena, deferred->reasons.items[i]);
        fprintf(out, "// " STAND_IN "%zu: %s\nstruct " STAND_IN "%zu_type;\n", i, reason, i);
        /* Where it stands for a function's result, an error about that names the stand-in. */
        fprintf(out, "struct " STAND_IN "%zu_result {};\n", i);
        if (deferred->translation->dialect == RP_DIALECT_HOST)
            fprintf(out,
                    "[[noreturn]] inline " STAND_IN "%zu_result " STAND_IN
                    "%zu() { reprise::decline(\"%%s\", %s); }\n",
                    i, i, reason);
        else
            fprintf(out, "extern \"C\" __device__ " STAND_IN "%zu_result " STAND_IN "%zu();\n", i,
                    i);
    }
}
