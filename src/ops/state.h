/* What the files of the framework share. */
#ifndef RP_OPS_STATE_H
#define RP_OPS_STATE_H

#include "ops/device.h"
#include "ops/ops.h"

/* How far a right device's copy of a buffer may be from that on `ref`. */
typedef struct {
    enum { RP_SAME_EVERYWHERE, RP_FROM_KERNEL, RP_FROM_OPERATOR } source;
    rp_rule rule;         /* an operator's */
    double *errors;       /* mapped; given with RP_RULE_EACH, and else made when first needed */
    uint64_t error_count; /* of those */
    uint64_t hash;        /* before the launch that is running */
} rp_buffer_bound;

struct rp_op_module {
    const char *key;
    rp_module module;
    rp_unit unit;
    rp_binary binary;
    rp_loaded *loaded;  /* in this run, or NULL */
    rp_kernel *kernels; /* of `loaded` */
};

struct rp_ops {
    rp_arena *arena;
    const rp_program *program;
    rp_target *target;
    const rp_golden *golden;
    rp_op_call **calls; /* of each step; NULL if the program has no operator */
    RP_LIST(rp_op_module *) modules;
    rp_stack libraries;
    rp_strings warnings;
    _Atomic double *last_sign_of_life; /* by rp_now; may be NULL */
    struct rp_fft_ranks *fft_ranks; /* one launch serves all the steps; NULL until it is needed */

    rp_arena *run_arena;
    rp_ops_memory memory;
    rp_buffer_bound *bounds; /* of each buffer, on `ref`; else NULL */
};

/* RP_INVALID if the operator has no such attribute. */
rp_error *rp_op_attribute_kind(const rp_op *op, const char *name, rp_attribute_kind *out_kind);
/* Has the operator check the step. */
rp_error *rp_op_call_new(rp_arena *arena, const rp_op *op, const rp_program *program,
                         rp_store *store, const rp_operator *step, rp_op_call **out_call);

void rp_error_bounds_begin(rp_ops *ops);
/* Runs the oracle, with the bounds of its inputs, and keeps those of its outputs. */
rp_error *rp_error_bounds_run_oracle(rp_op_call *call);

#endif
