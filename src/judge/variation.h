/* Measuring how the runs of an output differ from each other, and the bound that follows. */
#ifndef RP_JUDGE_VARIATION_H
#define RP_JUDGE_VARIATION_H

#include "exec/contents.h"

/* Of `others` from `base`, which are all in the store. Untyped bytes are taken as
 * rp_variation_infer_type says. Gives NULL unless they are the same elements in other orders, or
 * floats. */
rp_error *rp_variation_measure(rp_arena *arena, rp_store *store, const rp_output *output,
                               const rp_values *base, rp_runs others, rp_variation **out_variation);

/* The type in which the application read the output, if that is known. Otherwise RP_BYTES, unless
 * the bits in which `others` differ from `base` are those of floats. */
rp_error *rp_variation_infer_type(rp_store *store, const rp_output *output, const rp_values *base,
                                  rp_runs others, rp_type *out_type);

/* The allowance of its largest elements. */
double rp_variation_widest(const rp_variation *variation);

/* Adds to `memory` the allowances of RP_RULE_SPREAD: the variation's, plus atol + rtol |expected|.
 */
rp_error *rp_variation_bound(rp_arena *arena, rp_store *memory, const rp_variation *variation,
                             const rp_contents *expected, double atol, double rtol,
                             rp_bound **out_bound);

#endif
