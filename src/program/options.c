#include "program/options.h"

#include "base/text.h"
#include "program/names.h"

#include <string.h>

/* The spelling that is stored, and then others for the same thing. */
static const char *const SPELLINGS[][5] = {
    {"-O0"},
    {"-O1", "-O"},
    {"-O2"},
    {"-O3"},
    {"-std=c++11", "--std=c++11"},
    {"-std=c++14", "--std=c++14"},
    {"-std=c++17", "--std=c++17", "-std=c++1z"},
    {"-std=c++20", "--std=c++20", "-std=c++2a"},
    {"-std=c++23", "--std=c++23", "-std=c++2b"},
    {"-ffast-math", "--use_fast_math", "-use_fast_math"},
    {"-fno-fast-math"},
    {"-ffp-contract=off", "--fmad=false", "-fmad=false"},
    {"-ffp-contract=on"},
    {"-ffp-contract=fast", "--fmad=true", "-fmad=true"},
    {"--ftz=true", "-ftz=true", "-fgpu-flush-denormals-to-zero", "-fcuda-flush-denormals-to-zero"},
    {"--ftz=false", "-ftz=false", "-fno-gpu-flush-denormals-to-zero",
     "-fno-cuda-flush-denormals-to-zero"},
    {"--prec-div=true", "-prec-div=true"},
    {"--prec-div=false", "-prec-div=false"},
    {"--prec-sqrt=true", "-prec-sqrt=true"},
    {"--prec-sqrt=false", "-prec-sqrt=false"},
    {"-munsafe-fp-atomics"},
};

/* Flags whose value may be the next word, and how each starts when the two are one. */
static const char *const WITH_VALUE[][2] = {
    {"-D", "-D"},
    {"--define-macro", "-D"},
    {"-U", "-U"},
    {"--undefine-macro", "-U"},
    {"-I", "-I"},
    {"--include-path", "-I"},
    {"-isystem", "-I"},
    {"-std", "-std="},
    {"--std", "-std="},
    {"--fmad", "--fmad="},
    {"--ftz", "--ftz="},
    {"--prec-div", "--prec-div="},
    {"--prec-sqrt", "--prec-sqrt="},
};

/* NULL if it is not in the table. */
static const char *stored_spelling(const char *option)
{
    for (size_t row = 0; row < RP_COUNT(SPELLINGS); row++)
        for (size_t i = 0; i < RP_COUNT(*SPELLINGS); i++)
            if (rp_same_text(option, SPELLINGS[row][i])) return SPELLINGS[row][0];
    return NULL;
}

static rp_error *check_macro(const char *option)
{
    bool defines = option[1] == 'D';
    size_t length = rp_identifier_length(option + 2);
    const char *rest = option + 2 + length;
    if (defines && *rest == '(' && rest[strcspn(rest, ")=")] == ')') rest = strchr(rest, ')') + 1;
    if (!length || (*rest && !(defines && *rest == '=')))
        return rp_fail(RP_INVALID, "the option '%s' is not -DNAME, -DNAME=VALUE or -UNAME", option);
    /* Either would swallow the definitions that follow. */
    if (rp_ends_with(rest, "\\") || strstr(rest, "/*"))
        return rp_fail(RP_INVALID, "the option '%s' has a comment or ends in a backslash", option);
    for (const char *dash = rest; (dash = strstr(dash, " -")); dash++)
        if (dash[2] && strchr("DUIO", dash[2]))
            return rp_fail(RP_INVALID, "'%s' is several options; give each an entry", option);
    return NULL;
}

rp_error *rp_option_check(const char *option)
{
    if (!rp_is_plain_text(option))
        return rp_fail(RP_INVALID, "an option has a control character or is not UTF-8");
    if (rp_starts_with(option, "-D") || rp_starts_with(option, "-U")) return check_macro(option);
    if (rp_same_text(option, stored_spelling(option))) return NULL;
    return rp_fail(RP_INVALID,
                   "the option '%s' is not allowed; those allowed are -D, -U, -I, -O0 to -O3, "
                   "-std=c++NN, -ffast-math, -fno-fast-math, -ffp-contract=, --ftz=, --prec-div=, "
                   "--prec-sqrt= and -munsafe-fp-atomics",
                   option);
}

bool rp_option_defines_text(const char *option)
{
    if (!rp_starts_with(option, "-D")) return false;
    const char *value = option + 2 + rp_identifier_length(option + 2);
    value += *value == '=';
    return value[strspn(value, "0123456789")] != 0;
}

static rp_error *add(rp_arena *arena, rp_option_reader *reader, const char *option)
{
    if (rp_starts_with(option, "-I")) {
        *RP_PUSH(arena, reader->include_folders) = option + 2;
        return NULL;
    }
    const char *stored = stored_spelling(option);
    RP_TRY(rp_option_check(stored ? stored : option));
    *RP_PUSH(arena, reader->options) = stored ? stored : option;
    return NULL;
}

rp_error *rp_option_read(rp_arena *arena, rp_option_reader *reader, const char *word)
{
    const char *start = reader->pending;
    reader->pending = NULL;
    for (size_t i = 0; !start && i < RP_COUNT(WITH_VALUE); i++) {
        if (!rp_starts_with(word, WITH_VALUE[i][0])) continue;
        const char *value = word + strlen(WITH_VALUE[i][0]);
        if (!*value) {
            reader->pending = WITH_VALUE[i][1];
            return NULL;
        }
        if (*value != ' ' && *value != '=') continue;
        start = WITH_VALUE[i][1];
        word = value + 1;
    }
    return add(arena, reader, rp_format(arena, "%s%s", start ? start : "", word));
}

rp_error *rp_option_read_end(const rp_option_reader *reader)
{
    if (!reader->pending) return NULL;
    return rp_fail(RP_INVALID, "the option '%s' lacks its value", reader->pending);
}
