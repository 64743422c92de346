/* From a case that fails to its step, its diagnosis and a reproducer. */
#ifndef RP_BISECT_BISECT_H
#define RP_BISECT_BISECT_H

#include "engine/engine.h"
#include "workflow/planned_cases.h"

typedef struct {
    const char *archive;
    const rp_planned *planned; /* today's program, to be judged by the archive; or NULL */
    rp_pairs good_environment; /* under which it still works; a NULL value unsets */
    const char *reproducer;    /* the path to write, or NULL */
} rp_step_plan;

/* On the engine's one target. The outcome lives in the arena. */
rp_outcomes rp_bisect_steps(rp_arena *arena, rp_engine *engine, rp_step_plan asked);

#endif
