/* Two programs, cut into stages that do the same thing. Each has tensors that should be equal. */
#ifndef RP_ALIGN_STAGES_H
#define RP_ALIGN_STAGES_H

#include "align/matching.h"

/* Tensors of one type and shape. */
typedef struct {
    const rp_call_tensor *of[RP_SIDES];
    /* Of an input, or of an output that is a later input: */
    const rp_tensor_origin *origin[RP_SIDES];
    uint64_t made_in;    /* the stage that has it as such an output, or RP_NONE */
    uint64_t moved_from; /* likewise, an earlier one that has what it was moved from */
} rp_tensor_pair;
typedef RP_LIST(rp_tensor_pair) rp_tensor_pairs;

typedef struct {
    uint64_t first, end;
} rp_stretch;

/* Either two actions that pair, or all that lies between two such stages. The outputs of the latter
 * are the inputs of later pairs that it writes, on either side. */
typedef struct {
    bool is_pair;
    rp_stretch actions[RP_SIDES], steps[RP_SIDES];
    rp_tensor_pairs inputs, outputs;
} rp_stage;

typedef struct {
    rp_actions sides[RP_SIDES];
    RP_LIST(rp_stage) list;
    uint64_t *stage_of_action[RP_SIDES];
} rp_stages;

/* The same programs always give the same stages. */
const rp_stages *rp_stages_of(rp_arena *arena, const rp_program *old, const rp_program *new,
                              rp_call_test *stays_whole);

static inline rp_action_list rp_stage_actions(const rp_stages *stages, const rp_stage *stage,
                                              size_t side)
{
    rp_stretch it = stage->actions[side];
    return (rp_action_list){stages->sides[side].list.items + it.first, it.end - it.first, 0};
}

/* Of a pair of calls; else NULL. */
const rp_call *rp_stage_call(const rp_stages *stages, const rp_stage *stage, size_t side);

/* Whether one of that side's actions is of this kind. */
bool rp_stage_has(const rp_stages *stages, const rp_stage *stage, size_t side, rp_action_kind kind);
/* Whether either side does more than give, move and read. */
bool rp_stage_computes(const rp_stages *stages, const rp_stage *stage);

/* What that side's actions read of earlier stages. */
rp_call_tensors rp_stage_sources(rp_arena *arena, const rp_stages *stages, const rp_stage *stage,
                                 size_t side);
/* For each of that side's actions in it, whether it leads to this one, or is it. */
bool *rp_stage_leading_to(rp_arena *arena, const rp_stages *stages, const rp_stage *stage,
                          size_t side, uint64_t action);
/* The calls of the chosen ones, or of all if that is NULL, with those inside them. */
rp_indices rp_stage_calls(rp_arena *arena, const rp_stages *stages, const rp_stage *stage,
                          size_t side, const bool *chosen);

#endif
