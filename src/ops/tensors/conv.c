/* Conv, in one to three dimensions. */
#include "ops/tensors/bounds.h"
#include "ops/tensors/kernels.h"

#include <inttypes.h>

enum { NOT_SET, SAME_UPPER, SAME_LOWER, VALID };

/* So that no position along an axis overflows. */
#define LONGEST_AXIS (1LL << 60)

static rp_error *read_list(const rp_op_call *call, const char *name, size_t count, int64_t least,
                           int64_t *out_values)
{
    const rp_attribute *given = rp_op_find_attribute(call, name);
    if (given && given->integers.count != count)
        return rp_fail(RP_INVALID, "%s must have %zu value%s, not %zu", name, count,
                       count == 1 ? "" : "s", given->integers.count);
    for (size_t i = 0; i < count; i++) {
        out_values[i] = given ? given->integers.items[i] : least;
        if (out_values[i] < least || out_values[i] > INT32_MAX)
            return rp_fail(RP_INVALID, "each of %s must be from %" PRId64 " to %d", name, least,
                           INT32_MAX);
    }
    return NULL;
}

/* Sets the output's length, and the padding if it is automatic. */
static rp_error *fit_axis(rp_conv_axis *axis, size_t padding, int64_t end_pad)
{
    if (axis->taps - 1 > LONGEST_AXIS / axis->dilation)
        return rp_fail(RP_INVALID, "the dilated filter is too long");
    long long span = (axis->taps - 1) * axis->dilation + 1;
    if (padding == SAME_UPPER || padding == SAME_LOWER) {
        axis->output = (axis->input + axis->stride - 1) / axis->stride;
        long long total = RP_MAX((axis->output - 1) * axis->stride + span - axis->input, 0);
        axis->pad = (total + (padding == SAME_LOWER)) / 2;
        return NULL;
    }
    long long padded = axis->pad + axis->input + end_pad;
    if (span > padded)
        return rp_fail(RP_INVALID, "the filter spans %lld, but the padded input only %lld", span,
                       padded);
    axis->output = (padded - span) / axis->stride + 1;
    return NULL;
}

static rp_error *check_axes(rp_op_call *call, size_t rank, rp_shape *shape)
{
    rp_convolution *plan = call->plan;
    const rp_operand *x = call->in.items, *weights = x + 1;
    int64_t strides[RP_CONV_RANK], dilations[RP_CONV_RANK], taps[RP_CONV_RANK];
    int64_t pads[2 * RP_CONV_RANK];
    size_t padding;
    RP_TRY(read_list(call, "strides", rank, 1, strides));
    RP_TRY(read_list(call, "dilations", rank, 1, dilations));
    RP_TRY(read_list(call, "kernel_shape", rank, 1, taps));
    RP_TRY(read_list(call, "pads", 2 * rank, 0, pads));
    RP_TRY(rp_op_choice(call, "auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID", &padding));
    if (padding != NOT_SET && rp_op_find_attribute(call, "pads"))
        return rp_fail(RP_INVALID, "pads cannot be given with auto_pad");

    for (size_t i = 0; i < RP_CONV_RANK - rank; i++)
        plan->axes[i] = (rp_conv_axis){1, 1, 1, 1, 1, 0};
    for (size_t i = 0; i < rank; i++) {
        uint64_t input = x->view.shape.items[2 + i], filter = weights->view.shape.items[2 + i];
        if (!filter || filter > LONGEST_AXIS || input > LONGEST_AXIS)
            return rp_fail(RP_INVALID, "axis %zu is too long, or empty in %s", 2 + i,
                           weights->name);
        if (rp_op_find_attribute(call, "kernel_shape") && (uint64_t)taps[i] != filter)
            return rp_fail(RP_INVALID, "kernel_shape is not that of %s", weights->name);
        rp_conv_axis *axis = &plan->axes[RP_CONV_RANK - rank + i];
        *axis = (rp_conv_axis){(long long)input, 0,      (long long)filter, strides[i],
                               dilations[i],     pads[i]};
        RP_TRY(rp_wrap(fit_axis(axis, padding, pads[rank + i]), "axis %zu", 2 + i));
        *RP_PUSH(call->arena, *shape) = (uint64_t)axis->output;
    }
    return NULL;
}

static rp_error *check(rp_op_call *call)
{
    rp_convolution *plan = call->plan = RP_NEW(call->arena, rp_convolution, 1);
    const rp_operand *x = call->in.items, *weights = x + 1, *bias = rp_optional(call->in, 2);
    RP_TRY(rp_operand_expect_type(x, RP_REAL_TYPES));
    RP_TRY(rp_operand_expect(weights, x->view.type, weights->view.shape));
    if (x->view.shape.count < 3 || x->view.shape.count > 2 + RP_CONV_RANK ||
        weights->view.shape.count != x->view.shape.count)
        return rp_fail(RP_INVALID, "%s and %s must have the same rank, from 3 to 5", x->name,
                       weights->name);
    int64_t groups = rp_op_integer(call, "group", 1);
    if (groups < 1) return rp_fail(RP_INVALID, "group must be at least 1");
    *plan = (rp_convolution){.channels = x->view.shape.items[1],
                             .filters = weights->view.shape.items[0],
                             .groups = (uint64_t)groups};
    if (plan->channels % plan->groups || plan->filters % plan->groups)
        return rp_fail(RP_INVALID, "group must divide the %llu channels and the %llu filters",
                       plan->channels, plan->filters);
    if (weights->view.shape.items[1] != plan->channels / plan->groups)
        return rp_fail(RP_INVALID, "axis 1 of %s must have the %llu channels of a group",
                       weights->name, plan->channels / plan->groups);
    if (bias)
        RP_TRY(rp_operand_expect(bias, x->view.type, (rp_shape){weights->view.shape.items, 1, 1}));
    rp_shape shape = {0};
    *RP_PUSH(call->arena, shape) = x->view.shape.items[0];
    *RP_PUSH(call->arena, shape) = plan->filters;
    RP_TRY(check_axes(call, x->view.shape.count - 2, &shape));
    return rp_operand_expect(call->out.items, x->view.type, shape);
}

static rp_error *run(rp_op_call *call)
{
    const rp_convolution *plan = call->plan;
    const rp_operand *x = call->in.items, *y = call->out.items;
    return RP_TENSOR_LAUNCH(call, "convolve", y->count, RP_ARGUMENT(*plan), RP_ELEMENTS(x),
                            RP_ELEMENTS(x + 1), RP_ELEMENTS(rp_optional(call->in, 2)),
                            RP_ELEMENTS(y), RP_ARGUMENT(y->count));
}

/* In one channel of the input, what a tap reads for a position of the output; RP_NONE is padding.
 */
static uint64_t tapped(const rp_convolution *plan, uint64_t position, uint64_t tap)
{
    uint64_t flat = 0, stride = 1;
    for (size_t i = RP_CONV_RANK; i--;) {
        const rp_conv_axis *axis = &plan->axes[i];
        uint64_t place = position % axis->output * axis->stride + tap % axis->taps * axis->dilation;
        place -= axis->pad;
        if (place >= (uint64_t)axis->input) return RP_NONE;
        flat += place * stride;
        stride *= axis->input;
        position /= axis->output;
        tap /= axis->taps;
    }
    return flat;
}

/* Channel by channel within each tap, where the kernel goes tap by tap within each channel. */
static void visit(const rp_op_call *call, uint64_t index)
{
    const rp_convolution *plan = call->plan;
    const rp_operand *x = call->in.items, *weights = x + 1, *bias = rp_optional(call->in, 2);
    const rp_operand *y = call->out.items;
    uint64_t pixels = rp_shape_slabs(x->view.shape, 1).inner,
             channels = weights->view.shape.items[1];
    uint64_t positions = rp_shape_slabs(y->view.shape, 1).inner;
    uint64_t taps = channels ? rp_shape_slabs(weights->view.shape, 1).inner : 0;
    uint64_t image = index / positions / plan->filters, filter = index / positions % plan->filters;
    uint64_t first = (image * plan->groups + filter / (plan->filters / plan->groups)) * channels;
    rp_sum sum = {0};
    for (uint64_t tap = 0; tap < taps; tap++) {
        uint64_t pixel = tapped(plan, index % positions, tap);
        for (uint64_t channel = 0; channel < channels; channel++) {
            uint64_t i = (first + channel) * pixels + pixel;
            uint64_t j = (filter * channels + channel) * taps + tap;
            long double a = pixel == RP_NONE ? 0 : rp_oracle_load(x, i);
            long double b = rp_oracle_load(weights, j);
            double a_error = pixel == RP_NONE ? 0 : rp_oracle_error(x, i);
            rp_sum_add(&sum, a * b, rp_product_error(a, a_error, b, rp_oracle_error(weights, j)));
        }
    }
    if (bias) rp_sum_add(&sum, rp_oracle_load(bias, filter), rp_oracle_error(bias, filter));
    uint64_t terms = channels * taps + 1;
    rp_tensor_store(y, index, rp_sum_value(&sum),
                    rp_sum_error(&sum, x, rp_sum_depth(terms) + 1) +
                        (double)terms * rp_underflow(x));
}

static rp_error *oracle(rp_op_call *call)
{
    rp_operand *y = call->out.items;
    RP_TRY(rp_oracle_bound_each(y));
    return rp_oracle_each(call, y->count, rp_shape_slabs(call->in.items[1].view.shape, 0).inner,
                          visit);
}

const rp_op rp_op_conv = {
    RP_TENSOR_OPERATOR("Conv", 2, 3, 1),
    .attributes = (const rp_op_attribute[]){{"auto_pad", RP_ATTRIBUTE_TEXT, false},
                                            {"dilations", RP_ATTRIBUTE_INTEGERS, false},
                                            {"group", RP_ATTRIBUTE_INTEGER, false},
                                            {"kernel_shape", RP_ATTRIBUTE_INTEGERS, false},
                                            {"pads", RP_ATTRIBUTE_INTEGERS, false},
                                            {"strides", RP_ATTRIBUTE_INTEGERS, false},
                                            {0}},
};
