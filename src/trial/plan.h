/* What a trial is asked to do. It travels to a worker as its bytes, so it has no pointers. */
#ifndef RP_TRIAL_PLAN_H
#define RP_TRIAL_PLAN_H

#include "target/target.h"

typedef enum {
    /* Judges the outputs. Bits that equal the golden's pass at once. */
    RP_TRIAL_REPLAY,
    /* Also applies rules whatever the golden says, probes for faults that plain runs hide, and
     * hands back the golden that its runs make. */
    RP_TRIAL_CHECK,
    /* For bisect: hands back a golden too, after exactly `repeats` runs and no probe. */
    RP_TRIAL_EXPERIMENT,
    /* On `ref`: judges nothing, and hands back the bounds of trial/noise_trial.h. */
    RP_TRIAL_NOISE,
    /* Judges the calls, and not the outputs: see trial/call_trial.h. */
    RP_TRIAL_CALLS,
    /* Holds many runs to each other: see trial/soak_trial.h. `repeats` is the least number. */
    RP_TRIAL_SOAK,
    /* The two sides of trial/pair_trial.h. Each needs the other to run at the same time. */
    RP_TRIAL_BASELINE,
    RP_TRIAL_SUBJECT,
} rp_trial_mode;

typedef struct {
    rp_trial_mode mode;
    uint64_t repeats;
    rp_switches switches;
    bool stored_binary;    /* run the golden's binaries; compile nothing, and call no library */
    bool has_own_runtime;  /* the worker was given the application's HIP, and the user named none */
    bool compares_repeats; /* of each operator, for the result's reproducibility */
    double max_slowdown;   /* above 0, rp_engine_run gives `slower` beyond this ratio */
    double most_seconds; /* above 0, the limit for compiling and for a step, whatever the timeout */

    /* What a check or an experiment hands back beside the outputs. */
    struct {
        bool fingerprints; /* of what each step changes */
        bool reference;    /* on `ref` */
    } keep;

    /* Each mode's own. */
    struct {
        bool vets_sources; /* see rp_unit */
        bool takes_nan;    /* an output may be all NaN */
    } check;
    struct {
        bool second_poison;
        bool is_generated; /* see rp_unit; the golden then has no times and no binaries */
        uint64_t without_first, without_last; /* steps; the first still allocate and free */
    } experiment;
    struct {
        bool nearest_only; /* see trial/noise_runs.h */
    } noise;
    struct {
        uint64_t most_bytes; /* of one call; a confined trial cannot ask how much memory there is */
    } calls;
    struct {
        double seconds;
    } soak;
} rp_trial_plan;

static inline bool rp_trial_makes_whole_golden(const rp_trial_plan *plan)
{
    return plan->mode != RP_TRIAL_REPLAY && !plan->experiment.is_generated;
}

static inline bool rp_trial_has_partner(const rp_trial_plan *plan)
{
    return plan->mode == RP_TRIAL_BASELINE || plan->mode == RP_TRIAL_SUBJECT;
}

#endif
