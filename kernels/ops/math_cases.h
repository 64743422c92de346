/* The inputs of a sweep, and the digest of its results. Compiled both as C and as device code.
 * Archives hold digests of these cases, so none of this may ever change. */
#ifndef RP_KERNELS_OPS_MATH_CASES_H
#define RP_KERNELS_OPS_MATH_CASES_H

#ifdef __cplusplus
#define RP_SWEEP_FUNCTION static __device__ inline
#else
#define RP_SWEEP_FUNCTION static inline __attribute__((always_inline))
#endif

typedef unsigned long long rp_uint64;

typedef struct {
    rp_uint64 key; /* made from the seed, the function and the type */
    unsigned arity, exhaustive;
} rp_sweep_inputs;

/* A random sweep starts with every combination of 2^this special values. */
enum { RP_SWEEP_SPECIAL_BITS = 5 };

RP_SWEEP_FUNCTION rp_uint64 rp_sweep_mix(rp_uint64 word)
{
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9ULL;
    word = (word ^ (word >> 27)) * 0x94d049bb133111ebULL;
    return word ^ (word >> 31);
}

/* `bits` is 16, 32 or 64. */
RP_SWEEP_FUNCTION unsigned rp_sweep_fraction_bits(unsigned bits)
{
    return bits == 16 ? 10 : bits == 32 ? 23 : 52;
}

RP_SWEEP_FUNCTION rp_uint64 rp_sweep_infinity(unsigned bits)
{
    return (1ULL << (bits - 1)) - (1ULL << rp_sweep_fraction_bits(bits));
}

/* Every NaN becomes one quiet NaN: libraries are free to choose payloads, and to treat a signalling
 * NaN as they like. */
RP_SWEEP_FUNCTION rp_uint64 rp_sweep_canonical(unsigned bits, rp_uint64 value)
{
    rp_uint64 infinity = rp_sweep_infinity(bits), magnitude = value & ((1ULL << (bits - 1)) - 1);
    return magnitude > infinity ? infinity | 1ULL << (rp_sweep_fraction_bits(bits) - 1) : value;
}

RP_SWEEP_FUNCTION rp_uint64 rp_sweep_special(unsigned bits, unsigned which)
{
    unsigned fraction = rp_sweep_fraction_bits(bits);
    rp_uint64 binade = 1ULL << fraction, infinity = rp_sweep_infinity(bits);
    rp_uint64 one = infinity >> 1 & infinity, sign = (rp_uint64)(which & 1) << (bits - 1);
    switch (which >> 1) {
    case 0: return sign;
    case 1: return sign | 1;
    case 2: return sign | (binade - 1); /* the largest subnormal */
    case 3: return sign | binade;
    case 4: return sign | (one - binade); /* a half */
    case 5: return sign | (one - 1);
    case 6: return sign | one;
    case 7: return sign | (one + 1);
    case 8: return sign | (one + binade / 2);                               /* 1.5 */
    case 9: return sign | (one + binade);                                   /* 2 */
    case 10: return sign | (one + binade + binade / 2);                     /* 3 */
    case 11: return sign | (one + (0x921fb54442d18ULL >> (52 - fraction))); /* pi / 2 */
    case 12: return sign | (one + fraction * binade + 1); /* odd, with no fraction to spare */
    case 13: return sign | (infinity - 1);
    case 14: return sign | infinity;
    default: return infinity + 1;
    }
}

/* Bit patterns that are all equally likely are mostly huge or tiny, where functions have little to
 * do. So only a quarter of the cases are those; half lie within 2^-10 and 2^10, and a quarter
 * within 1/4 and 4. */
RP_SWEEP_FUNCTION rp_uint64 rp_sweep_random(unsigned bits, rp_uint64 key, rp_uint64 index,
                                            unsigned argument)
{
    rp_uint64 state = rp_sweep_mix(key + index * 0x9e3779b97f4a7c15ULL);
    rp_uint64 value = rp_sweep_mix(state + argument + 1) >> (64 - bits);
    if (state % 4 == 0) return value;
    rp_uint64 binade = 1ULL << rp_sweep_fraction_bits(bits), infinity = rp_sweep_infinity(bits);
    rp_uint64 reach = state % 4 == 1 ? 2 : 10, draw = state >> (16 + 16 * argument) & 0xffff;
    rp_uint64 lowest = (infinity >> 1 & infinity) - reach * binade;
    return (value & ~infinity) | (lowest + (draw * 2 * reach >> 16) * binade);
}

/* The bits of one argument of one case. In an exhaustive sweep the last argument changes fastest,
 * and each value is followed by its negative. */
RP_SWEEP_FUNCTION rp_uint64 rp_sweep_argument(unsigned bits, rp_sweep_inputs inputs,
                                              rp_uint64 index, unsigned argument)
{
    if (argument >= inputs.arity) return 0;
    unsigned later = inputs.arity - 1 - argument;
    rp_uint64 value;
    if (inputs.exhaustive) {
        rp_uint64 digit = index >> (bits * later) & (~0ULL >> (64 - bits));
        value = digit >> 1 | (digit & 1) << (bits - 1);
    } else if (index >> (RP_SWEEP_SPECIAL_BITS * inputs.arity)) {
        value = rp_sweep_random(bits, inputs.key, index, argument);
    } else {
        value = rp_sweep_special(bits, (unsigned)(index >> (RP_SWEEP_SPECIAL_BITS * later)) %
                                           (1U << RP_SWEEP_SPECIAL_BITS));
    }
    return rp_sweep_canonical(bits, value);
}

/* The digest of a range of cases is the sum of this over them, modulo 2^64. */
RP_SWEEP_FUNCTION rp_uint64 rp_sweep_term(unsigned bits, rp_uint64 key, rp_uint64 index,
                                          rp_uint64 result)
{
    return rp_sweep_mix(rp_sweep_canonical(bits, result) + (index + key) * 0x9e3779b97f4a7c15ULL);
}

#endif
