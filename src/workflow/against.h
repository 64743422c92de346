/* Today's sources on an archive's inputs, judged by its golden and its reference. */
#ifndef RP_WORKFLOW_AGAINST_H
#define RP_WORKFLOW_AGAINST_H

#include "engine/engine.h"
#include "workflow/planned_cases.h"

/* The case that it runs. Its first archive is the one at `path`. */
rp_error *rp_against_prepare(rp_arena *arena, rp_engine *engine, const rp_planned *planned,
                             const char *path, rp_case *it);

/* Buffers and outputs are paired by name. It also does all that `check` does. Outcomes live in the
 * arena. */
rp_outcomes rp_check_against(rp_arena *arena, rp_engine *engine, const rp_planned *planned,
                             const char *path);

#endif
