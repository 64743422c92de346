/* Elements as the standards define them, sharing nothing with src/tensor, and seeded words. */
#ifndef RP_TESTS_TENSOR_ORACLE_H
#define RP_TESTS_TENSOR_ORACLE_H

#include "tensor/type.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    unsigned short state[3];
} random_source;

static inline uint64_t random_bits(random_source *source)
{
    uint64_t high = (uint32_t)jrand48(source->state);
    return high << 32 | (uint32_t)jrand48(source->state);
}

static inline uint64_t random_below(random_source *source, uint64_t end)
{
    return end ? (random_bits(source) >> 16) % end : 0;
}

static inline uint64_t bits_at(const void *elements, size_t size, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const uint8_t *)elements + index * size, size);
    return bits;
}

static inline uint64_t sign_bit(rp_type real)
{
    return 1ULL << (8 * rp_type_size(real) - 1);
}

static inline int fraction_width(rp_type real)
{
    static const int widths[RP_TYPE_COUNT] = {[RP_F8E4M3] = 3, [RP_F8E5M2] = 2, [RP_F16] = 10,
                                              [RP_BF16] = 7,   [RP_F32] = 23,   [RP_F64] = 52};
    return widths[real];
}

/* Of a float without its sign, as if no code were set aside for infinity or NaN. */
static inline long double unbounded_value(rp_type real, uint64_t code)
{
    int width = fraction_width(real), bias = (int)(sign_bit(real) >> width) / 2 - 1;
    int field = (int)(code >> width);
    uint64_t significand = code % (1ULL << width) + (field ? 1ULL << width : 0);
    return ldexpl(significand, (field ? field : 1) - bias - width);
}

/* The first code that is not finite. */
static inline uint64_t overflow_code(rp_type real)
{
    return real == RP_F8E4M3 ? 0x7f : sign_bit(real) - (1ULL << fraction_width(real));
}

static inline long double true_value(rp_type real, uint64_t bits)
{
    uint64_t sign = bits & sign_bit(real), code = bits - sign;
    if (rp_type_is_signed_integer(real)) return (long double)code - (long double)sign;
    if (!rp_type_is_float(real)) return bits;
    long double magnitude = NAN;
    if (code < overflow_code(real)) magnitude = unbounded_value(real, code);
    if (code == overflow_code(real) && real != RP_F8E4M3) magnitude = INFINITY;
    return sign ? -magnitude : magnitude;
}

#endif
