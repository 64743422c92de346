/* Rerunning a program on `ref` with other rounding and in other orders, to measure its noise. */
#ifndef RP_TRIAL_NOISE_RUNS_H
#define RP_TRIAL_NOISE_RUNS_H

#include "exec/build.h"
#include "judge/noise_bound.h"

/* Why the program's noise cannot be measured, or NULL. */
const char *rp_noise_obstacle(const rp_program *program);

typedef struct {
    const rp_build *fused; /* the same program built with contraction, or NULL */
    /* A loop that runs until a sum stops changing never ends when it rounds up. So a first try
     * gives up long before the timeout, and a second leaves the rounding alone. */
    bool impatient, nearest_only;
} rp_noise_plan;

/* `of_output` has an entry for each output, NULL where it is not wanted. Reruns end as soon as all
 * are covered, and `out_covered` says whether they were. */
rp_error *rp_noise_measure(const rp_build *build, rp_noise_plan plan, rp_noise **of_output,
                           bool *out_covered);

#endif
