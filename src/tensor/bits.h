/* The encodings of real elements, for loops over tensors. With a constant type, each of these
 * inlines to a few instructions without branches. Elements need no alignment. */
#ifndef RP_TENSOR_BITS_H
#define RP_TENSOR_BITS_H

#include "tensor/type.h"

#include <math.h>
#include <string.h>

#define RP_INLINE static inline __attribute__((always_inline))

/* Also compiles a function for wider vectors; the loader picks. */
#ifdef __x86_64__
#define RP_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define RP_VECTORISED
#endif

#define RP_REAL_FLOAT_TYPES(X) X(RP_F8E4M3) X(RP_F8E5M2) X(RP_F16) X(RP_BF16) X(RP_F32) X(RP_F64)

typedef struct {
    unsigned size, fraction_bits, bias;
    uint64_t sign;
    /* Without the sign: */
    uint64_t largest;     /* finite; the next code is infinity, or NaN if there is none */
    uint64_t last_number; /* all above are NaN */
    uint64_t quiet_nan;
} rp_float_format;

/* Of a complex type, that of its parts. */
RP_INLINE rp_float_format rp_float_format_of(rp_type type)
{
    switch (type) {
    case RP_F8E4M3: return (rp_float_format){1, 3, 7, 0x80, 0x7e, 0x7e, 0x7f};
    case RP_F8E5M2: return (rp_float_format){1, 2, 15, 0x80, 0x7b, 0x7c, 0x7e};
    case RP_F16: return (rp_float_format){2, 10, 15, 0x8000, 0x7bff, 0x7c00, 0x7e00};
    case RP_BF16: return (rp_float_format){2, 7, 127, 0x8000, 0x7f7f, 0x7f80, 0x7fc0};
    case RP_F32:
    case RP_C64: return (rp_float_format){4, 23, 127, 1U << 31, 0x7f7fffff, 0x7f800000, 0x7fc00000};
    default:
        return (rp_float_format){
            8, 52, 1023, 1ULL << 63, (0x7ffULL << 52) - 1, 0x7ffULL << 52, 0xfffULL << 51};
    }
}

RP_INLINE uint64_t rp_load_bits(const void *elements, size_t size, size_t index)
{
    const uint8_t *at = (const uint8_t *)elements + index * size;
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (size) {
    case 1: return *at;
    case 2: memcpy(&two, at, sizeof two); return two;
    case 4: memcpy(&four, at, sizeof four); return four;
    default: memcpy(&eight, at, sizeof eight); return eight;
    }
}

RP_INLINE void rp_store_bits(void *elements, size_t size, size_t index, uint64_t bits)
{
    uint8_t *at = (uint8_t *)elements + index * size;
    switch (size) {
    case 1: *at = (uint8_t)bits; break;
    case 2: memcpy(at, &(uint16_t){(uint16_t)bits}, size); break;
    case 4: memcpy(at, &(uint32_t){(uint32_t)bits}, size); break;
    default: memcpy(at, &bits, sizeof bits); break;
    }
}

RP_INLINE int64_t rp_sign_extend(uint64_t bits, size_t size)
{
    uint64_t sign = 1ULL << (8 * size - 1);
    return (int64_t)((bits ^ sign) - sign);
}

RP_INLINE uint64_t rp_float_bits(float value)
{
    return rp_load_bits(&value, sizeof value, 0);
}

RP_INLINE uint64_t rp_double_bits(double value)
{
    return rp_load_bits(&value, sizeof value, 0);
}

RP_INLINE double rp_double_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

RP_INLINE float rp_float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* For exponents of normal doubles. */
RP_INLINE double rp_power_of_two(int exponent)
{
    return rp_double_from_bits((uint64_t)(exponent + 1023) << 52);
}

RP_INLINE double rp_float_decode(rp_type type, uint64_t bits)
{
    rp_float_format format = rp_float_format_of(type);
    if (format.size == 8) return rp_double_from_bits(bits);
    if (format.bias == 127) return rp_float_from_bits((uint32_t)bits << (32 - 8 * format.size));

    /* Give a subnormal a leading 1 and subtract it again: subnormal arithmetic is slow. */
    uint32_t magnitude = (uint32_t)bits & (uint32_t)(format.sign - 1);
    uint32_t subnormal = -(uint32_t)(magnitude >> format.fraction_bits == 0);
    uint32_t word = (magnitude << (23 - format.fraction_bits)) + ((127 - format.bias) << 23);
    float value = rp_float_from_bits(word + (subnormal & 1U << 23)) -
                  rp_float_from_bits(subnormal & (128 - format.bias) << 23);
    memcpy(&word, &value, sizeof word);
    uint32_t special = -(uint32_t)(magnitude > (uint32_t)format.largest);
    uint32_t nan = -(uint32_t)(magnitude > (uint32_t)format.last_number);
    word = (word & ~special) | (special & 0x7f800000) | (nan & 0x400000);
    return rp_float_from_bits(word | ((uint32_t)bits ^ magnitude) << (32 - 8 * format.size));
}

RP_INLINE double rp_float_largest(rp_type type)
{
    return rp_float_decode(type, rp_float_format_of(type).largest);
}

/* One rounding, to nearest even. Overflow gives infinity, or NaN where there is none. */
RP_INLINE uint64_t rp_float_encode(rp_type type, double value)
{
    rp_float_format format = rp_float_format_of(type);
    if (format.size == 8) return rp_double_bits(value);
    if (format.size == 4) return rp_load_bits(&(float){(float)value}, 4, 0);

    /* Adding a power of two whose last place is the result's makes the hardware round. */
    int64_t field = (int64_t)(rp_double_bits(fabs(value)) >> 52);
    int64_t lowest = 1024 - (int64_t)format.bias, highest = 1025 + (int64_t)format.bias;
    field = RP_MIN(RP_MAX(field, lowest), highest);
    uint64_t shifter = (uint64_t)(field + 52 - format.fraction_bits) << 52;
    uint64_t steps = rp_double_bits(fabs(value) + rp_double_from_bits(shifter)) - shifter;
    int64_t code = (int64_t)steps + ((field - lowest) << format.fraction_bits);
    code = RP_MIN(code, (int64_t)format.largest + 1);
    code = isnan(value) ? (int64_t)format.quiet_nan : code;
    return (uint64_t)code | (rp_double_bits(value) >> 63) * format.sign;
}

#endif
