/* Relu and Sigmoid. */
#include "ops/tensors/bounds.h"
#include "ops/tensors/kernels.h"

typedef struct {
    int formula;
    const char *types;
} activation;

static rp_error *check(rp_op_call *call)
{
    const activation *self = call->op->variant;
    const rp_operand *x = call->in.items;
    RP_TRY(rp_operand_expect_type(x, self->types));
    return rp_operand_expect(call->out.items, x->view.type, x->view.shape);
}

static rp_error *run(rp_op_call *call)
{
    const activation *self = call->op->variant;
    const rp_operand *y = call->out.items;
    return RP_TENSOR_LAUNCH(call, "activation", y->count, RP_ARGUMENT(self->formula),
                            RP_ELEMENTS(call->in.items), RP_ELEMENTS(y), RP_ARGUMENT(y->count));
}

static void apply_relu(const rp_op_call *call, uint64_t index)
{
    const rp_operand *x = call->in.items, *y = call->out.items;
    double value = rp_oracle_load(x, index), error = rp_oracle_error(x, index);
    if (value <= 0) {
        rp_integer_store(y, index, 0); /* the bits of +0 too */
        if (y->error) y->error[index] = isinf(error) ? error : fmax(value + error, 0);
    } else {
        rp_tensor_move(x, index, y, index);
    }
}

static long double logistic(long double x)
{
    return 1 / (1 + expl(-x));
}

static void apply_sigmoid(const rp_op_call *call, uint64_t index)
{
    const rp_operand *x = call->in.items;
    long double argument = rp_oracle_load(x, index), reach = rp_oracle_error(x, index);
    long double value = logistic(argument), carried = 0;
    /* The slope is steepest towards 0. */
    if (reach > 0)
        carried = fminl(logistic(reach - fabsl(argument)) - logistic(-fabsl(argument)), 1);
    long double rounding = rp_roundings(x, RP_FUNCTION_ROUNDINGS + 2) * (value + carried);
    rp_tensor_store(call->out.items, index, value,
                    (double)(carried + rounding) + RP_FUNCTION_ULP * rp_underflow(x));
}

static rp_error *oracle(rp_op_call *call)
{
    rp_operand *y = call->out.items;
    bool exact = ((const activation *)call->op->variant)->formula == RP_RELU;
    RP_TRY(exact ? rp_bound_as_inputs(call) : rp_oracle_bound_each(y));
    return rp_oracle_each(call, y->count, 1, exact ? apply_relu : apply_sigmoid);
}

const rp_op rp_op_relu = {
    RP_TENSOR_OPERATOR("Relu", 1, 1, 1),
    .in_place = true,
    .variant = &(const activation){RP_RELU, RP_REAL_TYPES " i8 i16 i32 i64"},
};

const rp_op rp_op_sigmoid = {
    RP_TENSOR_OPERATOR("Sigmoid", 1, 1, 1),
    .in_place = true,
    .variant = &(const activation){RP_SIGMOID, RP_REAL_TYPES},
};
