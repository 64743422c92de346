#include "ops/tensors/shapes.h"

#include "ops/device.h"
#include "ops/oracle.h"

#include <inttypes.h>

rp_error *rp_axis_resolve(const rp_operand *x, int64_t axis, size_t *out_axis)
{
    int64_t rank = (int64_t)x->view.shape.count;
    if (axis < -rank || axis >= rank)
        return rp_fail(RP_INVALID, "%s has no axis %" PRId64 ": its rank is %" PRId64, x->name,
                       axis, rank);
    *out_axis = (size_t)(axis < 0 ? axis + rank : axis);
    return NULL;
}

rp_error *rp_axes_resolve(const rp_operand *x, const int64_t *axes, size_t count, size_t *out_order,
                          rp_axes *out_set)
{
    *out_set = 0;
    for (size_t i = 0; i < count; i++) {
        size_t axis = 0;
        RP_TRY(rp_axis_resolve(x, axes[i], &axis));
        if (*out_set >> axis & 1) return rp_fail(RP_INVALID, "axis %zu is named twice", axis);
        *out_set |= 1ULL << axis;
        if (out_order) out_order[i] = axis;
    }
    return NULL;
}

rp_error *rp_shape_broadcast(rp_arena *arena, const rp_operand *a, const rp_operand *b,
                             rp_shape *out_shape)
{
    *out_shape = (rp_shape){0};
    for (size_t back = RP_MAX(a->view.shape.count, b->view.shape.count); back--;) {
        uint64_t in_a = rp_length_from_end(a->view.shape, back);
        uint64_t in_b = rp_length_from_end(b->view.shape, back);
        if (in_a != in_b && in_a != 1 && in_b != 1)
            return rp_fail(RP_INVALID, "%s is %s and %s is %s, which do not broadcast", a->name,
                           rp_tensor_text(arena, a->view.type, a->view.shape), b->name,
                           rp_tensor_text(arena, b->view.type, b->view.shape));
        *RP_PUSH(arena, *out_shape) = in_a == 1 ? in_b : in_a;
    }
    return NULL;
}

rp_shape rp_shape_reduce(rp_arena *arena, rp_shape shape, rp_axes axes, bool keep)
{
    rp_shape reduced = {0};
    for (size_t axis = 0; axis < shape.count; axis++) {
        bool gone = axes >> axis & 1;
        if (keep || !gone) *RP_PUSH(arena, reduced) = gone ? 1 : shape.items[axis];
    }
    return reduced;
}

uint64_t rp_shape_count(rp_shape shape, rp_axes axes)
{
    uint64_t count = 1;
    for (size_t axis = 0; axis < shape.count; axis++)
        if (axes >> axis & 1) count *= shape.items[axis];
    return count;
}

rp_slabs rp_shape_slabs(rp_shape shape, size_t axis)
{
    return (rp_slabs){rp_shape_count(shape, rp_axes_between(0, axis)), shape.items[axis],
                      rp_shape_count(shape, rp_axes_between(axis + 1, shape.count))};
}

rp_error *rp_indices_read(rp_op_call *call, const rp_operand *input, int64_t **out_values)
{
    RP_TRY(rp_host_memory(call->scratch, input->count, sizeof(int64_t), out_values));
    if (input->view.type == RP_I64)
        return rp_op_download(call, *out_values, input->address, input->view.range.size);
    int32_t *narrow;
    RP_TRY(rp_host_memory(call->scratch, input->count, sizeof *narrow, &narrow));
    RP_TRY(rp_op_download(call, narrow, input->address, input->view.range.size));
    for (uint64_t i = 0; i < input->count; i++)
        (*out_values)[i] = narrow[i];
    return NULL;
}

rp_error *rp_found_late(rp_error *error, const rp_operand *input)
{
    if (error) error->code = RP_FAILED;
    return rp_wrap(error, "by the values of %s", input->name);
}
