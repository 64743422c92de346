/* Measuring the scale of data, piece by piece. */
#ifndef RP_COMPARE_SCALE_H
#define RP_COMPARE_SCALE_H

#include "tensor/rule.h"

/* All zeros is the sum of nothing. A complex element counts once, by its modulus. */
typedef struct {
    long double squares;
    double peak;
    uint64_t finite;
} rp_scale_sum;

rp_scale_sum rp_scale_measure(rp_type type, const void *elements, size_t count);
void rp_scale_merge(rp_scale_sum *sum, const rp_scale_sum *later);
rp_scale rp_scale_finish(const rp_scale_sum *sum);

#endif
