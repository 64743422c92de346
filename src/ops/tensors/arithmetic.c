/* Add, Sub, Mul and Div, with broadcasting. */
#include "ops/tensors/bounds.h"
#include "ops/tensors/kernels.h"

static int formula_of(const rp_op_call *call)
{
    return *(const int *)call->op->variant;
}

static rp_error *check(rp_op_call *call)
{
    const rp_operand *a = call->in.items, *b = a + 1;
    RP_TRY(rp_operand_expect_type(a, RP_SUM_TYPES " i8 u8 i16 u16"));
    RP_TRY(rp_operand_expect(b, a->view.type, b->view.shape));
    rp_shape shape;
    RP_TRY(rp_shape_broadcast(call->arena, a, b, &shape));
    return rp_operand_expect(call->out.items, a->view.type, shape);
}

static rp_error *run(rp_op_call *call)
{
    const rp_operand *a = call->in.items, *b = a + 1, *y = call->out.items;
    int formula = formula_of(call);
    rp_tensor_layout in_a = rp_layout_broadcast(a->view.shape, y->view.shape);
    rp_tensor_layout in_b = rp_layout_broadcast(b->view.shape, y->view.shape);
    return RP_TENSOR_LAUNCH(call, "arithmetic", y->count, RP_ARGUMENT(formula), RP_ELEMENTS(a),
                            RP_ARGUMENT(in_a), RP_ELEMENTS(b), RP_ARGUMENT(in_b), RP_ELEMENTS(y),
                            RP_ARGUMENT(y->count));
}

static uint64_t on_integers(int formula, rp_type type, uint64_t a, uint64_t b)
{
    switch (formula) {
    case RP_ADD: return a + b;
    case RP_SUBTRACT: return a - b;
    case RP_MULTIPLY: return a * b;
    default: return rp_integer_divide(type, a, b);
    }
}

/* A double has over twice the digits of each narrower type, so rounding it again is harmless.
 * A long double would not do that for f64. */
static double on_reals(int formula, double a, double b)
{
    switch (formula) {
    case RP_ADD: return a + b;
    case RP_SUBTRACT: return a - b;
    case RP_MULTIPLY: return a * b;
    default: return a / b;
    }
}

static double carried(int formula, double a, double a_error, double b, double b_error)
{
    if (formula == RP_MULTIPLY) return (double)rp_product_error(a, a_error, b, b_error);
    if (formula != RP_DIVIDE) return a_error + b_error;
    if (b_error > 0 && b_error >= fabs(b)) return INFINITY;
    if (!isfinite(a / b)) return isinf(a_error) ? a_error : 0;
    return (a_error + fabs(a / b) * b_error) / (fabs(b) - b_error);
}

static void visit(const rp_op_call *call, uint64_t index)
{
    const rp_operand *a = call->in.items, *b = a + 1, *y = call->out.items;
    uint64_t i = rp_index_broadcast(a->view.shape, y->view.shape, index);
    uint64_t j = rp_index_broadcast(b->view.shape, y->view.shape, index);
    int formula = formula_of(call);
    if (!rp_type_is_float(y->view.type)) {
        rp_integer_store(
            y, index,
            on_integers(formula, y->view.type, rp_integer_load(a, i), rp_integer_load(b, j)));
        return;
    }
    double left = rp_oracle_load(a, i), right = rp_oracle_load(b, j);
    double error = carried(formula, left, rp_oracle_error(a, i), right, rp_oracle_error(b, j));
    rp_tensor_store(y, index, on_reals(formula, left, right), error);
}

static rp_error *oracle(rp_op_call *call)
{
    RP_TRY(rp_bound_as_inputs(call));
    return rp_oracle_each(call, call->out.items->count, 1, visit);
}

#define ARITHMETIC(title, formula)                                                                 \
    RP_TENSOR_OPERATOR(title, 2, 2, 1), .in_place = true, .variant = ((const int[]){formula})

const rp_op rp_op_add = {ARITHMETIC("Add", RP_ADD)};
const rp_op rp_op_sub = {ARITHMETIC("Sub", RP_SUBTRACT)};
const rp_op rp_op_mul = {ARITHMETIC("Mul", RP_MULTIPLY)};
const rp_op rp_op_div = {ARITHMETIC("Div", RP_DIVIDE)};
