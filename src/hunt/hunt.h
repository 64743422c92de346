/* A hunt on one machine, or as one rank of a launcher: a thread for each core, each with a worker.
 */
#ifndef RP_HUNT_HUNT_H
#define RP_HUNT_HUNT_H

#include "base/rank.h"
#include "engine/engine.h"

enum { RP_MOST_HUNT_JOBS = 1024 };

typedef struct {
    rp_engine_options engine; /* with one target at most */
    rp_rank rank;
    const char *folder;
    uint64_t seed;
    uint64_t count, jobs; /* or 0 */
    double seconds;       /* or 0 */
    /* One call at a time, and the result lives only during it. Those with `hunt` give the totals so
     * far, a few times a second; only the last of them is not `unfinished`. */
    void (*tell)(void *context, rp_result *result);
    void *context;
} rp_hunt_plan;

/* Returns soon after Ctrl-C too. What was told before an error holds. */
rp_error *rp_hunt(const rp_hunt_plan *plan);

#endif
