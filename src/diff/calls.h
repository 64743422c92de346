/* `check --against` for captures: judging one's calls by running them beside another's. */
#ifndef RP_DIFF_CALLS_H
#define RP_DIFF_CALLS_H

#include "diff/diff.h"

/* A result for each target, in the arena. Archives with no such calls get those of rp_diff. */
rp_outcomes rp_check_against_calls(rp_arena *arena, rp_engine *engine, rp_path_pair paths);

/* Whether both have calls with tensors, and a golden for the engine's first device. */
bool rp_can_run_calls(rp_engine *engine, rp_path_pair paths);

#endif
