/* A trial in progress, and its single runs. */
#ifndef RP_TRIAL_TRIAL_RUNS_H
#define RP_TRIAL_TRIAL_RUNS_H

#include "exec/timing.h"
#include "exec/watch.h"
#include "judge/output_checks.h"
#include "judge/reproducibility.h"
#include "trial/trial.h"

typedef struct {
    const rp_trial *trial;
    rp_arena *arena;
    rp_build build;
    rp_judge judge;
    rp_output_checks checks;
    rp_timings timings;
    rp_repeat_log *repeat_log; /* or NULL */
    rp_resident *resident;     /* or NULL */
    rp_watch *watch;           /* NULL unless fingerprints are kept */
    uint64_t fingerprinted;    /* the runs whose fingerprints are in the golden */
    rp_golden golden;
    rp_writer *trial_archive; /* or NULL until it is needed */
    bool *has_atomics;        /* of each step, on the host */
    struct {
        unsigned which;
        size_t first, count;
    } fill; /* for RP_PROBE_FILL; see rp_switches */
    double setup_seconds;
} rp_trial_state;

/* Runs the program and judges its outputs: a plain run, or one with these RP_PROBE flags. */
rp_error *rp_trial_run_once(rp_trial_state *self, unsigned probe);

/* After the plain runs: replaces those whose fingerprints were not exact by runs that are not
 * judged. */
rp_error *rp_trial_complete_fingerprints(rp_trial_state *self);

/* The first step whose bits differ among a few more runs, which are not judged; or RP_NONE. */
rp_error *rp_trial_find_varying_step(rp_trial_state *self, uint64_t *out_step);

#endif
