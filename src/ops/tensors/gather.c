/* Gather. */
#include "ops/tensors/bounds.h"
#include "ops/tensors/kernels.h"

#include <inttypes.h>

typedef struct {
    size_t axis;
    rp_slabs slabs;
    int64_t *indices; /* of this run; none is negative */
} gather_plan;

static rp_error *check(rp_op_call *call)
{
    gather_plan *plan = call->plan = RP_NEW(call->arena, gather_plan, 1);
    const rp_operand *x = call->in.items, *indices = x + 1;
    RP_TRY(rp_operand_expect_type(indices, RP_INDEX_TYPES));
    RP_TRY(rp_axis_resolve(x, rp_op_integer(call, "axis", 0), &plan->axis));
    plan->slabs = rp_shape_slabs(x->view.shape, plan->axis);
    rp_shape shape = {0};
    for (size_t axis = 0; axis < x->view.shape.count; axis++) {
        if (axis != plan->axis) {
            *RP_PUSH(call->arena, shape) = x->view.shape.items[axis];
            continue;
        }
        RP_EXTEND(call->arena, shape, indices->view.shape);
    }
    return rp_operand_expect(call->out.items, x->view.type, shape);
}

static rp_error *read_indices(rp_op_call *call)
{
    gather_plan *plan = call->plan;
    const rp_operand *x = call->in.items, *indices = x + 1;
    RP_TRY(rp_indices_read(call, indices, &plan->indices));
    for (uint64_t i = 0; i < indices->count; i++) {
        int64_t given = plan->indices[i];
        uint64_t index = (uint64_t)given + (given < 0 ? plan->slabs.length : 0);
        if (index >= plan->slabs.length)
            return rp_fail(RP_FAILED,
                           "element %" PRIu64 " of %s is %" PRId64
                           ", but axis %zu of %s has length %llu",
                           i, indices->name, given, plan->axis, x->name, plan->slabs.length);
        plan->indices[i] = (int64_t)index;
    }
    return NULL;
}

static rp_error *run(rp_op_call *call)
{
    const gather_plan *plan = call->plan;
    const rp_operand *x = call->in.items, *indices = x + 1, *y = call->out.items;
    RP_TRY(read_indices(call));
    return RP_TENSOR_LAUNCH(call, "gather", y->count, RP_ELEMENTS(x), RP_ARGUMENT(plan->slabs),
                            RP_ELEMENTS(indices), RP_ARGUMENT(indices->count), RP_ELEMENTS(y),
                            RP_ARGUMENT(y->count));
}

static void visit(const rp_op_call *call, uint64_t slab)
{
    const gather_plan *plan = call->plan;
    const rp_operand *x = call->in.items, *indices = x + 1;
    uint64_t inner = plan->slabs.inner, picked = (uint64_t)plan->indices[slab % indices->count];
    uint64_t from = (slab / indices->count * plan->slabs.length + picked) * inner;
    for (uint64_t k = 0; k < inner; k++)
        rp_tensor_move(x, from + k, call->out.items, slab * inner + k);
}

static rp_error *oracle(rp_op_call *call)
{
    uint64_t count = call->out.items->count, inner = ((const gather_plan *)call->plan)->slabs.inner;
    RP_TRY(read_indices(call));
    RP_TRY(rp_bound_as_inputs(call));
    return rp_oracle_each(call, count ? count / inner : 0, inner, visit);
}

const rp_op rp_op_gather = {
    RP_TENSOR_OPERATOR("Gather", 2, 2, 1),
    .attributes = (const rp_op_attribute[]){{"axis", RP_ATTRIBUTE_INTEGER, false}, {0}},
};
