/* Collects the results of a run, in whatever order they come, and knows what is still missing.
 *
 * The process that runs the cases, or each rank of a launcher, tells it of events, which are JSON
 * so that they can cross a file:
 *   {"ranks": N, "host": H}                     first
 *   {"targets": […], "columns": [[…], …]}       the targets as named, and those of each column
 *   {"device": {…}}                             an entry of the document's "devices"
 *   {"column": C, "case": N, "results": […]}    one case
 *   {"failure": TEXT}                           why the rank stops */
#ifndef RP_COLLECT_COLLECTOR_H
#define RP_COLLECT_COLLECTOR_H

#include "base/json.h"
#include "schedule/job.h"

enum { RP_MOST_RANKS = 1 << 20 };

typedef struct rp_collector rp_collector;

/* Each rank owes the jobs that rp_jobs_deal gives it, or with `every_device` all of them in each of
 * its columns. `targets` stand in for those of a rank that never says. */
rp_collector *rp_collector_new(rp_arena *arena, rp_jobs jobs, rp_strings targets, bool every_device,
                               bool launched);

/* An event that makes no sense is dropped, and what it should have given stays missing. */
void rp_collector_take(rp_collector *collector, size_t rank, json_t *event);

typedef struct {
    size_t done, total; /* cases, once for each column */
    double fraction;    /* by cost */
} rp_headway;
rp_headway rp_collector_headway(const rp_collector *collector);

/* The results of the next case in order, once it has them all; else NULL. With `at_end` it does not
 * wait for those that are missing. A new reference. */
json_t *rp_collector_next_case(rp_collector *collector, bool at_end);

/* Sets the document's "results", "devices" and the run's "targets". Whatever is missing is an
 * unfinished `error` that gives `why`. True if nothing is. */
bool rp_collector_fill(const rp_collector *collector, const char *why, json_t *document);

#endif
