/* The first of a program's recordings that departs from the earliest. Where their calls can run
 * here, it is judged as diff/calls.h says; else no code runs. */
#ifndef RP_DIFF_SERIES_H
#define RP_DIFF_SERIES_H

#include "engine/engine.h"
#include "workflow/planned_cases.h"

/* Archives in the order given, and those of a folder by the date of their newest golden. */
rp_error *rp_series_plan(rp_arena *arena, rp_strings paths, rp_selection selection,
                         rp_strings *out_archives);

/* The first that fails, or with `exact` or where none does, the first that drifts. Archives that
 * cannot be read get results of their own. */
rp_outcomes rp_bisect_series(rp_arena *arena, rp_engine *engine, rp_strings archives, bool exact);

/* Gives `result` the step and the changes of `recent`, a diff with the last good recording, which
 * leaves out the harmless changes up to there. The two then share those parts. A call that was
 * found wrong stays. */
void rp_take_divergence(rp_result *result, const rp_result *recent);

#endif
