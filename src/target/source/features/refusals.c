#include "target/source/features/refusals.h"

#include "base/text.h"
#include "target/source/extensions.h"
#include "target/source/features/family.h"
#include "target/source/statements.h"

#define AT(index) rp_token_at(translation, index)
#define STAND_IN "rp_refusal_"
/* Errors that code which was taken out can cause. A function may have lost its return statement. */
#define CUT_CODE "*incomplete* *defined* *void* *auto* *return*"
#define UNLINKED "*linker* *ld.lld* *ld:* *ptxas*"

/* The types that kernels/clang/ supplies in part, and the errors that mean the rest. */
static const struct {
    const char *label, *names, *errors;
} PARTIAL_TYPES[] = {
    {"vector", RP_VECTOR_ATTRIBUTES, "*clang_vector* *converted_vector* *shuffled_vector*"},
    {"scalar", RP_CLANG_SCALARS, "*stored_float* *_bit_int8*"},
};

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

static bool defer_in_function(rp_translation *translation, const rp_declaration *function,
                              size_t at, size_t reason)
{
    bool is_used = rp_is_kernel(translation, function) && !has_namesake(function);
    rp_statements found;
    if (at >= function->head_end &&
        rp_find_dependent_statements(translation, function->head_end - 1, at, &found)) {
        if (is_used && found.block == AT(function->end - 1)->partner) return false;
        cut(translation, found.begin, found.end,
            rp_format(translation->arena, "{ " STAND_IN "%zu(); }", reason));
        return true;
    }
    if (is_used) return false;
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
               ? defer_in_function(translation, declaration, at, reason)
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

static void note_partial_type(FILE *out, const rp_translation *translation, size_t type)
{
    RP_EACH (token, translation->tokens) {
        if (token->dropped || !rp_is_any(token, PARTIAL_TYPES[type].names)) continue;
        rp_error *refusal =
            rp_refuse(translation, token, "more than the basics of a type of Clang's own");
        fprintf(out, "// " STAND_IN "%s: %s\n", PARTIAL_TYPES[type].label,
                rp_quoted(translation->arena, refusal->text));
        rp_error_free(refusal);
        return;
    }
}

void rp_write_refusals(FILE *out, const rp_deferred_refusals *deferred)
{
    for (size_t i = 0; i < RP_COUNT(PARTIAL_TYPES); i++)
        if (rp_code_uses(deferred->translation, PARTIAL_TYPES[i].names))
            note_partial_type(out, deferred->translation, i);
    for (size_t i = 0; i < deferred->reasons.count; i++) {
        const char *reason = rp_quoted(deferred->translation->arena, deferred->reasons.items[i]);
        fprintf(out, "// " STAND_IN "%zu: %s\nstruct " STAND_IN "%zu_type;\n", i, reason, i);
        /* Headers come first, and are the likelier to hold code that is not used. */
        if (i + 1 == deferred->reasons.count) fprintf(out, "// " STAND_IN "last: %s\n", reason);
        if (deferred->translation->dialect == RP_DIALECT_HOST)
            fprintf(out,
                    "[[noreturn]] inline void " STAND_IN
                    "%zu() { reprise::decline(\"%%s\", %s); }\n",
                    i, reason);
        else
            fprintf(out, "extern \"C\" __device__ void " STAND_IN "%zu();\n", i);
    }
}

/* NULL if the text has no such reason. */
static const char *find_reason(rp_arena *arena, const char *text, const char *label)
{
    const char *mark = rp_format(arena, "\n// " STAND_IN "%s: \"", label);
    const char *reason = strstr(text, mark);
    if (!reason) return NULL;
    reason += strlen(mark);
    return rp_copy(arena, reason, strcspn(reason, "\n") - 1);
}

rp_error *rp_explain_refusal(rp_error *error, const char *text)
{
    if (!error || error->code != RP_COMPILE) return error;
    RP_SCRATCH(scratch);
    const char *said = rp_copy(scratch, error->text, strcspn(error->text, "\n"));
    const char *named = strstr(error->text, STAND_IN), *reason = NULL;
    if (named) {
        named += strlen(STAND_IN);
        reason = find_reason(scratch, text, rp_copy(scratch, named, strspn(named, "0123456789")));
    }
    for (size_t i = 0; i < RP_COUNT(PARTIAL_TYPES) && !reason; i++)
        if (rp_is_listed(said, PARTIAL_TYPES[i].errors))
            reason = find_reason(scratch, text, PARTIAL_TYPES[i].label);
    if (!reason && (rp_is_listed(said, CUT_CODE) || rp_is_listed(error->text, UNLINKED)))
        reason = find_reason(scratch, text, "last");
    if (!reason) return error;
    /* The error may have another cause, which the user must be able to see. */
    rp_error *declined = named ? rp_fail(RP_DECLINED, "%s", reason)
                               : rp_fail(RP_DECLINED, "%s; the compiler says: %s", reason, said);
    rp_error_free(error);
    return declined;
}
