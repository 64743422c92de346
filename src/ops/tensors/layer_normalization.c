/* LayerNormalization. */
#include "ops/tensors/bounds.h"
#include "ops/tensors/kernels.h"

#include <float.h>

typedef struct {
    rp_axes axes;
    uint64_t rows, length;
    float epsilon;
} normalization_plan;

static rp_error *check_attributes(const rp_op_call *call, normalization_plan *plan)
{
    const rp_operand *x = call->in.items;
    int64_t given = rp_op_integer(call, "axis", -1);
    size_t first = x->view.shape.count;
    if (given != (int64_t)first) RP_TRY(rp_axis_resolve(x, given, &first));
    plan->axes = rp_axes_between(first, x->view.shape.count);
    double epsilon = rp_op_real(call, "epsilon", 1e-5);
    if (!(epsilon >= 0 && epsilon <= FLT_MAX))
        return rp_fail(RP_INVALID, "epsilon must be finite, and not negative");
    plan->epsilon = (float)epsilon;
    if (rp_op_integer(call, "stash_type", 1) == 1) return NULL;
    return rp_fail(RP_INVALID, "the only stash_type that is supported is 1, which is f32");
}

static rp_error *check(rp_op_call *call)
{
    normalization_plan *plan = call->plan = RP_NEW(call->arena, normalization_plan, 1);
    const rp_operand *x = call->in.items;
    RP_TRY(rp_operand_expect_type(x, RP_REAL_TYPES));
    RP_TRY(check_attributes(call, plan));
    RP_EACH (input, call->in) {
        rp_shape both;
        RP_TRY(rp_operand_expect(input, x->view.type, input->view.shape));
        RP_TRY(rp_shape_broadcast(call->arena, x, input, &both));
        if (!rp_shape_equal(both, x->view.shape))
            return rp_fail(RP_INVALID, "%s must broadcast to the shape of %s", input->name,
                           x->name);
    }
    for (size_t i = 1; i < call->out.count; i++)
        RP_TRY(rp_operand_expect(&call->out.items[i], RP_F32,
                                 rp_shape_reduce(call->arena, x->view.shape, plan->axes, true)));
    plan->length = rp_shape_count(x->view.shape, plan->axes);
    if (x->count || call->out.count > 1) plan->rows = rp_shape_count(x->view.shape, ~plan->axes);
    return rp_operand_expect(call->out.items, x->view.type, x->view.shape);
}

static rp_error *run(rp_op_call *call)
{
    const normalization_plan *plan = call->plan;
    const rp_operand *x = call->in.items, *scale = x + 1, *bias = rp_optional(call->in, 2);
    rp_operand means, spreads;
    RP_TRY(rp_tensor_workspace(call, plan->rows, &means));
    RP_TRY(rp_tensor_workspace(call, plan->rows, &spreads));
    RP_TRY(rp_tensor_fold(call, (rp_fold){RP_FOLD_SUM, plan->axes, NULL, true}, &means));
    RP_TRY(rp_tensor_fold(call, (rp_fold){RP_FOLD_SQUARES, plan->axes, &means, true}, &spreads));
    RP_TRY(RP_TENSOR_LAUNCH(call, "invert_deviations", plan->rows, RP_ELEMENTS(&means),
                            RP_ELEMENTS(&spreads), RP_ARGUMENT(plan->epsilon),
                            RP_ELEMENTS(rp_optional(call->out, 1)),
                            RP_ELEMENTS(rp_optional(call->out, 2)), RP_ARGUMENT(plan->rows)));
    rp_tensor_layout in_scale = rp_layout_broadcast(scale->view.shape, x->view.shape);
    rp_tensor_layout in_bias =
        bias ? rp_layout_broadcast(bias->view.shape, x->view.shape) : (rp_tensor_layout){0};
    return RP_TENSOR_LAUNCH(call, "normalize", x->count, RP_ELEMENTS(x), RP_ARGUMENT(plan->length),
                            RP_ELEMENTS(&means), RP_ELEMENTS(&spreads), RP_ELEMENTS(scale),
                            RP_ARGUMENT(in_scale), RP_ELEMENTS(bias), RP_ARGUMENT(in_bias),
                            RP_ELEMENTS(call->out.items), RP_ARGUMENT(x->count));
}

typedef struct {
    long double mean, mean_error, inverse, inverse_error;
} statistics;

static statistics measure(const rp_operand *x, const normalization_plan *plan, uint64_t start)
{
    uint64_t end = start + plan->length, depth = rp_sum_depth(plan->length);
    long double count = plan->length, noise = 0;
    rp_sum sum = {0}, squares = {0};
    for (uint64_t at = start; at < end; at++) {
        long double error = rp_oracle_error(x, at);
        rp_sum_add(&sum, rp_oracle_load(x, at), error);
        noise += error * error;
    }
    statistics row = {.mean = rp_sum_value(&sum) / count};
    row.mean_error = rp_sum_error(&sum, x, depth + 2) / count + rp_underflow(x);
    for (uint64_t at = start; at < end; at++) {
        long double distance = rp_oracle_load(x, at) - row.mean;
        rp_sum_add(&squares, distance * distance, 0);
    }
    long double deviation = sqrtl(rp_sum_value(&squares) / count + plan->epsilon);
    row.inverse = 1 / deviation;

    /* The deviation is a norm, so the inputs' errors move it by their own norm at most. An error
     * of the mean is orthogonal to the distances, and only raises it. */
    noise = sqrtl(noise / count);
    long double floor = sqrtl(2 * rp_underflow(x));
    long double high = hypotl(deviation + noise, hypotl(row.mean_error, floor));
    long double low = fmaxl(deviation - noise, sqrtl(plan->epsilon));
    low = sqrtl(fmaxl(low * low - floor * floor, 0));
    double rounding = rp_roundings(x, (depth + 7) / 2 + RP_FUNCTION_ROUNDINGS + 1);
    row.inverse_error =
        fmaxl((1 + rounding) / low - row.inverse, row.inverse - (1 - rounding) / high);
    if (rp_may_overflow(x, high * high * count * (1 + 2 * rounding))) row.inverse_error = INFINITY;
    return row;
}

/* ONNX lets a device round each stage's result to the tensor's type. */
static long double with_rounding(const rp_operand *x, long double value, long double error)
{
    return error + (long double)rp_type_spacing(x->view.type, (double)(fabsl(value) + error)) / 2;
}

static void normalize(const rp_op_call *call, const statistics *row, uint64_t at)
{
    const rp_operand *x = call->in.items, *scale = x + 1, *bias = rp_optional(call->in, 2);
    long double value = rp_oracle_load(x, at) - row->mean;
    long double error = rp_oracle_error(x, at) + row->mean_error;
    error += rp_roundings(x, 1) * (fabsl(value) + error);
    error = rp_product_error(value, error, row->inverse, row->inverse_error);
    value *= row->inverse;

    uint64_t i = rp_index_broadcast(scale->view.shape, x->view.shape, at);
    error = rp_product_error(value, with_rounding(x, value, error), rp_oracle_load(scale, i),
                             rp_oracle_error(scale, i));
    value *= rp_oracle_load(scale, i);
    if (bias) {
        i = rp_index_broadcast(bias->view.shape, x->view.shape, at);
        error = with_rounding(x, value, error) + rp_oracle_error(bias, i);
        value += rp_oracle_load(bias, i);
    }
    rp_tensor_store(call->out.items, at, value, (double)error);
}

static void visit(const rp_op_call *call, uint64_t index)
{
    const normalization_plan *plan = call->plan;
    const rp_operand *mean = rp_optional(call->out, 1), *inverse = rp_optional(call->out, 2);
    statistics row = measure(call->in.items, plan, index * plan->length);
    if (mean) rp_tensor_store(mean, index, row.mean, (double)row.mean_error);
    if (inverse) rp_tensor_store(inverse, index, row.inverse, (double)row.inverse_error);
    for (uint64_t k = 0; k < plan->length; k++)
        normalize(call, &row, index * plan->length + k);
}

static rp_error *oracle(rp_op_call *call)
{
    const normalization_plan *plan = call->plan;
    RP_EACH (output, call->out)
        RP_TRY(rp_oracle_bound_each(output));
    return rp_oracle_each(call, plan->rows, 4 * plan->length, visit);
}

const rp_op rp_op_layer_normalization = {
    RP_TENSOR_OPERATOR("LayerNormalization", 2, 3, 3),
    .attributes = (const rp_op_attribute[]){{"axis", RP_ATTRIBUTE_INTEGER, false},
                                            {"epsilon", RP_ATTRIBUTE_REAL, false},
                                            {"stash_type", RP_ATTRIBUTE_INTEGER, false},
                                            {0}},
};
