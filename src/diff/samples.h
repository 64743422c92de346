/* How the error between two recorded runs grows from call to call, by their goldens' samples. */
#ifndef RP_DIFF_SAMPLES_H
#define RP_DIFF_SAMPLES_H

#include "diff/divergence.h"

typedef struct {
    rp_call_errors errors; /* few enough to plot; none if no sample differs, or one side has none */
    /* The first call of B at which the error leaps far beyond any rounding, and stays; or RP_NONE.
     */
    uint64_t leap;
    double before, after; /* the largest error up to there, and its own */
} rp_sampled;

rp_sampled rp_compare_samples(rp_arena *arena, rp_side a, rp_side b);

#endif
