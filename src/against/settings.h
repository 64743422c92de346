/* What the host put into a stage's launches beside its tensors: arguments, uploads and seeds. */
#ifndef RP_AGAINST_SETTINGS_H
#define RP_AGAINST_SETTINGS_H

#include "align/stages.h"

typedef struct {
    /* Of the first that differs: "its argument eps was 1e-06, and is 1e-05"; or NULL. */
    const char *text;
    /* The largest change of a real number, as a share of it. Infinite if another kind changed, and
     * 0 if only what is allowed did, such as TF32. */
    double size;
    bool is_in_integers; /* some of the change is */
} rp_argument_change;

/* Of a pair of calls; any other stage has none. */
rp_argument_change rp_find_argument_change(rp_arena *arena, const rp_stages *stages,
                                           const rp_stage *stage);

bool rp_stage_uploads(const rp_stages *stages, const rp_stage *stage);

/* Both sides draw random numbers, and not with the same kernels and the same generator state. */
bool rp_stage_draws_differently(const rp_stages *stages, const rp_stage *stage);

/* Both sides take the same steps, on what the same stages made. */
bool rp_stage_is_same(const rp_stages *stages, const rp_stage *stage);

/* That side's, in order. */
typedef RP_LIST(const rp_launch *) rp_launches;
rp_launches rp_stage_launches(rp_arena *arena, const rp_stages *stages, const rp_stage *stage,
                              size_t side);

#endif
