/* The subject's side of a comparison. After each stage it takes the baseline's results for its own,
 * so that every call runs on the baseline's inputs, and inherits no error. */
#ifndef RP_AGAINST_COMPARISON_H
#define RP_AGAINST_COMPARISON_H

#include "against/findings.h"
#include "against/host.h"
#include "against/link.h"
#include "against/player.h"
#include "audit/download.h"

typedef struct {
    rp_player player;
    const rp_link *link;
    rp_host_view host;
    rp_findings findings;
    /* For each stage: that it changed; and a fault that it made with no pair, or passed on, which
     * counts once it has an effect on a later call. */
    bool *has_drifted;
    rp_fault *suspicions;
    uint64_t nudged_runs;

    /* These last for one stage. */
    rp_arena *arena;
    rp_pool *pool;
    bool *may_differ; /* for each hash */
} rp_comparison;

static inline size_t rp_stage_number(const rp_comparison *self)
{
    return (size_t)(self->player.stage - self->player.stages->list.items);
}

/* Of a stage that is a pair. */
static inline uint64_t rp_own_action(const rp_comparison *self)
{
    return self->player.stage->actions[RP_SUBJECT].first;
}

/* Those of the stage's tensors whose bits differ. They are not yet measured. */
rp_error *rp_fetch_differing(rp_comparison *self, rp_which_tensors which,
                             rp_distances *out_distances);
/* Gives the subject the baseline's values. */
rp_error *rp_take_expected(const rp_comparison *self, rp_distances distances);

/* The first that is not harmless, or NULL. */
const rp_distance *rp_first_harmful(rp_distances distances);
/* Measures outputs, and has the baseline run again until its noise covers them, or could not. */
rp_error *rp_measure_by_noise(rp_comparison *self, rp_distances outputs);

#endif
