/* Fingerprints of what each step changes. */
#ifndef RP_EXEC_CHANGE_LOG_H
#define RP_EXEC_CHANGE_LOG_H

#include "exec/watch.h"

typedef struct rp_change_log rp_change_log;

/* Starts from the buffers as they are before the first step. Steps [first, end) will run; those
 * before them only allocate and free. */
rp_error *rp_change_log_begin(rp_arena *arena, const rp_build *build, const rp_run *run,
                              rp_watch *watch, uint64_t first, uint64_t end,
                              rp_change_log **out_log);
/* After each step up to `end`. */
rp_error *rp_change_log_step(rp_change_log *log, uint64_t step);

/* After the last: whether each change is known to be that of the step that it is listed for. If
 * not, the watch has learnt where to look in another run. */
bool rp_change_log_is_exact(const rp_change_log *log);

/* The first run gives the golden its changes; a later one marks those that vary. */
void rp_change_log_merge(rp_arena *arena, const rp_change_log *log, bool first, rp_golden *golden);

#endif
