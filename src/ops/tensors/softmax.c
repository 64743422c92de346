/* Softmax. */
#include "ops/tensors/bounds.h"
#include "ops/tensors/kernels.h"

typedef struct {
    size_t axis;
    rp_slabs slabs;
} softmax_plan;

static rp_error *check(rp_op_call *call)
{
    softmax_plan *plan = call->plan = RP_NEW(call->arena, softmax_plan, 1);
    const rp_operand *x = call->in.items;
    RP_TRY(rp_operand_expect_type(x, RP_REAL_TYPES));
    RP_TRY(rp_axis_resolve(x, rp_op_integer(call, "axis", -1), &plan->axis));
    if (x->count) plan->slabs = rp_shape_slabs(x->view.shape, plan->axis);
    return rp_operand_expect(call->out.items, x->view.type, x->view.shape);
}

static rp_error *run(rp_op_call *call)
{
    const softmax_plan *plan = call->plan;
    const rp_operand *y = call->out.items;
    rp_axes axes = 1ULL << plan->axis;
    rp_operand maxima, sums;
    RP_TRY(rp_tensor_workspace(call, plan->slabs.outer * plan->slabs.inner, &maxima));
    RP_TRY(rp_tensor_workspace(call, maxima.count, &sums));
    RP_TRY(rp_tensor_fold(call, (rp_fold){RP_FOLD_MAX, axes, NULL, false}, &maxima));
    RP_TRY(rp_tensor_fold(call, (rp_fold){RP_FOLD_EXPONENTIALS, axes, &maxima, false}, &sums));
    return RP_TENSOR_LAUNCH(call, "softmax", y->count, RP_ELEMENTS(call->in.items),
                            RP_ARGUMENT(plan->slabs), RP_ELEMENTS(&maxima), RP_ELEMENTS(&sums),
                            RP_ELEMENTS(y), RP_ARGUMENT(y->count));
}

/* An exponential, and the least and most that a device may have for it. */
typedef struct {
    long double exact, least, most;
} weight;

/* `ceiling` is the most that a device may find as the row's maximum. */
static weight weigh(const rp_operand *x, uint64_t at, long double maximum, long double ceiling)
{
    long double exponent = rp_oracle_load(x, at) - maximum, error = rp_oracle_error(x, at);
    /* A relative error of exp is an absolute one of its argument, as is the subtraction's. */
    long double slack = error + rp_roundings(x, RP_FUNCTION_ROUNDINGS);
    if (isfinite(exponent)) slack += rp_roundings(x, 1) * (ceiling - maximum - exponent + error);
    return (weight){expl(exponent), expl(exponent - slack), expl(exponent + slack)};
}

static void visit(const rp_op_call *call, uint64_t row)
{
    const rp_operand *x = call->in.items;
    rp_slabs slabs = ((const softmax_plan *)call->plan)->slabs;
    uint64_t start = row / slabs.inner * slabs.length * slabs.inner + row % slabs.inner;
    uint64_t end = start + slabs.length * slabs.inner;
    long double maximum = -INFINITY, ceiling = -INFINITY;
    for (uint64_t at = start; at < end; at += slabs.inner) {
        long double value = rp_oracle_load(x, at);
        maximum = fmaxl(maximum, value);
        ceiling = fmaxl(ceiling, value + rp_oracle_error(x, at));
    }
    rp_sum exact = {0}, least = {0}, most = {0};
    for (uint64_t at = start; at < end; at += slabs.inner) {
        weight term = weigh(x, at, maximum, ceiling);
        rp_sum_add(&exact, term.exact, 0);
        rp_sum_add(&least, term.least, 0);
        rp_sum_add(&most, term.most, 0);
    }
    double rounding = rp_roundings(x, rp_sum_depth(slabs.length) + 1);
    for (uint64_t at = start; at < end; at += slabs.inner) {
        weight term = weigh(x, at, maximum, ceiling);
        long double value = term.exact / rp_sum_value(&exact);
        long double high = fminl(term.most / rp_sum_value(&least), 1);
        long double low = fmaxl(term.least / rp_sum_value(&most), 0);
        long double error = fmaxl(high - value, value - low) + rounding * high;
        rp_tensor_store(call->out.items, at, value,
                        (double)error + RP_FUNCTION_ULP * rp_underflow(x));
    }
}

static rp_error *oracle(rp_op_call *call)
{
    rp_slabs slabs = ((const softmax_plan *)call->plan)->slabs;
    RP_TRY(rp_oracle_bound_each(call->out.items));
    return rp_oracle_each(call, slabs.outer * slabs.inner, 8 * slabs.length, visit);
}

const rp_op rp_op_softmax = {
    RP_TENSOR_OPERATOR("Softmax", 1, 1, 1),
    .attributes = (const rp_op_attribute[]){{"axis", RP_ATTRIBUTE_INTEGER, false}, {0}},
};
