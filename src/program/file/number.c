#include "program/file/number.h"

#include "base/text.h"
#include "program/names.h"
#include "tensor/element.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 64, MAX_WORD = RP_MAX_NAME };

/* From -2^63 to 2^64 - 1, so that it holds any i64 and any u64. */
__extension__ typedef __int128 integer;

const rp_size *rp_sizes_find(rp_sizes sizes, const char *name)
{
    RP_EACH (size, sizes)
        if (strcmp(size->name, name) == 0) return size;
    return NULL;
}

static bool is_number(const char *text)
{
    double value;
    rp_error *error = rp_element_parse(RP_F64, text, &value);
    bool parsed = !error;
    rp_error_free(error);
    return parsed;
}

rp_error *rp_variable_name_check(const rp_node *key)
{
    size_t length = rp_identifier_length(key->text);
    if (!length || key->text[length] || length > MAX_WORD)
        return rp_fail_at(key, "'%s' is not a name of letters, digits and underscores", key->text);
    if (key->kind == RP_NODE_NULL || is_number(key->text))
        return rp_fail_at(key, "'%s' is a value, so it cannot be a name", key->text);
    return NULL;
}

typedef struct {
    rp_sizes scope;
    const char *text, *at;
    unsigned depth;
} expression;

static char peek(expression *in)
{
    while (isspace((unsigned char)*in->at))
        in->at++;
    return *in->at;
}

static rp_error *unexpected(const expression *in, const char *wanted)
{
    return rp_fail(RP_INVALID, "'%s' is not a number or an expression: expected %s %s%s%s",
                   in->text, wanted, *in->at ? "at '" : "at the end", in->at, *in->at ? "'" : "");
}

static rp_error *apply(const expression *in, char sign, integer *value, integer right)
{
    bool overflow = false;
    if ((sign == '/' || sign == '%') && right == 0)
        return rp_fail(RP_INVALID, "'%s' divides by zero", in->text);
    switch (sign) {
    case '+': *value += right; break;
    case '-': *value -= right; break;
    case '/': *value /= right; break;
    case '%': *value %= right; break;
    default: overflow = __builtin_mul_overflow(*value, right, value);
    }
    if (!overflow && *value >= INT64_MIN && *value <= UINT64_MAX) return NULL;
    return rp_fail(RP_INVALID, "'%s' overflows 64 bits", in->text);
}

static rp_error *look_up(rp_sizes scope, const char *name, uint64_t *out_value)
{
    const rp_size *found = rp_sizes_find(scope, name);
    if (found) {
        *out_value = found->value;
        return NULL;
    }
    RP_SCRATCH(scratch);
    rp_strings known = {0};
    RP_EACH (size, scope)
        *RP_PUSH(scratch, known) = size->name;
    return rp_fail_unknown("size", name, known);
}

static rp_error *read_word(expression *in, integer *out_value)
{
    char word[MAX_WORD + 1] = {0};
    bool is_name = rp_identifier_length(in->at) > 0;
    size_t length = 0;
    for (; length < MAX_WORD; length++) {
        char next = in->at[length];
        /* 1e+3 is one number, and 0x1e+3 a sum. */
        bool exponent_sign = !is_name && length && (next == '+' || next == '-') &&
                             strchr("eE", word[length - 1]) && !strpbrk(word, "xX");
        if (!isalnum((unsigned char)next) && next != '_' && next != '.' && !exponent_sign) break;
        word[length] = next;
    }
    if (!length) return unexpected(in, "a number, a size or '('");
    in->at += length;
    uint64_t value = 0;
    if (length < 20 && strspn(word, "0123456789") == length)
        value = strtoull(word, NULL, 10); /* a long loop reads millions of these */
    else
        RP_TRY(is_name ? look_up(in->scope, word, &value) : rp_element_parse(RP_U64, word, &value));
    *out_value = value;
    return NULL;
}

static rp_error *read_chain(expression *in, bool of_terms, integer *out_value);

static rp_error *read_factor(expression *in, integer *out_value)
{
    char first = peek(in);
    if (first != '(' && first != '-' && first != '+') return read_word(in, out_value);
    if (++in->depth > MAX_DEPTH)
        return rp_fail(RP_INVALID, "an expression nests more than %d deep", MAX_DEPTH);
    in->at++;
    if (first == '(') {
        RP_TRY(read_chain(in, true, out_value));
        if (peek(in) != ')') return unexpected(in, "')'");
        in->at++;
    } else {
        RP_TRY(read_factor(in, out_value));
        RP_TRY(apply(in, '*', out_value, first == '-' ? -1 : 1));
    }
    in->depth--;
    return NULL;
}

/* A sum of terms, or a product of factors. */
static rp_error *read_chain(expression *in, bool of_terms, integer *out_value)
{
    *out_value = 0;
    for (char sign = '+';; sign = *in->at++) {
        integer operand = 0;
        RP_TRY(of_terms ? read_chain(in, false, &operand) : read_factor(in, &operand));
        RP_TRY(apply(in, sign, out_value, operand));
        if (!peek(in) || !strchr(of_terms ? "+-" : "*/%", *in->at)) return NULL;
    }
}

static rp_error *read_integer(rp_sizes scope, const rp_node *node, integer *out_value)
{
    RP_TRY(rp_node_expect(node, RP_NODE_TEXT, "a number"));
    expression in = {scope, node->text, node->text, 0};
    RP_TRY(rp_at(node, read_chain(&in, true, out_value)));
    return peek(&in) ? rp_at(node, unexpected(&in, "one of + - * / %")) : NULL;
}

rp_error *rp_read_count(rp_sizes scope, const rp_node *node, uint64_t *out_value)
{
    integer value = 0;
    RP_TRY(read_integer(scope, node, &value));
    if (value < 0)
        return rp_fail_at(node, "'%s' is negative (%" PRId64 ")", node->text, (int64_t)value);
    *out_value = (uint64_t)value;
    return NULL;
}

rp_error *rp_read_counts(rp_sizes scope, const rp_node *node, size_t most, uint64_t *out_values,
                         size_t *out_count)
{
    *out_count = node->kind == RP_NODE_LIST ? node->entries.count : 1;
    if (node->kind != RP_NODE_LIST) return rp_read_count(scope, node, out_values);
    if (*out_count > most) return rp_fail_at(node, "there are more than %zu dimensions", most);
    RP_EACH (item, node->entries) {
        /* [1,000] would be an empty buffer or an empty launch, and pass. */
        const char *text = item->value->text;
        if (item > node->entries.items && *text == '0' && strlen(text) == 3 &&
            strspn(text, "0123456789") == 3)
            return rp_fail_at(
                item->value, "a comma separates dimensions; if '%s,%s' is one number, leave it out",
                item[-1].value->text, text);
        RP_TRY(rp_read_count(scope, item->value, out_values++));
    }
    return NULL;
}

static rp_error *read_computed(rp_sizes scope, const rp_node *node, rp_type type, void *out_element)
{
    if (rp_type_is_float(type) && strchr(node->text, '/'))
        return rp_fail_at(node, "'%s' would divide as integers do; write the value itself",
                          node->text);
    integer value = 0;
    RP_TRY(read_integer(scope, node, &value));
    char text[24];
    snprintf(text, sizeof text, "%s%" PRIu64, value < 0 ? "-" : "",
             (uint64_t)(value < 0 ? -value : value));
    return rp_at(node, rp_element_parse(type, text, out_element));
}

rp_error *rp_read_element(rp_sizes scope, const rp_node *node, rp_type type, void *out_element)
{
    rp_type part = rp_type_component(type);
    if (part != type && node->kind == RP_NODE_LIST) {
        if (node->entries.count != 2)
            return rp_fail_at(node, "a complex number is [real, imaginary]");
        RP_TRY(rp_read_element(scope, node->entries.items[0].value, part, out_element));
        return rp_read_element(scope, node->entries.items[1].value, part,
                               (uint8_t *)out_element + rp_type_size(part));
    }
    RP_TRY(rp_node_expect(node, RP_NODE_TEXT, "a number"));
    if (!rp_sizes_find(scope, node->text)) {
        rp_error *error = rp_element_parse(type, node->text, out_element);
        if (!error || is_number(node->text)) return rp_at(node, error);
        rp_error_free(error);
    }
    return read_computed(scope, node, type, out_element);
}

rp_error *rp_read_type(const rp_node *node, rp_type *out_type)
{
    RP_TRY(rp_node_expect(node, RP_NODE_TEXT, "a type"));
    if (rp_type_from_name(node->text, out_type) && *out_type != RP_BYTES) return NULL;
    RP_SCRATCH(scratch);
    rp_strings known = {0};
    for (rp_type type = RP_BOOL; type < RP_TYPE_COUNT; type++)
        *RP_PUSH(scratch, known) = rp_type_name(type);
    return rp_fail_at(node, "unknown type '%s'; the types are %s", node->text,
                      rp_join(scratch, known, ", "));
}
