/* How far the subject's values of a tensor are from the baseline's, in units of rounding noise.
 * docs/against.md gives the method and the limits. */
#ifndef RP_AGAINST_DISTANCE_H
#define RP_AGAINST_DISTANCE_H

#include "result/output.h"

typedef struct {
    const rp_call_tensor *tensor;
    size_t index;       /* among the stage's inputs, or its outputs */
    unsigned precision; /* of the noise that is granted with no run; see against/precision.h */
    uint64_t size;
    uint8_t *expected, *actual; /* row-major */
    double *noise;              /* for each number, its squared moves in all nudged runs; or NULL */
    unsigned runs;
    /* The baseline did not give it again: as its golden knew, or else not, and then it has no runs.
     */
    bool varies, is_unsteady;

    /* rp_distance_measure fills these in. A complex element is two numbers. */
    uint64_t numbers, differing, beyond; /* the last are each too far by themselves */
    double error;                        /* RMS, as a share of the baseline's */
    double ratio, worst_ratio;           /* to the noise: in RMS, and of one number */
    double least_noise, allowed_ratio;
} rp_distance;
typedef RP_LIST(rp_distance) rp_distances;

void rp_distance_measure(rp_distance *distance);
static inline bool rp_distance_is_harmless(const rp_distance *it)
{
    return !it->beyond && it->ratio <= it->allowed_ratio;
}

/* Of `noise`, which must be zeros at first. */
uint64_t rp_distance_noise_size(const rp_distance *distance);
void rp_distance_add_run(rp_distance *distance, const uint8_t *nudged);

/* "error 1.9% RMS, 6 times its rounding noise" */
const char *rp_distance_text(rp_arena *arena, const rp_distance *distance);
/* "1 of 4096 elements, by 0.2% RMS" */
const char *rp_difference_text(rp_arena *arena, const rp_distance *distance);
/* With its first and worst elements, and a map. With `exactly`, all that differ are bad. */
rp_output_result *rp_distance_survey(rp_arena *arena, const rp_distance *distance, bool exactly);

#endif
