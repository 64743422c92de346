/* Which bricks of a distributed transform's output are wrong. */
#ifndef RP_JUDGE_BRICKS_H
#define RP_JUDGE_BRICKS_H

#include "judge/output_check.h"

/* It is the context of its observer. The check has a split, and a tally that fails. */
typedef struct rp_brick_counter rp_brick_counter;
rp_brick_counter *rp_brick_counter_new(rp_arena *arena, const rp_output_check *check);
rp_observer rp_brick_counter_observe;
/* The one with the worst element comes first. */
rp_bad_bricks rp_brick_counter_finish(rp_arena *arena, const rp_brick_counter *self);

/* "all in brick 1 (rank 1 on n17, dev 3)" */
const char *rp_bad_bricks_text(rp_arena *arena, const rp_output_check *check);

#endif
