/* `check` of an archive. */
#ifndef RP_WORKFLOW_CHECK_CALLS_H
#define RP_WORKFLOW_CHECK_CALLS_H

#include "engine/engine.h"

/* Holds its calls to their oracles, on each target. Changes no file. */
rp_outcomes rp_check_calls(rp_arena *arena, rp_engine *engine, const char *path);
rp_outcomes rp_check_calls_on(rp_engine *engine, const rp_case *it, rp_target_workers workers);

/* These are for an archive that `record` has just left in a temporary place, with this result. The
 * engine is NULL if it cannot be checked. If the replay did not give what the application got, the
 * outcome of its check vouches for nothing. */
rp_engine *rp_engine_for_captured(rp_arena *arena, rp_engine_options options,
                                  const rp_result *recorded);
rp_result *rp_result_of_captured(rp_arena *arena, const rp_result *recorded, rp_outcomes checked);

#endif
