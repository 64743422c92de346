/* Transpose. */
#include "ops/tensors/bounds.h"
#include "ops/tensors/kernels.h"

/* The plan is the input's axis for each of the output's. */
static rp_error *check(rp_op_call *call)
{
    size_t *order = call->plan = RP_NEW(call->arena, size_t, RP_MAX_RANK);
    const rp_operand *x = call->in.items;
    size_t rank = x->view.shape.count;
    for (size_t axis = 0; axis < rank; axis++)
        order[axis] = rank - 1 - axis;
    const rp_attribute *given = rp_op_find_attribute(call, "perm");
    if (given && given->integers.count != rank)
        return rp_fail(RP_INVALID, "perm must name each of the %zu axes of %s", rank, x->name);
    rp_axes named;
    if (given)
        RP_TRY(rp_wrap(rp_axes_resolve(x, given->integers.items, rank, order, &named), "perm"));
    rp_shape shape = {0};
    for (size_t axis = 0; axis < rank; axis++)
        *RP_PUSH(call->arena, shape) = x->view.shape.items[order[axis]];
    return rp_operand_expect(call->out.items, x->view.type, shape);
}

static rp_error *run(rp_op_call *call)
{
    const size_t *order = call->plan;
    const rp_operand *x = call->in.items;
    rp_tensor_layout in_x = {0};
    for (size_t axis = 0; axis < x->view.shape.count; axis++)
        rp_layout_append(&in_x, x->view.shape, order[axis]);
    return RP_TENSOR_LAUNCH(call, "transpose", x->count, RP_ELEMENTS(x), RP_ARGUMENT(in_x),
                            RP_ELEMENTS(call->out.items), RP_ARGUMENT(x->count));
}

/* The kernel fetches each element of the output; this sends each of the input. */
static void visit(const rp_op_call *call, uint64_t from)
{
    const size_t *order = call->plan;
    const rp_operand *x = call->in.items, *y = call->out.items;
    uint64_t place[RP_MAX_RANK], rest = from, to = 0;
    for (size_t axis = x->view.shape.count; axis--; rest /= x->view.shape.items[axis])
        place[axis] = rest % x->view.shape.items[axis];
    for (size_t axis = 0; axis < y->view.shape.count; axis++)
        to = to * y->view.shape.items[axis] + place[order[axis]];
    rp_tensor_move(x, from, y, to);
}

static rp_error *oracle(rp_op_call *call)
{
    RP_TRY(rp_bound_as_inputs(call));
    return rp_oracle_each(call, call->in.items->count, 1, visit);
}

const rp_op rp_op_transpose = {
    RP_TENSOR_OPERATOR("Transpose", 1, 1, 1),
    .attributes = (const rp_op_attribute[]){{"perm", RP_ATTRIBUTE_INTEGERS, false}, {0}},
};
