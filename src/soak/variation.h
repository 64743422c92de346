/* Telling a step that varies by its nature, such as a sum by atomics, from one that goes wrong. */
#ifndef RP_SOAK_VARIATION_H
#define RP_SOAK_VARIATION_H

#include "exec/build.h"

typedef struct rp_step_variation rp_step_variation;

rp_step_variation *rp_step_variation_new(rp_arena *arena, const rp_build *build,
                                         const rp_recording *recording);

/* False if a golden shows that the step gives the same bits in every run. */
bool rp_step_may_vary(const rp_step_variation *variation, uint64_t step);
/* The same of the steps up to this one. */
bool rp_any_step_may_vary(const rp_step_variation *variation, uint64_t last);

typedef enum { RP_STEP_STEADY, RP_STEP_UNDECIDED, RP_STEP_VARIES } rp_step_nature;

/* Notes that the step was the first to differ in a run, after so many runs that were right. It
 * varies if it was the first to vary in the golden; or if it may, and differs often from the start.
 */
rp_step_nature rp_step_differed(rp_step_variation *variation, uint64_t step, uint64_t right_runs);
/* Within these, one that is undecided differs again or turns out steady. */
enum { RP_RUNS_TO_DECIDE = 14 };

/* Whether another step is taken to vary with it, as a launch of the same kernel is. */
bool rp_steps_vary_alike(const rp_step_variation *variation, uint64_t step, uint64_t other);

#endif
