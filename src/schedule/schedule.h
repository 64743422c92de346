/* Running many cases at once: each thread has workers of its own, and takes the next case that
 * fits in memory. A GPU has two threads, so that one unpacks an archive while the other runs. */
#ifndef RP_SCHEDULE_SCHEDULE_H
#define RP_SCHEDULE_SCHEDULE_H

#include "schedule/device_assignment.h"
#include "schedule/job.h"

typedef struct {
    rp_jobs jobs;
    rp_device_assignment *assignment;
    uint64_t most_at_once;   /* 0 chooses */
    bool one_per_device_set; /* what it then chooses: for jobs whose memory is not known */
    uint64_t memory;         /* of the host, for the buffers of all running jobs; 0 chooses */
    /* Done already, at [column * jobs.count + job]. There is a column for each device set if every
     * device runs every job, and else one. */
    const bool *done;

    void *context;
    /* From several threads at once. */
    rp_outcomes (*run)(void *context, rp_arena *arena, rp_engine *engine, const rp_job *job);
    /* These three from any thread, but one call at a time. `tick` comes a few times a second. */
    void (*started)(void *context, const rp_target_worker *worker);
    void (*finished)(void *context, size_t column, const rp_job *job, rp_outcomes outcomes);
    void (*tick)(void *context);
} rp_schedule;

/* Returns when all jobs have finished, or soon after an interrupt. No worker is left. */
void rp_schedule_run(const rp_schedule *schedule);

#endif
