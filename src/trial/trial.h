/* One case on one target: its repeats and probes, their verdict, and the golden they make. */
#ifndef RP_TRIAL_TRIAL_H
#define RP_TRIAL_TRIAL_H

#include "against/link.h"
#include "archive/writer.h"
#include "exec/build.h"
#include "reissue/installed.h"
#include "result/result.h"
#include "trial/plan.h"

typedef struct {
    rp_trial_plan plan;
    rp_build build;
    const rp_recording *recording;
    const rp_golden *golden; /* this device's, or NULL */
    rp_stack stack;
    rp_installed *installed; /* NULL unless a capture's calls of libraries are to be made again */
    double build_seconds;
    const rp_build *fused; /* for noise: the same with contraction, or NULL */
    /* The trial archive: a check or an experiment that runs to its end seals here the program with
     * the new golden, whatever the verdict, and the chunks that the build's store lacks. So does
     * any trial that has runs to be reviewed, which follow as further goldens. May be -1. */
    int trial_archive_fd;
    const rp_recording *other; /* of its partner, if it has one, */
    rp_link_ends link;         /* and the way to that */
    struct {
        void (*send)(void *context); /* the report so far, in case the trial never ends */
        void *context;
    } reply;
} rp_trial;

typedef struct {
    rp_result *result;
    bool sealed;             /* the trial archive is complete */
    unsigned probe;          /* that the last run was under; the supervisor says it */
    double compiler_seconds; /* of processor time */
    const char *untimed;     /* why times could not be compared as the plan asks, or NULL */
} rp_trial_report;

/* Adds to the report's result. */
void rp_trial_run(const rp_trial *trial, rp_trial_report *report);

/* Puts an error into the result, with the place that the progress gives. */
void rp_trial_fail(const rp_build *build, rp_result *result, rp_error *error);

#endif
