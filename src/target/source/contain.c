/* No directive of the user's reaches a compiler, which leaves one way to read a file: text that it
 * hands to its assembler, from inline assembly or from an attribute such as a section's name.
 * PTX has no directive that reads a file. */
#include "target/source/translation.h"

#include "base/text.h"

#include <ctype.h>

#define AT(index) rp_token_at(translation, index)

static bool is_plain_name(const char *literal)
{
    const char *at = literal + 1;
    while (isalnum((unsigned char)*at) || (*at && strchr("_-+=, ", *at)))
        at++;
    return literal[0] == '"' && rp_same_text(at, "\"");
}

/* AMD's instructions have no dot but in numbers, and every directive starts with one. */
static bool is_only_instructions(const char *literal)
{
    for (const char *at = literal; *at; at++) {
        if (*at == '.' && !(isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1])))
            return false;
        if (*at == '\\' && *++at != 'n' && *at != 't') return false;
    }
    return true;
}

/* The tokens of the assembly or the attribute that starts at `at` end before the result. */
static size_t group_end(const rp_translation *translation, size_t at)
{
    if (rp_is(AT(at), "[") && rp_is(AT(at + 1), "[")) return AT(at)->partner;
    if (!rp_is_any(AT(at), RP_ASSEMBLY_WORDS " __attribute__ __attribute __declspec")) return 0;
    size_t open = at + 1;
    while (rp_is_any(AT(open), "volatile __volatile* inline goto"))
        open++;
    return rp_is(AT(open), "(") ? AT(open)->partner : SIZE_MAX;
}

static rp_error *check_group(const rp_translation *translation, size_t at, size_t end)
{
    bool is_assembly = rp_is_any(AT(at), RP_ASSEMBLY_WORDS), harmless = end != SIZE_MAX;
    for (size_t i = at; harmless && i < end; i++) {
        const char *text = AT(i)->word->text;
        bool is_message = rp_is_any(AT(i - 2), "deprecated nodiscard") && rp_is(AT(i + 1), ")");
        if (AT(i)->kind == RP_TOKEN_LITERAL && !is_message)
            harmless = is_assembly ? is_only_instructions(text) : is_plain_name(text);
        if (rp_is_any(AT(i), "__FILE_NAME__ __BASE_FILE__ __STRING assert")) harmless = false;
    }
    if (harmless) return NULL;
    return rp_fail(RP_DECLINED,
                   "%s:%u: %s that may hold an assembler's directive is not compiled, because it "
                   "could read files outside the program",
                   AT(at)->file, AT(at)->line, is_assembly ? "inline assembly" : "an attribute");
}

rp_error *rp_check_assembly(const rp_translation *translation, size_t at)
{
    if (translation->dialect == RP_DIALECT_NVRTC || !rp_is_any(AT(at), RP_ASSEMBLY_WORDS))
        return NULL;
    return check_group(translation, at, group_end(translation, at));
}

/* Any such macro of the toolchain's might paste "asm" together, or make a string. */
static bool may_build_tokens(const char *name, bool is_called)
{
    if (rp_ends_with(name, "__")) return false;
    return name[0] == '_' || (isupper((unsigned char)name[0]) && is_called);
}

static rp_error *clear_macro(FILE *out, rp_arena *arena, const rp_token *token, bool is_called,
                             const char *own_text)
{
    const char *name = token->word->text;
    if (token->kind != RP_TOKEN_NAME || token->word->cleared || !may_build_tokens(name, is_called))
        return NULL;
    token->word->cleared = true;
    if (rp_starts_with(name, "RP_"))
        return rp_fail(RP_COMPILE, "%s:%u: error: names that start with RP_ are reprise's own",
                       token->file, token->line);
    if (!strstr(own_text, rp_format(arena, "#define %s(", name)) &&
        !strstr(own_text, rp_format(arena, "#define %s ", name)))
        fprintf(out, "#undef %s\n", name);
    return NULL;
}

/* The names of kernels and variables reach the compiler too. */
static rp_error *contain_roots(FILE *out, rp_translation *translation, const char *own_text)
{
    const rp_tokens roots = translation->roots;
    for (size_t i = 0; i < roots.count; i++) {
        const rp_token *token = &roots.items[i];
        if (rp_is_any(token, RP_ASSEMBLY_WORDS " _Pragma __pragma __attribute* __declspec "
                                               "__has_include* __has_embed assert"))
            return rp_fail(RP_COMPILE, "error: %s is no part of a kernel's or a variable's name",
                           token->word->text);
        RP_TRY(clear_macro(out, translation->arena, token,
                           i + 1 < roots.count && rp_is(token + 1, "("), own_text));
    }
    return NULL;
}

rp_error *rp_contain(FILE *out, rp_translation *translation, const char *own_text)
{
    if (translation->dialect == RP_DIALECT_NVRTC) return NULL;
    RP_TRY(contain_roots(out, translation, own_text));
    for (size_t at = 0, checked = 0; at < translation->tokens.count; at++) {
        const rp_token *token = AT(at);
        if (token->dropped || token->replacement) continue;
        size_t end = at < checked ? 0 : group_end(translation, at);
        if (end) RP_TRY(check_group(translation, at, end));
        if (end && !rp_is_any(token, RP_ASSEMBLY_WORDS)) checked = end;
        RP_TRY(clear_macro(out, translation->arena, token, rp_is(AT(at + 1), "("), own_text));
    }
    return NULL;
}
