#include "target/source/features/explain.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* How the compilers word these errors. Each list has '|' between its phrases. */
#define NO_MEMBER "no member|not a member|no type named|does not name a type"
#define NO_OPERATION                                                                               \
    "no match for 'operator|no operator|invalid operands|invalid argument type|deleted|"           \
    "invalid cast|C-style cast|to 'bool'|overload for 'operator|' is ambiguous (with operand"
#define NO_DEFINITION "incomplete|defined|deduction|has no definition"
#define UNLINKED "undefined reference|undefined symbol|undefined hidden symbol|Unresolved extern"

/* What reprise supplies in part. */
static const struct {
    const char *types, *what;
    bool lacks_operations;
} PARTIAL_TYPES[] = {
    {"reprise::clang_vector", "a vector of Clang's own (ext_vector_type)", true},
    {"stored_float|reprise::stored_float", "a float of Clang's own (__bf16 or __fp16)", true},
    {"signed_bit_int8", "an integer of Clang's own (_BitInt)", true},
    {"cub::|rp_cub::|rp_cub_legacy::|rp_collective::", "the CUB library", false},
    {"rocprim::", "the rocPRIM library", false},
    {"rocwmma::", "the rocWMMA library", false},
};

/* The first place in `text` that has one of the phrases after `prefix`; else NULL. */
static const char *find_phrase(rp_arena *arena, const char *text, const char *prefix,
                               const char *phrases)
{
    for (const char *at = phrases; *at; at += *at == '|') {
        int length = (int)strcspn(at, "|");
        const char *found = strstr(text, rp_format(arena, "%s%.*s", prefix, length, at));
        if (found) return found;
        at += length;
    }
    return NULL;
}

static const char *line_at(rp_arena *arena, const char *text)
{
    return rp_copy(arena, text, strcspn(text, "\n"));
}

/* Whether the error names one of the types itself, and not as another's template argument. */
static bool is_about(rp_arena *arena, const char *said, const char *types)
{
    static const char *const starts[] = {"'", "\"", "'const ", "'struct ", "'const struct "};
    for (size_t i = 0; i < RP_COUNT(starts); i++)
        if (find_phrase(arena, said, starts[i], types)) return true;
    return false;
}

static const char *lacking_part(rp_arena *arena, const char *errors, const char *text)
{
    const char *said = line_at(arena, errors);
    /* NVRTC gives the operands a line of their own. */
    const char *operands = strstr(said, "no operator") ? strstr(errors, "operand types are") : NULL;
    bool has_toolkit_cub = strstr(text, "#include <cub/") && strstr(said, "\"cub::");
    for (size_t i = 0; i < RP_COUNT(PARTIAL_TYPES) && !has_toolkit_cub; i++) {
        const char *types = PARTIAL_TYPES[i].types, *what = PARTIAL_TYPES[i].what;
        if (find_phrase(arena, said, "", NO_MEMBER) && is_about(arena, said, types))
            return rp_format(arena, "the kernel uses a member of %s that reprise lacks", what);
        if (PARTIAL_TYPES[i].lacks_operations && find_phrase(arena, said, "", NO_OPERATION) &&
            find_phrase(arena, operands ? line_at(arena, operands) : said, "", types))
            return rp_format(arena, "the kernel uses an operation on %s that reprise lacks", what);
    }
    return NULL;
}

/* `number` starts with that of the reason. NULL if the text has no such reason. */
static const char *find_reason(rp_arena *arena, const char *text, const char *number)
{
    const char *mark =
        rp_format(arena, "\n// " RP_STAND_IN "%.*s: \"", (int)strspn(number, "0123456789"), number);
    const char *reason = strstr(text, mark);
    if (!reason) return NULL;
    reason += strlen(mark);
    return rp_copy(arena, reason, strcspn(reason, "\n") - 1);
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* As a word, or within a mangled name. */
static bool has_name(rp_arena *arena, const char *said, const char *name)
{
    for (const char *at = said; *at && (at = strstr(at + 1, name));)
        if (!is_in_name(at[-1]) && !is_in_name(at[strlen(name)])) return true;
    return strstr(said, "_Z") && strstr(said, rp_format(arena, "%zu%s", strlen(name), name));
}

static const char *lost_definition(rp_arena *arena, const char *errors, const char *text)
{
    const char *unlinked = find_phrase(arena, errors, "", UNLINKED);
    const char *said = line_at(arena, unlinked ? unlinked : errors), *reason = NULL;
    if (!unlinked && !find_phrase(arena, said, "", NO_DEFINITION)) return NULL;
    /* What comes before is a file's name. */
    if (strstr(said, "error")) said = strstr(said, "error");
    for (const char *at = text; (at = strstr(at, "\n" RP_LOST_MARK));) {
        at += strlen("\n" RP_LOST_MARK);
        const char *name = strchr(line_at(arena, at), ' ');
        if (name && name[1] && has_name(arena, said, name + 1))
            reason = find_reason(arena, text, at);
    }
    return reason;
}

rp_error *rp_explain_refusal(rp_error *error, const char *text)
{
    if (!error || error->code != RP_COMPILE) return error;
    RP_SCRATCH(scratch);
    const char *named = strstr(error->text, RP_STAND_IN);
    const char *sure = named ? find_reason(scratch, text, named + strlen(RP_STAND_IN)) : NULL;
    const char *reason = sure ? sure : lacking_part(scratch, error->text, text);
    if (!reason) reason = lost_definition(scratch, error->text, text);
    if (!reason) return error;
    rp_error *declined = sure ? rp_fail(RP_DECLINED, "%s", reason)
                              : rp_fail(RP_DECLINED, "%s; the compiler says: %s", reason,
                                        line_at(scratch, error->text));
    rp_error_free(error);
    return declined;
}
