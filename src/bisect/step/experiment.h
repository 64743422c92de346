/* Experiments on one case: some of its steps, from chosen inputs, under a chosen configuration. */
#ifndef RP_BISECT_STEP_EXPERIMENT_H
#define RP_BISECT_STEP_EXPERIMENT_H

#include "engine/engine.h"
#include "exec/contents.h"

/* A way to run steps. One that gives the right outputs is called known good. */
typedef struct {
    const char *label; /* for people: "ref", "the golden's binary" */
    const rp_program *program;
    rp_engine *engine;
    rp_target_worker *worker;
    const rp_golden *stored; /* whose binaries stand in for compiling, or NULL */
} rp_run_config;

/* Whole buffers, by name, so that they pass between two versions of a program. */
typedef struct {
    const char *buffer;
    rp_truth truth;
} rp_saved_buffer;
typedef RP_LIST(rp_saved_buffer) rp_snapshot;

/* An output, whose buffer is named, and what it is held to. */
typedef struct {
    const char *buffer;
    rp_output output;
    rp_truth truth;
} rp_expectation;
typedef RP_LIST(rp_expectation) rp_expectations;

typedef struct {
    uint64_t first, end; /* the steps that run */
    rp_snapshot inputs;
    rp_expectations outputs; /* those within the steps apply */
    rp_strings keep;         /* buffers to hand back as the last step leaves them */
    rp_trial_plan plan;
} rp_experiment;

typedef struct {
    rp_result *result;
    const rp_golden *golden; /* what the run would store; NULL if it stopped */
    bool passed;             /* it ended, and gave every output that was expected */
    rp_snapshot kept;
} rp_observation;

/* The search for the step at fault in one case. */
typedef struct {
    rp_arena *arena;
    const rp_case *it;
    rp_run_config subject, ref;        /* the one that fails; and its program on `ref` */
    RP_LIST(rp_run_config) candidates; /* that may be known good, best first */
    const rp_golden *golden;           /* the subject's, or NULL */
    const rp_recording *baseline;      /* whose program today's was edited from, or NULL */
    rp_pairs good_environment;         /* of a stack that still works */
    bool second_poison;                /* the fault shows only from that */
    rp_result *result;                 /* of the ordinary run; the findings are added to it */
    RP_LIST(rp_archive *) archives;
} rp_step_search;

/* The observation, and the chunks that it refers to, live in the arena. A run that fails is an
 * observation; an error means that there was no run. */
rp_error *rp_experiment_run(rp_step_search *search, rp_arena *arena, const rp_run_config *config,
                            rp_experiment experiment, rp_observation *out_observation);

/* The same where only the outcome matters. */
rp_error *rp_experiment_fails(rp_step_search *search, const rp_run_config *config,
                              rp_experiment experiment, bool *out_fails);
/* Runs a case as it is, and counts the run. */
rp_outcome rp_search_run_case(rp_step_search *search, const rp_run_config *config,
                              const rp_case *it, rp_trial_plan plan);

/* Makes an archive's chunks available for the arena's life. */
void rp_search_add_archive(rp_step_search *search, rp_arena *arena, rp_archive *archive);
/* All chunks that are available now. Valid until the next call that takes the search. */
rp_store *rp_search_store(rp_step_search *search);
/* A case with those chunks; rp_case_refresh makes it ready. */
rp_case rp_search_case(rp_step_search *search, rp_arena *arena, rp_recording recording);

/* The subject's program on a worker of its own, which ends with the arena. `environment` is
 * that worker's; see rp_worker_options. */
rp_run_config rp_config_new(const rp_step_search *search, rp_arena *arena, const char *label,
                            const char *target, rp_pairs environment);
bool rp_config_is_ref(const rp_run_config *config);

/* Adds a line to the result's evidence. */
#define RP_EVIDENCE(search, ...)                                                                   \
    (*RP_PUSH((search)->arena, (search)->result->finding.evidence) =                               \
         rp_format((search)->arena, __VA_ARGS__))

const rp_saved_buffer *rp_snapshot_find(rp_snapshot snapshot, const char *buffer);
const rp_buffer *rp_buffer_named(const rp_program *program, const char *name);
/* The program with the snapshot as its buffers' first contents. */
rp_program rp_snapshot_apply(rp_arena *arena, rp_snapshot snapshot, const rp_program *program);

/* The names of their buffers. */
rp_strings rp_expected_buffers(rp_arena *arena, rp_expectations outputs);
/* Of a whole buffer, after the last step that runs. */
rp_expectation rp_expect_buffer(const rp_buffer *buffer, rp_rule rule, rp_truth truth);
/* Of one that is known only by its fingerprint. */
rp_expectation rp_expect_fingerprint(rp_arena *arena, const rp_buffer *buffer, uint64_t hash);
rp_error *rp_search_fingerprint(rp_step_search *search, rp_truth truth, uint64_t *out_hash);

#endif
