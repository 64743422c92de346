/* Whole numbers, rounded up. The two arguments must add without overflow. */
#ifndef RP_BASE_ROUNDING_H
#define RP_BASE_ROUNDING_H

#include <stdint.h>

static inline uint64_t rp_divide_up(uint64_t total, uint64_t part)
{
    return (total + part - 1) / part;
}

static inline uint64_t rp_round_up(uint64_t value, uint64_t unit)
{
    return rp_divide_up(value, unit) * unit;
}

#endif
