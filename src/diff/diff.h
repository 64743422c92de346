/* Judging one recording by another. Runs no code. */
#ifndef RP_DIFF_DIFF_H
#define RP_DIFF_DIFF_H

#include "engine/engine.h"
#include "workflow/planned_cases.h"

/* Either path is NULL where only the other folder has the archive. */
typedef struct {
    const char *a, *b;
} rp_path_pair;
typedef RP_LIST(rp_path_pair) rp_path_pairs;

/* Two archives, two folders, or one of each. */
rp_error *rp_diff_plan(rp_arena *arena, const char *a, const char *b, rp_selection selection,
                       rp_path_pairs *out_pairs);

/* A result for each device of B, under A's rules. They live in the arena. */
rp_outcomes rp_diff(rp_arena *arena, const rp_engine *engine, rp_path_pair paths);

#endif
