/* format/recipes.md specifies every operation here, and its order. None may ever change. */
#include "tensor/recipe.h"

#include "base/digest.h"
#include "tensor/bits.h"
#include "tensor/environment.h"

#include <float.h>

_Static_assert(FLT_EVAL_METHOD == 0, "each operation must round to double");

__extension__ typedef unsigned __int128 uint128;

enum { BATCH = 512 };

typedef struct {
    double low, high;
} interval;

uint64_t rp_recipe_seed(uint64_t program_seed, const char *buffer_name)
{
    rp_hasher *hasher = rp_hasher_begin();
    rp_hasher_add(hasher, &program_seed, sizeof program_seed);
    rp_hasher_add(hasher, buffer_name, strlen(buffer_name));
    rp_digest digest = rp_hasher_end(hasher);
    return rp_load_bits(digest.bytes, sizeof(uint64_t), 0);
}

static rp_error *check_integer_range(const rp_recipe *recipe)
{
    /* Moving the least value to 0 lets one test serve signed and unsigned types. */
    size_t size = rp_type_size(recipe->type);
    uint64_t most = recipe->type == RP_BOOL ? 1 : UINT64_MAX >> (64 - 8 * size);
    uint64_t shift = rp_type_is_signed_integer(recipe->type) ? most / 2 + 1 : 0;
    uint64_t low = recipe->low + shift, high = recipe->high + shift;
    if (low > most || high > most)
        return rp_fail(RP_INVALID, "uniform: an end is out of range for %s",
                       rp_type_name(recipe->type));
    return low <= high ? NULL : rp_fail(RP_INVALID, "uniform: the low end is above the high end");
}

static rp_error *check_parameter(rp_type type, const char *kind, double value)
{
    if (isfinite(rp_float_decode(type, rp_float_encode(type, value)))) return NULL;
    return rp_fail(RP_INVALID, "%s: %g is not a finite %s", kind, value, rp_type_name(type));
}

rp_error *rp_recipe_check(const rp_recipe *recipe)
{
    rp_type type = recipe->type;
    if ((unsigned)type >= RP_TYPE_COUNT) return rp_fail(RP_INVALID, "a recipe of an unknown type");
    switch (recipe->kind) {
    case RP_RECIPE_FILL:
        if (recipe->value.size == rp_type_size(type)) return NULL;
        return rp_fail(RP_INVALID, "fill: the value has %zu bytes, and %s has %zu",
                       recipe->value.size, rp_type_name(type), rp_type_size(type));
    case RP_RECIPE_UNIFORM:
        if (!rp_type_is_float(type)) return check_integer_range(recipe);
        RP_TRY(check_parameter(type, "uniform", recipe->a));
        RP_TRY(check_parameter(type, "uniform", recipe->b));
        if (recipe->a <= recipe->b) return NULL;
        return rp_fail(RP_INVALID, "uniform: the low end is above the high end");
    case RP_RECIPE_NORMAL:
        if (!rp_type_is_float(type))
            return rp_fail(RP_INVALID, "normal needs a floating-point type, not %s; use uniform",
                           rp_type_name(type));
        RP_TRY(check_parameter(type, "normal", recipe->a));
        RP_TRY(check_parameter(type, "normal", recipe->b));
        return recipe->b >= 0 ? NULL : rp_fail(RP_INVALID, "normal: the deviation is negative");
    default: return rp_fail(RP_INVALID, "a recipe of an unknown kind");
    }
}

/* Word 0 or 1 of a draw: SplitMix64, entered at any position. */
RP_INLINE uint64_t random_word(uint64_t seed, uint64_t draw, unsigned which)
{
    uint64_t z = seed + (2 * draw + which + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

/* In [0, 1). */
RP_INLINE double fraction(uint64_t word)
{
    return rp_double_from_bits(rp_double_bits(1) | word >> 12) - 1;
}

RP_INLINE double logarithm(double value)
{
    uint64_t bits = rp_double_bits(value), root_of_half = rp_double_bits(0x1.6a09e667f3bcdp-1);
    int32_t exponent = (int32_t)((bits + rp_double_bits(1) - root_of_half) >> 52) - 1023;
    double m = rp_double_from_bits(bits - ((uint64_t)exponent << 52));
    double s = (m - 1) / (m + 1), square = s * s, series = 1.0 / 15;
#pragma GCC unroll 7
    for (int n = 13; n >= 1; n -= 2)
        series = series * square + 1.0 / n;
    return exponent * 0x1.62e42fefa39efp-1 + 2 * s * series;
}

/* For |angle| <= pi / 2. */
RP_INLINE double sine(double angle)
{
    double square = angle * angle, series = 1;
#pragma GCC unroll 8
    for (int n = 16; n >= 2; n -= 2)
        series = 1 - square * (1.0 / (n * (n + 1))) * series;
    return angle * series;
}

RP_INLINE double clamp(double value, interval limits)
{
    value = value < limits.low ? limits.low : value;
    return value > limits.high ? limits.high : value;
}

RP_VECTORISED static void draw_doubles(const rp_recipe *recipe, interval limits, uint64_t first,
                                       size_t count, double *out)
{
    uint64_t seed = recipe->seed;
    double a = recipe->a, b = recipe->b;
    if (recipe->kind == RP_RECIPE_UNIFORM) {
        for (size_t i = 0; i < count; i++) {
            double u = fraction(random_word(seed, first + i, 0));
            out[i] = clamp(a * (1 - u) + b * u, limits);
        }
        return;
    }
    for (size_t i = 0; i < count; i++)
        out[i] = sqrt(-2 * logarithm(1 - fraction(random_word(seed, first + i, 0))));
    for (size_t i = 0; i < count; i++) {
        double angle = (fraction(random_word(seed, first + i, 1)) - 0.5) * 0x1.921fb54442d18p+1;
        out[i] = clamp(a + b * (out[i] * sine(angle)), limits);
    }
}

RP_VECTORISED static void round_doubles(rp_type type, const double *restrict values, size_t count,
                                        uint8_t *restrict out)
{
    switch (type) {
#define X(TYPE)                                                                                    \
    case TYPE:                                                                                     \
        for (size_t i = 0; i < count; i++)                                                         \
            rp_store_bits(out, rp_float_format_of(TYPE).size, i,                                   \
                          rp_float_encode(TYPE, values[i]));                                       \
        break;
        RP_REAL_FLOAT_TYPES(X)
#undef X
    default: break;
    }
}

/* The least value of the type that is not below `bound`. */
static double round_up(rp_type type, double bound)
{
    uint64_t bits = rp_float_encode(type, bound);
    if (rp_float_decode(type, bits) < bound) bits = bound < 0 ? bits - 1 : bits + 1;
    return rp_float_decode(type, bits);
}

static interval limits_of(const rp_recipe *recipe)
{
    rp_type type = recipe->type;
    if (recipe->kind == RP_RECIPE_NORMAL) {
        double largest = rp_float_largest(type);
        return (interval){-largest, largest};
    }
    interval inner = {round_up(type, recipe->a), -round_up(type, -recipe->b)};
    return inner.low <= inner.high ? inner : (interval){recipe->a, recipe->b};
}

static void generate_floats(rp_recipe recipe, uint64_t first, size_t count, uint8_t *out)
{
    RP_STANDARD_ARITHMETIC();
    if (recipe.type != rp_type_component(recipe.type)) {
        recipe.type = rp_type_component(recipe.type);
        first *= 2;
        count *= 2;
    }
    /* An archive may leave out a zero, and with it the sign. */
    if (recipe.a == 0) recipe.a = 0;
    if (recipe.b == 0) recipe.b = 0;
    interval limits = limits_of(&recipe);
    for (size_t done = 0; done < count; done += BATCH) {
        double values[BATCH];
        size_t length = RP_MIN(count - done, BATCH);
        draw_doubles(&recipe, limits, first + done, length, values);
        round_doubles(recipe.type, values, length, out + done * rp_type_size(recipe.type));
    }
}

/* A 128-bit fraction of the range, so that no value is favoured by more than 1 part in 2^64. */
static void generate_integers(rp_recipe recipe, uint64_t first, size_t count, uint8_t *out)
{
    size_t size = rp_type_size(recipe.type);
    uint64_t choices = recipe.high - recipe.low + 1; /* 0 stands for 2^64 */
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = random_word(recipe.seed, first + i, 0);
        if (choices) {
            uint128 upper = (uint128)offset * choices;
            /* The second word adds less than `choices`, and so seldom carries. */
            if ((uint64_t)upper > -choices)
                upper += (uint128)random_word(recipe.seed, first + i, 1) * choices >> 64;
            offset = (uint64_t)(upper >> 64);
        }
        rp_store_bits(out, size, i, recipe.low + offset);
    }
}

static void fill(rp_bytes value, size_t count, uint8_t *out)
{
    enum { CACHED = 16384 };
    size_t total = count * value.size;
    memcpy(out, value.data, value.size);
    for (size_t done = value.size, step; done < total; done += step) {
        step = RP_MIN(RP_MIN(done, CACHED), total - done);
        memcpy(out + done, out, step);
    }
}

void rp_recipe_generate(const rp_recipe *recipe, uint64_t first, size_t count, void *out_elements)
{
    if (count == 0) return;
    if (recipe->kind == RP_RECIPE_FILL)
        fill(recipe->value, count, out_elements);
    else if (rp_type_is_float(recipe->type))
        generate_floats(*recipe, first, count, out_elements);
    else
        generate_integers(*recipe, first, count, out_elements);
}
