/* Warnings of outputs whose comparison would let wrong values through. */
#ifndef RP_JUDGE_LOOSE_TOLERANCE_H
#define RP_JUDGE_LOOSE_TOLERANCE_H

#include "archive/recording.h"
#include "result/result.h"

/* Adds one to the result if zeros would pass for all of `expected`, or under a rule of the user's
 * for most of it, or if most of it is NaN. */
rp_error *rp_warn_of_loose_tolerance(const rp_output *output, const rp_values *expected,
                                     const rp_bound *bound, rp_store *store, rp_result *result);

#endif
