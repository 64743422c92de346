/* Holding each step of the baseline's run to the fingerprints of its golden, as it goes. */
#ifndef RP_AGAINST_GOLDEN_CHECK_H
#define RP_AGAINST_GOLDEN_CHECK_H

#include "align/actions.h"
#include "exec/run.h"

typedef struct rp_golden_check rp_golden_check;

/* The build must have a golden. */
rp_error *rp_golden_check_new(rp_arena *arena, const rp_build *build, const rp_run *run,
                              const rp_actions *actions, rp_golden_check **out_check);

/* After each step, the first time that it is taken. */
rp_error *rp_golden_check_step(rp_golden_check *check, uint64_t step);
/* Waits. Gives the first step that wrote other bits than the golden's, or RP_NONE. */
rp_error *rp_golden_check_finish(rp_golden_check *check, uint64_t *out_step);

#endif
