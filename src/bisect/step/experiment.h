/* Experiments on one case: some of its steps, from chosen inputs, in a chosen place. */
#ifndef RP_BISECT_STEP_EXPERIMENT_H
#define RP_BISECT_STEP_EXPERIMENT_H

#include "engine/engine.h"
#include "exec/contents.h"

/* A way to run steps. */
typedef struct {
    const char *label; /* for people: "ref", "the golden's binary" */
    const rp_program *program;
    rp_engine *engine;
    rp_target_worker *worker;
    rp_pairs environment;    /* of its worker, over the command's own; a NULL value unsets */
    const rp_golden *stored; /* whose binaries stand in for compiling, or NULL */
} rp_runner;

/* Whole buffers, by name, so that they pass between two versions of a program. */
typedef struct {
    const char *buffer;
    rp_truth truth;
} rp_held;
typedef RP_LIST(rp_held) rp_state;

/* An output, whose buffer is named, and what it is held to. */
typedef struct {
    const char *buffer;
    rp_output output;
    rp_truth truth;
} rp_check;
typedef RP_LIST(rp_check) rp_checks;

typedef struct {
    uint64_t first, end; /* the steps that run */
    rp_state inputs;
    rp_checks checks; /* those within the steps apply */
    rp_strings keep;  /* buffers to hand back as the last step leaves them */
    rp_trial_plan plan;
} rp_experiment;

typedef struct {
    json_t *result;
    const rp_golden *golden; /* what the run would store; NULL if it stopped */
    bool passed;             /* it ended, and passed every check */
    rp_state state;
} rp_observation;

typedef struct {
    rp_arena *arena;
    const rp_case *it;
    rp_runner subject;
    const rp_golden *golden;      /* the subject's, or NULL */
    const rp_recording *baseline; /* whose program today's was edited from, or NULL */
    rp_pairs good_environment;    /* of a stack that still works */
    bool second_poison;           /* the fault shows only from that */
    json_t *result;               /* of the ordinary run; the findings are added to it */
    uint64_t runs;
    RP_LIST(rp_archive *) archives;
} rp_lab;

/* The observation, and the chunks that it refers to, live in the arena. A run that fails is an
 * observation; an error means that there was no run. */
rp_error *rp_lab_run(rp_lab *lab, rp_arena *arena, const rp_runner *runner,
                     rp_experiment experiment, rp_observation *out_observation);

/* Makes an archive's chunks available for the arena's life. */
void rp_lab_hold(rp_lab *lab, rp_arena *arena, rp_archive *archive);
/* All chunks that are held now. Valid until the next call that takes the lab. */
rp_store *rp_lab_store(rp_lab *lab);
/* A case with those chunks; rp_case_refresh makes it ready. */
rp_case rp_lab_case(rp_lab *lab, rp_arena *arena, rp_recording recording);

/* The subject's program on a worker of its own, which ends with the arena. */
rp_runner rp_lab_runner(const rp_lab *lab, rp_arena *arena, const char *label, const char *target,
                        rp_pairs environment);
rp_runner rp_lab_reference(const rp_lab *lab);
bool rp_runner_is_reference(const rp_runner *runner);

/* Adds a line to the result's evidence. */
void rp_lab_note(rp_lab *lab, const char *format, ...) RP_PRINTF(2);

const rp_held *rp_state_find(rp_state state, const char *buffer);
const rp_buffer *rp_buffer_named(const rp_program *program, const char *name);
/* The program with the state as its buffers' first contents. */
rp_program rp_state_apply(rp_arena *arena, rp_state state, const rp_program *program);

/* Of a whole buffer, after the last step that runs. */
rp_check rp_check_buffer(const rp_buffer *buffer, rp_rule rule, rp_truth truth);
/* Of one that is known only by its fingerprint. */
rp_check rp_check_fingerprint(rp_arena *arena, const rp_buffer *buffer, uint64_t hash);
rp_error *rp_lab_fingerprint(rp_lab *lab, const rp_held *held, uint64_t *out_hash);

#endif
