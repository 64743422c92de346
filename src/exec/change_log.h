/* Fingerprints of what each step changes. */
#ifndef RP_EXEC_CHANGE_LOG_H
#define RP_EXEC_CHANGE_LOG_H

#include "exec/run.h"

typedef struct rp_change_log rp_change_log;

/* Starts from the buffers as they are before the first step. */
rp_error *rp_change_log_begin(rp_arena *arena, const rp_program *program, const rp_run *run,
                              rp_change_log **out_log);
rp_error *rp_change_log_step(rp_change_log *log, uint64_t step);

/* The first run gives the golden its changes; a later one marks those that vary. */
void rp_change_log_merge(rp_arena *arena, const rp_change_log *log, bool first, rp_golden *golden);

#endif
