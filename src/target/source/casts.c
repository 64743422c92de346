/* A GPU's conversion of a float to an integer saturates, and the host's need not. So each cast that
 * names a 32- or 64-bit integer goes through kernels/host/language/intrinsics/casts.h, which also
 * catches the conversions that are not found here. In doubt, therefore, a cast is left alone. */
#include "target/source/translation.h"

#define INTEGER_WORDS "int unsigned signed long uint int32_t uint32_t int64_t uint64_t"
/* What follows a parameter list, and what starts one. */
#define AFTER_PARAMETERS                                                                           \
    "const volatile noexcept throw override final mutable constexpr requires try asm __asm__ "     \
    "__attribute__ __device__ __host__"
#define PARAMETER_STARTS INTEGER_WORDS " short char bool float double void const & && )"

/* The token after the integer type that starts at `at`, which is `at` if there is none. */
static rp_token *after_integer_type(rp_token *at, const rp_token *end)
{
    while (at < end && rp_is_any(at, INTEGER_WORDS))
        at++;
    return at;
}

static bool starts_operand(const rp_token *token)
{
    if (token->kind == RP_TOKEN_NAME) return !rp_is_any(token, AFTER_PARAMETERS);
    return token->kind == RP_TOKEN_NUMBER || rp_is(token, "*") || rp_is_any(token, "( - + ::");
}

/* After a name, or one such as operator++, a parenthesis holds arguments or parameters. */
static bool follows_name(const rp_token *open)
{
    if (open[-1].kind != RP_TOKEN_MARK) return !rp_is(open - 1, "return");
    return rp_is(open - 2, "operator") || rp_is(open - 3, "operator");
}

/* (int)x becomes (int)(cast<int>)x, which has the same grammar. */
static void rewrite_parenthesised(rp_arena *arena, rp_token *open, const rp_token *end)
{
    rp_token *close = after_integer_type(open + 1, end);
    if (close == open + 1 || close + 1 >= end || !rp_is(close, ")")) return;
    if (!starts_operand(close + 1)) return;
    if (follows_name(open)) return;
    const char *type = "";
    for (const rp_token *word = open + 1; word < close; word++)
        type = rp_format(arena, "%s %s", type, word->word->text);
    close->replacement = rp_format(arena, ")(::reprise::cast<%s>)", type);
}

static void rewrite_static_cast(rp_token *name, const rp_token *end)
{
    const rp_token *close = after_integer_type(name + 2, end);
    if (close > name + 2 && close < end && rp_is(close, ">"))
        name->replacement = " ::reprise::cast_to";
}

/* int(x), where it can only be an expression. */
static void rewrite_functional(rp_arena *arena, rp_token *type)
{
    const rp_token *before = type - 1;
    bool in_expression =
        rp_is(before, "*") || rp_is_any(before, "return = + - / % & | ^ << == != <= ( , [ ? :");
    bool names_alias = rp_is(before, "=") && rp_is(before - 2, "using");
    bool declares = rp_is(type + 2, "*") || rp_is_any(type + 2, PARAMETER_STARTS);
    if (in_expression && !names_alias && !declares)
        type->replacement = rp_format(arena, " ::reprise::cast_to<%s>", type->word->text);
}

void rp_rewrite_casts(rp_translation *translation)
{
    enum { REACH = 3 }; /* how far the functions above look without checking */
    rp_token *tokens = translation->tokens.items;
    if (!tokens) return;
    const rp_token *end = tokens + translation->tokens.count;
    for (size_t i = 0; i + REACH <= translation->tokens.count; i++) {
        rp_token *at = tokens + i;
        if (i < REACH || at->dropped || at->replacement) continue;
        if (rp_is(at, "("))
            rewrite_parenthesised(translation->arena, at, end);
        else if (rp_is(at, "static_cast"))
            rewrite_static_cast(at, end);
        else if (rp_is(at + 1, "(") && rp_is_any(at, INTEGER_WORDS))
            rewrite_functional(translation->arena, at);
    }
}
