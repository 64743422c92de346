/* Holding a sweep's results to the oracle. */
#include "ops/math/sweep.h"

#include "tensor/bits.h"
#include "tensor/environment.h"

/* As compare counts it: the two zeros are 1 apart, and infinity is 1 past the largest number. */
RP_INLINE uint64_t steps_between(unsigned bits, uint64_t expected, uint64_t actual)
{
    uint64_t sign = 1ULL << (bits - 1), e = expected & ~sign, a = actual & ~sign;
    if (RP_MAX(e, a) > rp_sweep_infinity(bits))
        return RP_MIN(e, a) > rp_sweep_infinity(bits) ? 0 : UINT64_MAX;
    return (expected ^ actual) & sign ? RP_MAX(e + a, 1) : RP_MAX(e, a) - RP_MIN(e, a);
}

static uint64_t coarser_steps(const rp_math_case *what, const double *x, double truth,
                              uint64_t actual, uint64_t steps)
{
    double unit = rp_math_coarser_unit(what, x, truth);
    double coarse = unit > 0 ? ceil(fabs(rp_float_decode(what->type, actual) - truth) / unit) : NAN;
    return coarse < (double)steps ? (uint64_t)coarse : steps;
}

RP_INLINE rp_sweep_row check_cases(rp_type type, const rp_sweep *sweep, uint64_t first,
                                   size_t count, const void *results)
{
    const rp_math_case *what = &sweep->what;
    const rp_sweep_inputs inputs = sweep->inputs;
    unsigned size = rp_float_format_of(type).size, bits = 8 * size;
    int parity = inputs.exhaustive ? what->parity : 0;
    rp_sweep_row row = {0};
    double truth = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t index = first + i;
        double x[RP_MATH_MOST_ARGUMENTS];
        for (unsigned k = 0; k < inputs.arity; k++)
            x[k] = rp_float_decode(type, rp_sweep_argument(bits, inputs, index, k));
        truth = parity && i && index % 2 ? parity * truth : rp_math_truth(what, x);
        uint64_t expected = rp_float_encode(type, truth);
        uint64_t actual = results ? rp_load_bits(results, size, i) : expected;
        row.digest += rp_sweep_term(bits, inputs.key, index, actual);
        if (actual == expected && i) continue;

        uint64_t steps = steps_between(bits, expected, actual);
        if (steps > 1) steps = coarser_steps(what, x, truth, actual, steps);
        if (steps > row.max_ulp || !i) {
            row.max_ulp = steps;
            row.worst_case = index;
            row.worst_actual = rp_sweep_canonical(bits, actual);
            row.worst_expected = rp_sweep_canonical(bits, expected);
        }
        if (steps <= what->ulp && steps != UINT64_MAX) continue;
        if (!row.failures++) row.first_failure = index;
        row.nan_failures += steps == UINT64_MAX;
    }
    return row;
}

rp_sweep_row rp_sweep_check(const rp_sweep *sweep, uint64_t first, size_t count,
                            const void *results)
{
    RP_STANDARD_ARITHMETIC();
    rp_type type = sweep->what.type;
    rp_sweep_row row = type == RP_F16   ? check_cases(RP_F16, sweep, first, count, results)
                       : type == RP_F32 ? check_cases(RP_F32, sweep, first, count, results)
                                        : check_cases(RP_F64, sweep, first, count, results);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); /* this thread may be about to end */
    return row;
}

void rp_sweep_merge(rp_sweep_row *row, const rp_sweep_row *later)
{
    row->digest += later->digest;
    if (!row->failures) row->first_failure = later->first_failure;
    row->failures += later->failures;
    row->nan_failures += later->nan_failures;
    if (later->max_ulp <= row->max_ulp) return;
    row->max_ulp = later->max_ulp;
    row->worst_case = later->worst_case;
    row->worst_actual = later->worst_actual;
    row->worst_expected = later->worst_expected;
}
