/* The cases of a command that runs many, and how to run one. */
#ifndef RP_CLI_BATCH_BATCH_H
#define RP_CLI_BATCH_BATCH_H

#include "cli/arguments.h"
#include "schedule/job.h"

typedef struct {
    rp_jobs jobs;       /* with their paths and names, in the order of their results */
    bool of_archives;   /* the paths are archives that exist */
    bool makes_goldens; /* so its runs are timed */
    bool runs_no_code;
    rp_results others; /* that the command has printed already, and that its reports include */
    /* From several threads at once. A job's number is its index in `jobs`. */
    rp_outcomes (*run)(const void *context, rp_arena *arena, rp_engine *engine, const rp_job *job);
    const void *context;
} rp_batch;

#endif
