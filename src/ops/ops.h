/* The operator steps of a program, as exec/ runs them. */
#ifndef RP_OPS_OPS_H
#define RP_OPS_OPS_H

#include "ops/op.h"

/* What the loader of program files needs to know of operators. */
extern const rp_operator_rules rp_ops_rules;

/* Checks every operator step of a sound program; RP_INVALID names the step. */
rp_error *rp_ops_new(rp_arena *arena, const rp_program *program, rp_store *store, rp_target *target,
                     rp_ops **out_ops);
/* NULL if the step is of another kind. */
const rp_op_call *rp_ops_call(const rp_ops *ops, uint64_t step);
/* For each operator step, before the first run. The golden is this device's, or NULL. The
 * operator may set `last_sign_of_life` by rp_now, from now on. */
rp_error *rp_ops_prepare(rp_ops *ops, uint64_t step, const rp_golden *golden,
                         _Atomic double *last_sign_of_life);
/* Those that were loaded. `ops` may be NULL. */
rp_stack rp_ops_libraries(const rp_ops *ops);
rp_strings rp_ops_warnings(const rp_ops *ops);
/* If the output is the whole of what an operator has just written in bricks; else NULL. */
const rp_op_split *rp_ops_split(const rp_ops *ops, const rp_output *output);

/* Where a run has its buffers. */
typedef struct {
    const rp_allocation *allocations; /* of each buffer */
    bool second_poison;
} rp_ops_memory;

/* Starts a run, which lasts until the arena is freed. There is one at a time. */
void rp_ops_begin(rp_arena *arena, rp_ops *ops, rp_ops_memory memory);
rp_error *rp_ops_apply(rp_ops *ops, uint64_t step, double *out_seconds);
/* Around each step of another kind, for `ref` to follow what becomes of the bounds. */
rp_error *rp_ops_before_step(rp_ops *ops, uint64_t step);
rp_error *rp_ops_after_step(rp_ops *ops, uint64_t step);

/* On `ref`, the bound on an output that is the whole of an operator's result now; else the default
 * rule. For RP_RULE_EACH, `out_errors` has one for each element, until the next step. */
rp_rule rp_ops_bound(const rp_ops *ops, const rp_output *output, const double **out_errors);

#endif
