/* Collects the results of a run, in whatever order they come, and knows what is still missing. */
#ifndef RP_COLLECT_COLLECTOR_H
#define RP_COLLECT_COLLECTOR_H

#include "collect/rank_event.h"
#include "schedule/job.h"

typedef struct rp_collector rp_collector;

/* Each rank must run the jobs that rp_jobs_assign gives it, or with `every_device` all of them in
 * each of its columns. `targets` stand in for those of a rank that never says. */
rp_collector *rp_collector_new(rp_arena *arena, rp_jobs jobs, rp_strings targets, bool every_device,
                               bool launched);

/* Copies what it keeps. An event that makes no sense is dropped, and what it should have given
 * stays missing. */
void rp_collector_take(rp_collector *collector, size_t rank, const rp_rank_event *event);

typedef struct {
    size_t done, total; /* cases, once for each column */
    double fraction;    /* by cost */
} rp_batch_progress;
rp_batch_progress rp_collector_progress(const rp_collector *collector);

/* Gives the results of the next case in order, once it has them all; else false. With `at_end` it
 * does not wait for those that are missing. Only the list is in `arena`. */
bool rp_collector_next_case(rp_arena *arena, rp_collector *collector, bool at_end,
                            rp_results *out_results);

/* Sets the file's results and devices, and its run's targets. Whatever is missing is an
 * unfinished `error` that gives `why`. True if nothing is. */
bool rp_collector_fill(rp_arena *arena, const rp_collector *collector, const char *why,
                       rp_result_file *file);

#endif
