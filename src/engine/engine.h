/* The targets of one command, and running a case on all of them at once. */
#ifndef RP_ENGINE_ENGINE_H
#define RP_ENGINE_ENGINE_H

#include "engine/case.h"
#include "judge/rules.h"
#include "result/result.h"
#include "worker/supervisor.h"

typedef struct {
    rp_strings targets; /* none means the default one */
    rp_worker_options worker;
    uint64_t repeats;    /* 0 leaves it to the command */
    double max_slowdown; /* or 0 */
    double soak_seconds; /* for each case; or 0 */
    bool stored_binary, force;
    rp_rule_changes rules;
    rp_policy policy; /* what it fails is never stored as a golden */
} rp_engine_options;

/* One target and its worker. */
typedef struct {
    const char *name;
    rp_supervisor *supervisor;
    const rp_identity *identity; /* NULL until it is asked for */
    /* Holds an empty file for a replay, which seldom writes a trial archive; or NULL. */
    rp_arena *spare;
    int spare_fd;
} rp_target_worker;

typedef struct {
    rp_arena *arena;
    rp_engine_options options;
    RP_LIST(rp_target_worker) workers; /* `ref` first, then the others */
    bool ref_named;
    const char *host;
} rp_engine;

/* Starts no worker until one is needed; freeing the arena ends them. */
rp_engine *rp_engine_new(rp_arena *arena, rp_engine_options options);

typedef struct {
    rp_target_worker *items;
    size_t count;
} rp_target_workers;

/* The targets asked for; those of them other than `ref`; and `ref`, asked for or not. */
rp_target_workers rp_engine_named(const rp_engine *engine);
rp_target_workers rp_engine_devices(const rp_engine *engine);
rp_target_worker *rp_engine_reference(const rp_engine *engine);

/* Starts the worker, the first time. */
const rp_identity *rp_engine_identify(rp_engine *engine, rp_target_worker *worker);

/* The bytes of buffers that the largest of the targets asked for can hold. */
uint64_t rp_engine_capacity(rp_engine *engine);

typedef struct {
    rp_result *result;
    const char *untimed;       /* see rp_trial_report */
    unsigned probe;            /* likewise */
    double compiler_seconds;   /* likewise */
    rp_archive *trial_archive; /* of a check or an experiment that ran to its end; else NULL */
    const rp_case *judged;     /* the case with the bounds that were measured for it, or NULL */
} rp_outcome;
typedef RP_LIST(rp_outcome) rp_outcomes;

/* Appends an outcome for each worker. They live in the case's arena. Workers run at once,
 * or in turn where times are compared or kept. */
void rp_engine_run(rp_engine *engine, const rp_case *it, rp_target_workers workers,
                   rp_trial_plan plan, rp_outcomes *outcomes);
rp_outcome rp_engine_run_one(rp_engine *engine, const rp_case *it, rp_target_worker *worker,
                             rp_trial_plan plan);

/* The parts of a run, for engine/pair.h. The first starts the worker, and fails if that does, or if
 * the case is too large for it. The second takes a result as a worker gave it. */
rp_error *rp_engine_can_hold(rp_engine *engine, const rp_case *it, rp_target_worker *worker);
void rp_engine_vet(const rp_case *it, rp_result *result);
rp_outcome *rp_engine_add_outcome(const rp_engine *engine, const rp_case *it,
                                  const rp_target_worker *worker, rp_result *result,
                                  rp_outcomes *outcomes);

/* Appends, for each worker, the result of a case that cannot run. Frees the error. */
void rp_engine_refuse(rp_engine *engine, const rp_case *it, rp_target_workers workers,
                      rp_error *error, rp_outcomes *outcomes);
/* The same for the targets asked for, as all the outcomes of a command. */
rp_outcomes rp_engine_refuse_named(rp_engine *engine, const rp_case *it, rp_error *error);

#endif
