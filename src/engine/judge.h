/* The verdict on one output, over the runs of a case on a target. */
#ifndef RP_ENGINE_JUDGE_H
#define RP_ENGINE_JUDGE_H

#include "engine/poison.h"
#include "engine/result.h"
#include "ops/math_sweep.h"
#include "ops/ops.h"

typedef struct {
    rp_arena *arena;
    rp_store *store;
    rp_writer *writer; /* keeps the first run's bytes, which `store` then has; or NULL */
    bool recheck;      /* apply the rule even to bits that equal the golden's */
} rp_judge;

typedef struct rp_watch rp_watch;
struct rp_watch {
    rp_output output;
    const rp_values *truth, *golden; /* either may be NULL */
    const char *why_no_truth;
    rp_bound *bound;          /* an operator's, or NULL */
    const rp_watch *expected; /* while the truth is made, of the buffer that it expects */
    const rp_sweep *sweep;    /* if it is a sweep's table */
    bool makes_truth;         /* this is `ref`, recording */
    bool poisoned;            /* its buffer starts so */

    bool seen;
    rp_verdict verdict;
    rp_values first;
    rp_tally tally;
    const char *reason;
    json_t *survey;     /* of a tally that fails */
    rp_sweep_row swept; /* all of a sweep's rows, merged */
    const char *drift;  /* "nearer" to the reference than the golden is, "further", or NULL */
    rp_suspects suspects;
    bool moved;        /* some probe changed its bits */
    const char *doubt; /* why it cannot be the truth, or NULL */
};

/* On `ref`, before the first run is judged: takes the bound of the operator that wrote it. */
rp_error *rp_judge_take_bound(const rp_judge *judge, rp_watch *watch, const rp_ops *ops);

/* For each plain run. */
rp_error *rp_judge_run(const rp_judge *judge, rp_watch *watch, const rp_contents *actual);
/* In place of runs: values that are in the store. */
rp_error *rp_judge_stored(const rp_judge *judge, rp_watch *watch, const rp_values *values);
/* For a later run with one RP_PROBE flag; with several, it only notes whether the bits moved. */
rp_error *rp_judge_probe(const rp_judge *judge, rp_watch *watch, const rp_contents *actual,
                         unsigned probe);

/* Whether it has no truth because, on `ref`, it was computed from memory that nobody wrote. */
bool rp_watch_read_poison(const rp_watch *watch);

json_t *rp_difference_json(rp_type type, const rp_difference *difference);
/* An entry of a result's outputs. */
json_t *rp_watch_json(const rp_watch *watch);

#endif
