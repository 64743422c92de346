/* What an operator is, and what it may ask for. To add one, define an rp_op in a file of its own
 * and list it in ops/table.c; ops/math/math.c is a short example.
 *
 *   check     wherever the step is read: the command, and each worker
 *   prepare   once a case, in the worker; on the host, before the fork that confines the case
 *   run       on cpu, hip and cuda, for each repeat
 *   oracle    on ref, for each repeat
 *
 * RP_INVALID is for a step that makes no sense, and belongs in `check`. RP_DECLINED, from any of
 * the others, makes the case `skipped` on that target: say what it is that cannot be done. */
#ifndef RP_OPS_OP_H
#define RP_OPS_OP_H

#include "program/load.h"
#include "target/target.h"

typedef struct {
    const char *name;
    rp_view view;   /* a whole buffer */
    uint64_t count; /* of its elements, which may be 0 */

    uint64_t address; /* in `run` and `oracle` */
    void *data;       /* the same, on cpu and ref */

    /* In `oracle`; see ops/oracle.h. */
    double *error;
    rp_rule rule;
} rp_operand;
typedef RP_LIST(rp_operand) rp_operands;

/* The part of an operand that one of several devices or ranks holds. */
typedef struct {
    const uint64_t *lower, *extents;
    uint64_t rank, device; /* the device may be RP_NONE */
    const char *host;      /* of the rank, or NULL */
} rp_op_brick;

typedef struct {
    rp_shape shape; /* of the whole output, in the operator's own elements */
    RP_LIST(rp_op_brick) bricks, input_bricks;
    /* The input brick in which an error would explain how two outputs differ, or RP_NONE. May be
     * NULL. */
    uint64_t (*find_source)(const void *context, const void *expected, const void *actual);
    const void *context;
} rp_op_split;

typedef struct rp_op rp_op;
typedef struct rp_ops rp_ops;
typedef struct rp_op_module rp_op_module;

/* One operator step. The same object goes from `check` to `prepare` to each run. */
typedef struct {
    const rp_op *op;
    rp_attributes attributes;
    rp_operands in, out;
    rp_store *store; /* has the files among the attributes */
    rp_arena *arena; /* lives as long as the call */
    void *plan;      /* the operator's own: what `check` and `prepare` work out */
    /* For `--repeat` to report by: "csr_alg2", "sin f32". `check` sets it, or leaves NULL. */
    const char *algorithm;

    rp_target *target;    /* NULL in `check` */
    rp_op_module *module; /* what `prepare` compiled, or NULL */
    rp_op_split split;    /* of the first output; `prepare` gives it bricks, or leaves none */
    rp_arena *scratch;    /* in `run` and `oracle`; freed when the step ends */
    double seconds;       /* on the device; rp_op_launch and rp_op_time add to it */
    rp_ops *owner;
} rp_op_call;

typedef struct {
    const char *name;
    rp_attribute_kind kind;
    bool required;
} rp_op_attribute;

struct rp_op {
    const char *name;
    unsigned least_inputs, most_inputs, least_outputs, most_outputs;
    const rp_op_attribute *attributes; /* ends with an entry that has no name; NULL for none */
    bool in_place;                     /* an output may be one of the inputs */
    const void *variant;               /* for operators that share their functions */

    /* The shape rule: types, shapes and the attributes' values, none of which can be trusted.
     * The counts of operands, and the attributes' names and kinds, are checked already. */
    rp_error *(*check)(rp_op_call *call);
    /* Compiles kernels and loads libraries; see ops/device.h. Either may be NULL. */
    rp_error *(*prepare)(rp_op_call *call);
    rp_error *(*prepare_oracle)(rp_op_call *call);
    /* Each writes its outputs and leaves its other operands as they were. */
    rp_error *(*run)(rp_op_call *call);
    rp_error *(*oracle)(rp_op_call *call);
};
extern const rp_op *const rp_op_table[]; /* ends with NULL */

/* The fields that most operators set alike, given the range of its inputs and its most outputs. */
#define RP_OPERATOR(title, least, most, outputs)                                                   \
    .name = (title), .least_inputs = (least), .most_inputs = (most), .least_outputs = 1,           \
    .most_outputs = (outputs), .check = check, .run = run, .oracle = oracle

/* Attributes. One that is absent gives NULL, or the fallback. */
const rp_attribute *rp_op_find_attribute(const rp_op_call *call, const char *name);
const char *rp_op_text(const rp_op_call *call, const char *name, const char *fallback);
int64_t rp_op_integer(const rp_op_call *call, const char *name, int64_t fallback);
double rp_op_real(const rp_op_call *call, const char *name, double fallback);
/* An attribute that is 0 or 1. */
rp_error *rp_op_flag(const rp_op_call *call, const char *name, bool fallback, bool *out_flag);
/* The index of a text among `choices`, which has a space between each two; 0 if it is absent. */
rp_error *rp_op_choice(const rp_op_call *call, const char *name, const char *choices,
                       size_t *out_index);

/* In a long `prepare`, `run` or `oracle`, from any thread: starts the --timeout again. */
void rp_op_still_working(const rp_op_call *call);

/* In `prepare`: has the result say this, once. */
void rp_op_warn(rp_op_call *call, const char *text);

/* For shape rules: RP_INVALID, naming the operand, unless it is so. `types` is "f16 f32", say. */
rp_error *rp_operand_expect_type(const rp_operand *operand, const char *types);
rp_error *rp_operand_expect(const rp_operand *operand, rp_type type, rp_shape shape);

#endif
