/* What came of repeating a case for a long time. format/result.schema.json explains each member. */
#ifndef RP_RESULT_SOAK_H
#define RP_RESULT_SOAK_H

#include "base/arena.h"

typedef struct {
    const char *buffer;
    uint64_t offset, expected, actual;
} rp_wrong_byte;

typedef struct {
    uint64_t run, step;
    bool traced; /* else it went wrong in that step or before */
    uint64_t pages, bits;
    RP_LIST(rp_wrong_byte) bytes;
} rp_wrong_run;

/* The wrong runs that were traced to one step; or, with RP_NONE, those that were not. */
typedef struct {
    uint64_t step, runs;
    bool may_vary;
    uint64_t devices; /* of its model, on which it went wrong too; 0 if none were compared */
} rp_wrong_step;

typedef struct {
    uint64_t runs, wrong_runs;
    double seconds;
    uint64_t compared_steps, varying_steps;
    rp_strings varying; /* the first step of each kernel or operator that varies, as text */
    RP_LIST(rp_wrong_step) wrong_steps;
    RP_LIST(rp_wrong_run) examples;
    const char *afresh; /* why each run was a whole replay; or NULL */
    uint64_t replays;   /* whole ones, beside the runs, to judge the steps that vary */
    /* Only from a worker: each output's SHA-256 in the run that the others are held to, or "". */
    rp_strings digests;
} rp_soak;

#endif
