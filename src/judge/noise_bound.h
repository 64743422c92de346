/* From how far each element of an output moves in reruns, to the bound on it. */
#ifndef RP_JUDGE_NOISE_BOUND_H
#define RP_JUDGE_NOISE_BOUND_H

#include "exec/contents.h"

/* A bound is this many times an element's noise, which is one ULP at least. */
enum { RP_NOISE_MULTIPLE = 16 };

typedef struct rp_noise rp_noise;

/* `runs` are what devices gave, and `expected` what they are held to; both are in the store. */
rp_error *rp_noise_new(rp_arena *arena, rp_store *store, rp_type type, const rp_values *expected,
                       rp_runs runs, rp_noise **out_noise);

typedef enum {
    RP_RERUN_PLAIN,     /* the first: moves are measured from it */
    RP_RERUN_PERTURBED, /* exaggerates rounding, so it may only tighten the default formula */
    RP_RERUN_FUSED,     /* as a GPU really runs, so it may widen the formula too */
    RP_RERUN_REORDERED, /* may widen it, but only as far as rounding explains */
} rp_rerun_kind;

/* An output that expects another buffer has the noise of both. */
rp_error *rp_noise_add(rp_noise *noise, rp_rerun_kind kind, const rp_contents *values,
                       bool of_expected_buffer);

/* Works out the allowances of RP_RULE_NOISE, and gives whether the runs are surely within them. */
bool rp_noise_settle(rp_noise *noise);
/* As the last rp_noise_settle left them. */
rp_bytes rp_noise_allowances(const rp_noise *noise);

#endif
