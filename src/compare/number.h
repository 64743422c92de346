/* One real element, or one part of a complex one, for the scalar passes. A long double holds any
 * of them exactly, and no product or sum of squares of them overflows or underflows. */
#ifndef RP_COMPARE_NUMBER_H
#define RP_COMPARE_NUMBER_H

#include "tensor/bits.h"

#include <float.h>

_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_EXP >= 4 * DBL_MAX_EXP, "long double is too narrow");

typedef struct {
    rp_type type; /* real */
    size_t size, per_element;
    bool is_float, is_signed;
} rp_parts;

static inline rp_parts rp_parts_of(rp_type type)
{
    rp_type part = rp_type_component(type);
    return (rp_parts){part, rp_type_size(part), part == type ? 1 : 2, rp_type_is_float(part),
                      rp_type_is_signed_integer(part)};
}

static inline long double rp_part_value(const rp_parts *parts, uint64_t bits)
{
    if (parts->is_float) return rp_float_decode(parts->type, bits);
    return parts->is_signed ? (long double)rp_sign_extend(bits, parts->size) : (long double)bits;
}

static inline double rp_saturate(long double magnitude)
{
    return magnitude > DBL_MAX ? DBL_MAX : (double)magnitude;
}

#endif
