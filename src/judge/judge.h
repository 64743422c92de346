/* The verdict on one output, over the runs of a case on a target. */
#ifndef RP_JUDGE_JUDGE_H
#define RP_JUDGE_JUDGE_H

#include "judge/output_check.h"
#include "ops/ops.h"

typedef struct {
    rp_arena *arena;
    rp_store *store;
    rp_writer *writer; /* keeps the first run's bytes, which `store` then has; or NULL */
    bool recheck;      /* apply the rule even to bits that equal the golden's */
    bool is_ref;
    bool doubts_nan; /* an output that is all NaN shows nothing, unless that was expected */
    /* Gives the writer for runs that are left to review; NULL if there will be none. */
    rp_error *(*open_writer)(void *context, rp_writer **out_writer);
    void *context;
} rp_judge;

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

#endif
