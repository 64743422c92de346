/* The verdict on one output, over the runs of a case on a target. */
#ifndef RP_JUDGE_JUDGE_H
#define RP_JUDGE_JUDGE_H

#include "exec/poison.h"
#include "ops/math/sweep.h"
#include "ops/ops.h"
#include "result/result.h"

typedef struct rp_judge rp_judge;
struct rp_judge {
    rp_arena *arena;
    rp_store *store;
    rp_writer *writer; /* keeps the first run's bytes, which `store` then has; or NULL */
    bool recheck;      /* apply the rule even to bits that equal the golden's */
    bool is_ref;
    bool doubts_nan; /* an output that is all NaN shows nothing, unless that was expected */
    /* Gives the writer for runs that are left to review; NULL if there will be none. */
    rp_error *(*open_writer)(void *context, rp_writer **out_writer);
    void *context;
};

typedef struct rp_output_check rp_output_check;
struct rp_output_check {
    rp_output output;
    const rp_values *truth, *golden; /* either may be NULL */
    const char *why_no_truth, *why_no_noise;
    rp_bound *bound;                 /* or NULL */
    const rp_output_check *expected; /* while the truth is made, of the buffer that it expects */
    const rp_sweep *sweep;           /* if it is a sweep's table */
    bool makes_truth;                /* this is `ref`, recording */
    bool poisoned;                   /* its buffer starts so */
    bool captured;                   /* its truth, if any, is only what an application once got */
    bool of_oracle;         /* only operators make it, so their oracle says what to expect */
    bool chained;           /* some operator of the program reads what a step wrote */
    bool follows_variation; /* a step before it is known to vary */

    bool seen, all_nan;
    bool inferred;       /* the output's type was */
    bool condemned;      /* a probe found a fault, which no review can excuse */
    bool far;            /* some run was plainly unlike what is expected, whatever its rule says */
    bool moved;          /* some probe changed its bits */
    bool racy;           /* on `ref`, so did running again */
    bool read_unwritten; /* so did other contents of shared memory */
    rp_verdict verdict;
    rp_tally tally;
    rp_values first;
    const char *reason;
    json_t *survey;     /* of a tally that fails */
    rp_sweep_row swept; /* all of a sweep's rows, merged */
    const char *drift;  /* "nearer" to the reference than the golden is, "further", or NULL */
    rp_suspects suspects;
    rp_criterion criterion; /* the last that was used, against these: */
    const rp_values *criterion_values;

    rp_runs kept;           /* for review; the verdict is provisional while there are any */
    rp_variation *measured; /* in today's runs, or NULL */
    const char *doubt;      /* why it cannot be the truth, or NULL */
    rp_runs reordered;      /* the runs in other orders that raised the doubt */
};

/* What tolerances apply against: the truth, else the golden, else NULL. */
const rp_values *rp_output_check_expected(const rp_output_check *check);
/* Whether that is an answer worked out apart from any device. */
bool rp_output_check_has_reference(const rp_output_check *check);
/* Neither the user nor an operator has given it one. */
bool rp_output_check_has_default_rule(const rp_output_check *check);

/* Unless it has a verdict as bad already. */
void rp_output_check_raise(rp_output_check *check, rp_verdict verdict, const char *reason);
void rp_output_check_condemn(rp_output_check *check, const char *reason);

/* On `ref`, before the first run is judged: takes the bound of the operator that wrote it. */
rp_error *rp_judge_take_bound(const rp_judge *judge, rp_output_check *check, const rp_ops *ops);

/* For each plain run. */
rp_error *rp_judge_run(const rp_judge *judge, rp_output_check *check, const rp_contents *actual);
/* In place of a run: values that are in the store. */
rp_error *rp_judge_stored(const rp_judge *judge, rp_output_check *check, const rp_values *values);
/* Gives why the bits break the rule, or NULL. The check keeps the tally, and gets no verdict. */
rp_error *rp_judge_compare(const rp_judge *judge, rp_output_check *check, const rp_values *expected,
                           const rp_contents *actual, const rp_blob *blob,
                           const char **out_failure);

json_t *rp_difference_json(rp_type type, const rp_difference *difference);
/* An entry of a result's outputs. */
json_t *rp_output_check_json(const rp_output_check *check);

#endif
