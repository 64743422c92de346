/* The arithmetic of #if. */
#include "target/source/preprocess/macro.h"

#include "base/text.h"

#include <stdlib.h>

typedef struct {
    uint64_t bits;
    bool is_unsigned;
} number;

typedef struct {
    const rp_token *at, *end;
    const char *problem;
    unsigned depth;
} parser;

static const struct {
    const char *text;
    int precedence;
} OPERATORS[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7},
                 {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},
                 {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};

/* How many tokens spell `text` here; 0 if they do not. */
static size_t match(const parser *in, const char *text)
{
    if (in->at == in->end || in->at->word->text[0] != text[0]) return 0;
    if (rp_is(in->at, text)) return 1;
    bool two = text[1] && !in->at->word->text[1] && in->at + 1 < in->end;
    return two && rp_is(in->at + 1, text + 1) ? 2 : 0;
}

static bool accept(parser *in, const char *text)
{
    size_t size = match(in, text);
    if (size) in->at += size;
    return size > 0;
}

static number complain(parser *in, const char *problem)
{
    if (!in->problem) in->problem = problem;
    in->at = in->end;
    return (number){0};
}

static number read_integer(parser *in, const char *text)
{
    char digits[80] = "", *suffix;
    for (size_t size = 0; *text && size + 1 < sizeof digits; text++)
        if (*text != '\'') digits[size++] = *text;
    bool binary = digits[0] == '0' && (digits[1] == 'b' || digits[1] == 'B');
    uint64_t bits = strtoull(binary ? digits + 2 : digits, &suffix, binary ? 2 : 0);
    if (suffix[strspn(suffix, "uUlL")]) return complain(in, "has a number that is no integer");
    return (number){bits, strpbrk(suffix, "uU") || bits > INT64_MAX};
}

static number read_character(parser *in, const char *text)
{
    static const char escapes[] = "n\nt\tr\r\\\\''\"\"";
    if (text[0] != '\'') return complain(in, "has a string");
    if (strlen(text) == 3) return (number){(uint64_t)text[1], false};
    for (const char *escape = escapes; *escape && text[1] == '\\'; escape += 2)
        if (*escape == text[2]) return (number){(uint64_t)escape[1], false};
    char *end = NULL;
    bool hexadecimal = text[1] == '\\' && text[2] == 'x';
    uint64_t code =
        text[1] == '\\' ? strtoull(text + 2 + hexadecimal, &end, hexadecimal ? 16 : 8) : 0;
    return end && *end == '\'' ? (number){code, false} : complain(in, "has an unusual character");
}

static number expression(parser *in, bool live);
static number operand(parser *in, bool live);

static number unary(parser *in, bool live)
{
    const rp_token *token = in->at++;
    if (token->kind == RP_TOKEN_NUMBER) return read_integer(in, token->word->text);
    if (token->kind == RP_TOKEN_LITERAL) return read_character(in, token->word->text);
    if (rp_is(token, "(")) {
        number inner = expression(in, live);
        return accept(in, ")") ? inner : complain(in, "lacks a ')'");
    }
    if (!rp_is_any(token, "! ~ - +")) return complain(in, "lacks a value");
    number value = operand(in, live);
    if (rp_is(token, "!")) return (number){!value.bits, false};
    if (rp_is(token, "~")) value.bits = ~value.bits;
    if (rp_is(token, "-")) value.bits = 0 - value.bits;
    return value;
}

static number operand(parser *in, bool live)
{
    if (in->at == in->end) return complain(in, "lacks a value");
    number value = ++in->depth > RP_MAX_NESTING ? complain(in, "nests too deep") : unary(in, live);
    in->depth--;
    return value;
}

static uint64_t divide(number a, number b, bool remainder)
{
    if (b.bits == 0) return 0;
    if (a.is_unsigned || b.is_unsigned) return remainder ? a.bits % b.bits : a.bits / b.bits;
    int64_t x = (int64_t)a.bits, y = (int64_t)b.bits;
    if (y == -1) return remainder ? 0 : 0 - a.bits;
    return (uint64_t)(remainder ? x % y : x / y);
}

static number apply(const char *operation, number a, number b)
{
    bool is_unsigned = a.is_unsigned || b.is_unsigned;
    bool less = is_unsigned ? a.bits < b.bits : (int64_t)a.bits < (int64_t)b.bits;
    bool equal = a.bits == b.bits, twice = operation[1] == operation[0];
    unsigned shift = b.bits & 63;
    switch (operation[0]) {
    case '|':
        return twice ? (number){a.bits || b.bits, false} : (number){a.bits | b.bits, is_unsigned};
    case '&':
        return twice ? (number){a.bits && b.bits, false} : (number){a.bits & b.bits, is_unsigned};
    case '=': return (number){equal, false};
    case '!': return (number){!equal, false};
    case '<':
        if (twice) return (number){a.bits << shift, a.is_unsigned};
        return (number){less || (operation[1] && equal), false};
    case '>':
        if (!twice) return (number){!less && (operation[1] || !equal), false};
        return (number){a.is_unsigned ? a.bits >> shift : (uint64_t)((int64_t)a.bits >> shift),
                        a.is_unsigned};
    case '^': return (number){a.bits ^ b.bits, is_unsigned};
    case '+': return (number){a.bits + b.bits, is_unsigned};
    case '-': return (number){a.bits - b.bits, is_unsigned};
    case '*': return (number){a.bits * b.bits, is_unsigned};
    default: return (number){divide(a, b, operation[0] == '%'), is_unsigned};
    }
}

/* `live` is false in an operand that does not count, which may divide by zero. */
static number binary(parser *in, int least_precedence, bool live)
{
    number left = operand(in, live);
    for (;;) {
        size_t i = 0;
        while (i < RP_COUNT(OPERATORS) && !match(in, OPERATORS[i].text))
            i++;
        if (i == RP_COUNT(OPERATORS) || OPERATORS[i].precedence < least_precedence) return left;
        const char *operation = OPERATORS[i].text;
        accept(in, operation);
        bool decided = rp_same_text(operation, left.bits ? "||" : "&&");
        number right = binary(in, OPERATORS[i].precedence + 1, live && !decided);
        if (live && !right.bits && strchr("/%", *operation)) return complain(in, "divides by zero");
        left = apply(operation, left, right);
    }
}

static number expression(parser *in, bool live)
{
    number test = binary(in, 1, live);
    if (!accept(in, "?")) return test;
    if (++in->depth > RP_MAX_NESTING) return complain(in, "nests too deep");
    number yes = expression(in, live && test.bits);
    number no = accept(in, ":") ? expression(in, live && !test.bits) : complain(in, "lacks a ':'");
    in->depth--;
    return (number){test.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
}

bool rp_condition_holds(rp_expander *expander, const rp_token *place, rp_tokens tokens)
{
    parser in = {.at = tokens.items, .end = tokens.count ? tokens.items + tokens.count : NULL};
    number value = expression(&in, true);
    if (in.at != in.end) complain(&in, "lacks an operator");
    if (in.problem) rp_expander_fail(expander, place, "this condition %s", in.problem);
    return value.bits != 0;
}
