/* `check` of an archive. */
#ifndef RP_WORKFLOW_CHECK_CALLS_H
#define RP_WORKFLOW_CHECK_CALLS_H

#include "engine/engine.h"

/* Holds its calls to their oracles, on each target. Changes no file. */
rp_outcomes rp_check_calls(rp_arena *arena, rp_engine *engine, const char *path);

/* The same for an archive that `record` has just left in a temporary place, with this result. If
 * the replay did not give what the application got, the calls vouch for nothing. */
rp_result *rp_check_captured_calls(rp_arena *arena, rp_engine_options options,
                                   const rp_result *recorded);

#endif
