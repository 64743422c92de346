/* The cases of a command, with what is needed to share them out. */
#ifndef RP_SCHEDULE_JOB_H
#define RP_SCHEDULE_JOB_H

#include "base/arena.h"

typedef struct {
    const char *path, *name; /* as results give them; the path may be NULL */
    size_t number;           /* among all the command's cases, whichever of them run here */
    const char *id;          /* changes when the archive does; NULL if unknown */
    double cost;             /* a guess at its seconds, the same on every machine */
    uint64_t memory;         /* of its buffers, at most */
    bool spans_devices;      /* or ranks */
} rp_job;
typedef RP_LIST(rp_job) rp_jobs;

/* Fills in all but `path` and `number` from the archives. One that cannot be read is left for its
 * run to report. With `changing`, others may be adding goldens, so nothing depends on those. */
void rp_jobs_measure(rp_arena *arena, rp_jobs jobs, bool changing);

/* Equal for the same cases in the same order, wherever their files are. */
const char *rp_jobs_id(rp_arena *arena, rp_jobs jobs);

/* For each job, which of `parts` gets it, so that all have about the same cost. */
size_t *rp_jobs_assign(rp_arena *arena, rp_jobs jobs, size_t parts);
/* The jobs of one part, in their order. */
rp_jobs rp_jobs_of_part(rp_arena *arena, rp_jobs jobs, size_t part, size_t parts);

/* Indices in the order in which to start them on `threads` at once: any that could hold up the end
 * come first, and the rest keep their order, so that results can be printed as they come. */
size_t *rp_jobs_order(rp_arena *arena, rp_jobs jobs, size_t threads);

#endif
