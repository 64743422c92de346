/* An earlier run's results, which --only-failed and --resume go on from. */
#ifndef RP_COLLECT_HISTORY_H
#define RP_COLLECT_HISTORY_H

#include "collect/result_file.h"
#include "schedule/job.h"

typedef struct rp_history rp_history;

rp_history *rp_history_new(rp_arena *arena, const rp_result_file *file);

/* Keeps the jobs that failed, were bad input or did not finish; and, if a shard or a file was
 * missing, those that have no result. */
void rp_history_keep_failed(const rp_history *history, rp_policy policy, rp_jobs *jobs);

/* RP_INVALID where that would keep no job, although the earlier run was no pass of these. */
rp_error *rp_history_check_retry(const rp_history *history, rp_policy policy, rp_jobs jobs);

/* RP_INVALID unless the earlier run had the options that decide verdicts as `run` has them. */
rp_error *rp_history_check_run(const rp_result_file *file, const rp_run_description *run);

/* The finished result of this very archive on `target`, or on a device that stood in for it, under
 * this very `stack`; else NULL. With a `host`, only from there. What an operator's library gave is
 * never reused, since only running it tells which library is loaded now.
 * `out_device` is the entry of the devices that it ran on. */
const rp_result *rp_history_find_reusable(const rp_history *history, const rp_job *job,
                                          const char *target, const char *host, rp_pairs stack,
                                          const rp_used_device **out_device);

#endif
