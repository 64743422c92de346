#include "tensor/element.h"

#include "tensor/bits.h"
#include "tensor/environment.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

double rp_element_to_double(rp_type type, const void *element)
{
    size_t size = rp_type_size(rp_type_component(type));
    uint64_t bits = rp_load_bits(element, size, 0);
    if (rp_type_is_float(type)) return rp_float_decode(type, bits);
    return rp_type_is_signed_integer(type) ? (double)rp_sign_extend(bits, size) : (double)bits;
}

void rp_element_from_double(rp_type type, double value, void *out_element)
{
    rp_store_bits(out_element, rp_float_format_of(type).size, 0, rp_float_encode(type, value));
}

/* YAML's words, as strtod spells them. */
static const char *c_spelling(const char *text)
{
    static const char *const words[][2] = {{"true", "1"},    {"false", "0"},    {".inf", "inf"},
                                           {"+.inf", "inf"}, {"-.inf", "-inf"}, {".nan", "nan"}};
    for (size_t i = 0; i < RP_COUNT(words); i++)
        if (strcasecmp(text, words[i][0]) == 0) return words[i][1];
    return text;
}

/* The long doubles on each side of a number; they are equal if it is one. */
typedef struct {
    long double below, above;
} bracket;

static bool read_bracket(const char *text, bracket *out_number)
{
    char *end = NULL;
    fesetround(FE_DOWNWARD);
    out_number->below = strtold(text, &end);
    fesetround(FE_UPWARD);
    out_number->above = strtold(text, NULL);
    fesetround(FE_TONEAREST);
    return end != text && !*end && !isspace((unsigned char)*text);
}

/* A double that rounds to any narrower type as the number itself would: of the two round an
 * inexact number, the odd one, which is never a tie. */
static double round_to_odd(bracket number)
{
    long double inner = signbit(number.below) ? number.above : number.below;
    double value = (double)inner;
    if (fabs(value) > fabsl(inner)) value = nextafter(value, 0);
    bool inexact = value != number.below || value != number.above;
    return rp_double_from_bits(rp_double_bits(value) | inexact);
}

static rp_error *parse_float(rp_type type, const char *text, bracket number, uint64_t *out_bits)
{
    rp_float_format format = rp_float_format_of(type);
    double value = format.size == 8 ? strtod(c_spelling(text), NULL) : round_to_odd(number);
    *out_bits = rp_float_encode(type, value);
    double rounded = rp_float_decode(type, *out_bits);
    bool infinite = isinf(number.below) && isinf(number.above);
    if (isfinite(rounded) || isnan(number.below) || (infinite && isinf(rounded))) return NULL;
    return rp_fail(RP_INVALID, "%s is out of range for %s, whose largest value is %g", text,
                   rp_type_name(type), rp_float_largest(type));
}

static rp_error *parse_integer(rp_type type, const char *text, bracket number, uint64_t *out_bits)
{
    bool is_signed = rp_type_is_signed_integer(type);
    uint64_t most = type == RP_BOOL ? 1 : UINT64_MAX >> (64 - 8 * rp_type_size(type) + is_signed);
    int64_t least = is_signed ? -(int64_t)most - 1 : 0;
    if (number.below < least || number.above > most)
        return rp_fail(RP_INVALID, "%s is out of range for %s, which holds %" PRId64 " to %" PRIu64,
                       text, rp_type_name(type), least, most);
    if (number.below != number.above || number.below != truncl(number.below))
        return rp_fail(RP_INVALID, "%s is not an integer, as %s needs", text, rp_type_name(type));
    *out_bits = is_signed ? (uint64_t)(int64_t)number.below : (uint64_t)number.below;
    return NULL;
}

rp_error *rp_element_parse(rp_type type, const char *text, void *out_element)
{
    RP_STANDARD_ARITHMETIC();
    bracket number;
    uint64_t bits = 0;
    if (!read_bracket(c_spelling(text), &number))
        return rp_fail(RP_INVALID, "'%s' is not a number", text);
    RP_TRY((rp_type_is_float(type) ? parse_float : parse_integer)(type, text, number, &bits));
    memset(out_element, 0, rp_type_size(type));
    rp_store_bits(out_element, rp_type_size(rp_type_component(type)), 0, bits);
    return NULL;
}

bool rp_element_parses_to(rp_type type, const char *text, const void *element)
{
    uint8_t parsed[RP_MAX_ELEMENT_SIZE];
    rp_error *error = rp_element_parse(type, text, parsed);
    bool same = !error && memcmp(parsed, element, rp_type_size(type)) == 0;
    rp_error_free(error);
    return same;
}

static const char *float_text(rp_arena *arena, rp_type type, const void *element)
{
    RP_STANDARD_ARITHMETIC();
    double value = rp_element_to_double(type, element);
    if (isnan(value)) return "nan";
    /* 448 reads better than 4.5e+02. */
    if (fabs(value) < 1e7 && value == trunc(value)) return rp_format(arena, "%.0f", value);

    char text[32];
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (rp_element_parses_to(type, text, element)) break;
    }
    return rp_copy(arena, text, strlen(text));
}

const char *rp_element_text(rp_arena *arena, rp_type type, const void *element)
{
    rp_type part = rp_type_component(type);
    size_t size = rp_type_size(part);
    if (part != type) {
        const char *imaginary = float_text(arena, part, (const uint8_t *)element + size);
        return rp_format(arena, "%s%s%si", float_text(arena, part, element),
                         *imaginary == '-' ? "" : "+", imaginary);
    }
    if (rp_type_is_float(type)) return float_text(arena, type, element);

    uint64_t bits = rp_load_bits(element, size, 0);
    if (type == RP_BOOL && bits <= 1) return bits ? "true" : "false";
    if (!rp_type_is_signed_integer(type)) return rp_format(arena, "%" PRIu64, bits);
    return rp_format(arena, "%" PRId64, rp_sign_extend(bits, size));
}

const char *rp_element_bits(rp_arena *arena, rp_type type, const void *element)
{
    size_t size = rp_type_size(rp_type_component(type));
    int digits = 2 * (int)size;
    const char *first = rp_format(arena, "0x%0*" PRIx64, digits, rp_load_bits(element, size, 0));
    if (size == rp_type_size(type)) return first;
    return rp_format(arena, "%s,0x%0*" PRIx64, first, digits, rp_load_bits(element, size, 1));
}
