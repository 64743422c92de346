#include "ops/tensors/kernels.h"

_Static_assert((int)RP_LAYOUT_RANK == (int)RP_MAX_RANK, "a layout holds any shape");

#define ANY_KERNELS "arithmetic;activation;transpose;gather;fold;scan"
#define REAL_KERNELS ANY_KERNELS ";softmax;invert_deviations;normalize;convolve"

/* In which the kernels compute. Types that they only move count as integers. */
static rp_type wide_type(const rp_op_call *call)
{
    rp_type type = call->in.items->view.type;
    if (type == RP_F16 || type == RP_BF16 || type == RP_F32) return RP_F32;
    if (type == RP_F64) return type;
    return rp_type_is_signed_integer(type) ? RP_I64 : RP_U64;
}

rp_error *rp_tensor_prepare(rp_op_call *call)
{
    rp_type wide = wide_type(call);
    if (!rp_type_is_float(wide))
        return rp_op_compile(call, "tensors.hip", "-DINTEGERS", ANY_KERNELS);
    return rp_op_compile(call, "tensors.hip", wide == RP_F32 ? "-DFLOATS" : "-DDOUBLES",
                         REAL_KERNELS);
}

rp_elements rp_elements_of(const rp_operand *operand)
{
    if (!operand) return (rp_elements){0};
    return (rp_elements){(void *)operand->address, (unsigned)rp_type_size(operand->view.type),
                         rp_type_is_signed_integer(operand->view.type),
                         operand->view.type == RP_BF16};
}

rp_operand *rp_optional(rp_operands operands, size_t index)
{
    return index < operands.count ? &operands.items[index] : NULL;
}

rp_error *rp_tensor_workspace(rp_op_call *call, uint64_t count, rp_operand *out_workspace)
{
    *out_workspace = (rp_operand){.view.type = wide_type(call), .count = count};
    return rp_op_workspace(call, "partial results", count * rp_type_size(out_workspace->view.type),
                           &out_workspace->address);
}

/* Axes that advance as one are merged, which saves the kernel a division each. */
static void append(rp_tensor_layout *layout, uint64_t length, uint64_t stride)
{
    if (length == 1) return;
    if (layout->rank && layout->strides[layout->rank - 1] == length * stride)
        length *= layout->lengths[--layout->rank];
    layout->lengths[layout->rank] = length;
    layout->strides[layout->rank++] = stride;
}

void rp_layout_append(rp_tensor_layout *layout, rp_shape shape, size_t axis)
{
    append(layout, shape.items[axis], rp_shape_slabs(shape, axis).inner);
}

rp_tensor_layout rp_layout_broadcast(rp_shape part, rp_shape whole)
{
    rp_tensor_layout layout = {0};
    size_t missing = whole.count - part.count;
    for (size_t axis = 0; axis < whole.count; axis++)
        if (axis < missing || part.items[axis - missing] == 1)
            append(&layout, whole.items[axis], 0);
        else
            rp_layout_append(&layout, part, axis - missing);
    return layout;
}

static rp_rows rows_of(rp_shape shape, rp_axes axes)
{
    rp_rows rows = {.count = rp_shape_count(shape, ~axes), .length = rp_shape_count(shape, axes)};
    for (size_t axis = 0; axis < shape.count; axis++)
        rp_layout_append(axes >> axis & 1 ? &rows.terms : &rows.starts, shape, axis);
    return rows;
}

rp_error *rp_tensor_fold(rp_op_call *call, rp_fold fold, const rp_operand *y)
{
    if (!y->count) return NULL;
    rp_operand from = call->in.items[0];
    rp_rows rows = rows_of(from.view.shape, fold.axes);
    uint64_t terms = rows.length;
    for (;;) {
        uint64_t parts = rp_fan_parts(rows.length);
        double divisor = parts == 1 && fold.mean ? (double)terms : 1;
        rp_operand to = *y;
        if (parts > 1) RP_TRY(rp_tensor_workspace(call, rows.count * parts, &to));
        RP_TRY(RP_TENSOR_LAUNCH(call, "fold", to.count, RP_ARGUMENT(fold.kind), RP_ELEMENTS(&from),
                                RP_ARGUMENT(rows), RP_ELEMENTS(fold.centres), RP_ARGUMENT(parts),
                                RP_ARGUMENT(divisor), RP_ELEMENTS(&to)));
        if (parts == 1) return NULL;
        from = to;
        rows = rows_of((rp_shape){(uint64_t[]){rows.count, parts}, 2, 2}, rp_axes_between(1, 2));
        if (fold.kind != RP_FOLD_MAX) fold.kind = RP_FOLD_SUM;
    }
}
