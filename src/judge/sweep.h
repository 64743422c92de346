/* The verdict on a sweep, whose table says what the oracle found, and has no truth to be near. */
#ifndef RP_JUDGE_SWEEP_H
#define RP_JUDGE_SWEEP_H

#include "judge/output_check.h"

/* `stable`: there is a golden that does not vary; `identical`: the table is that golden's. */
rp_error *rp_judge_sweep(rp_arena *arena, rp_store *store, rp_output_check *check,
                         const rp_contents *table, bool stable, bool identical);

/* Completes an entry of a result's outputs. */
void rp_sweep_report(rp_arena *arena, const rp_output_check *check, rp_output_result *entry);

#endif
