/* One case on one target: its repeats and probes, their verdict, and the golden they make. */
#ifndef RP_TRIAL_TRIAL_H
#define RP_TRIAL_TRIAL_H

#include "archive/writer.h"
#include "base/json.h"
#include "exec/build.h"

typedef struct {
    uint64_t repeats;
    bool thorough;       /* probe, apply rules whatever the golden says, and hand back a golden */
    bool fingerprints;   /* in that golden */
    bool makes_truth;    /* on `ref`: hand back the reference too */
    bool measures_noise; /* on `ref`, with the three above: nothing else; see noise_trial.h */
    bool nearest_only;   /* for that; see noise.h */
    bool takes_nan;      /* an output may be all NaN */
    bool spread;         /* report how the repeats of each operator differ */
    bool vets_sources;   /* see rp_unit */
    bool stored_binary;  /* run the golden's binary */
    double max_slowdown; /* above 0, rp_engine_run gives `slower` beyond this ratio */
    rp_switches switches;
    /* For bisect: exactly `repeats` runs and no probe; from the other poison; and without some of
     * the first and the last steps, though the first still allocate and free. */
    bool bare, second_poison;
    uint64_t without_first, without_last;
} rp_trial_plan;

typedef struct {
    rp_trial_plan plan;
    rp_build build;
    const rp_recording *recording;
    const rp_golden *golden; /* this device's, or NULL */
    rp_stack stack;
    double build_seconds;
    const rp_build *fused; /* for noise: the same with contraction, or NULL */
    /* A thorough trial that runs to its end seals here the program with the new golden, whatever
     * the verdict, and the chunks that the build's store lacks. So does any that has runs to be
     * reviewed, which follow as further goldens. It then sets "sealed" in the result. May be -1. */
    int trial_archive_fd;
} rp_trial;

void rp_trial_run(const rp_trial *trial, json_t *result);

/* Puts an error into the result, with the place that the progress gives. */
void rp_trial_fail(const rp_build *build, json_t *result, rp_error *error);

#endif
