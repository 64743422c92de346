/* CumSum. */
#include "ops/tensors/bounds.h"
#include "ops/tensors/kernels.h"

typedef struct {
    bool exclusive, reverse;
    rp_slabs slabs; /* of this run; all 0 if the tensor is empty */
} scan_plan;

static rp_error *check(rp_op_call *call)
{
    scan_plan *plan = call->plan = RP_NEW(call->arena, scan_plan, 1);
    const rp_operand *x = call->in.items, *axis = x + 1;
    RP_TRY(rp_operand_expect_type(x, RP_SUM_TYPES));
    RP_TRY(rp_operand_expect_type(axis, RP_INDEX_TYPES));
    if (axis->count != 1) RP_TRY(rp_operand_expect(axis, axis->view.type, (rp_shape){0}));
    RP_TRY(rp_op_flag(call, "exclusive", false, &plan->exclusive));
    RP_TRY(rp_op_flag(call, "reverse", false, &plan->reverse));
    return rp_operand_expect(call->out.items, x->view.type, x->view.shape);
}

static rp_error *read_axis(rp_op_call *call)
{
    const rp_operand *x = call->in.items, *input = x + 1;
    int64_t *given;
    size_t axis = 0;
    RP_TRY(rp_indices_read(call, input, &given));
    RP_TRY(rp_found_late(rp_axis_resolve(x, *given, &axis), input));
    if (x->count) ((scan_plan *)call->plan)->slabs = rp_shape_slabs(x->view.shape, axis);
    return NULL;
}

/* Any of the last three may be NULL. */
static rp_error *scan_runs(rp_op_call *call, scan_plan plan, const rp_operand *x,
                           const rp_operand *carries, const rp_operand *totals, const rp_operand *y)
{
    uint64_t parts = rp_fan_parts(plan.slabs.length);
    int exclusive = plan.exclusive, reverse = plan.reverse;
    return RP_TENSOR_LAUNCH(call, "scan", plan.slabs.outer * parts * plan.slabs.inner,
                            RP_ELEMENTS(x), RP_ARGUMENT(plan.slabs), RP_ARGUMENT(parts),
                            RP_ARGUMENT(exclusive), RP_ARGUMENT(reverse), RP_ELEMENTS(carries),
                            RP_ELEMENTS(totals), RP_ELEMENTS(y));
}

/* Each run starts from the sum of those before it, which is a shorter scan. */
static rp_error *scan(rp_op_call *call, scan_plan plan, const rp_operand *x, const rp_operand *y)
{
    scan_plan shorter = {.exclusive = true, .slabs = plan.slabs};
    shorter.slabs.length = rp_fan_parts(plan.slabs.length);
    if (shorter.slabs.length == 1) return scan_runs(call, plan, x, NULL, NULL, y);
    rp_operand totals;
    RP_TRY(rp_tensor_workspace(call, plan.slabs.outer * shorter.slabs.length * plan.slabs.inner,
                               &totals));
    RP_TRY(scan_runs(call, plan, x, NULL, &totals, NULL));
    RP_TRY(scan(call, shorter, &totals, &totals));
    return scan_runs(call, plan, x, &totals, NULL, y);
}

static rp_error *run(rp_op_call *call)
{
    RP_TRY(read_axis(call));
    return scan(call, *(const scan_plan *)call->plan, call->in.items, call->out.items);
}

static void visit(const rp_op_call *call, uint64_t row)
{
    const scan_plan *plan = call->plan;
    const rp_operand *x = call->in.items, *y = call->out.items;
    uint64_t length = plan->slabs.length, inner = plan->slabs.inner, whole = 0;
    uint64_t start = row / inner * length * inner + row % inner;
    uint64_t at = plan->reverse ? start + (length - 1) * inner : start;
    uint64_t step = plan->reverse ? -inner : inner, next = at;
    rp_sum sum = {0};
    for (uint64_t terms = !plan->exclusive; terms < length + !plan->exclusive;
         terms++, at += step) {
        if (!rp_type_is_float(x->view.type)) {
            if (terms) whole += rp_integer_load(x, next);
            rp_integer_store(y, at, whole);
        } else {
            if (terms) rp_sum_add(&sum, rp_oracle_load(x, next), rp_oracle_error(x, next));
            /* A term goes up the tree and down again. */
            uint64_t depth = RP_MIN(2 * rp_sum_depth(terms), terms);
            rp_tensor_store(y, at, rp_sum_value(&sum), rp_sum_error(&sum, x, depth));
        }
        if (terms) next += step;
    }
}

static rp_error *oracle(rp_op_call *call)
{
    RP_TRY(read_axis(call));
    rp_slabs slabs = ((const scan_plan *)call->plan)->slabs;
    RP_TRY(rp_oracle_bound_each(call->out.items));
    return rp_oracle_each(call, slabs.outer * slabs.inner, slabs.length, visit);
}

const rp_op rp_op_cumsum = {
    RP_TENSOR_OPERATOR("CumSum", 2, 2, 1),
    .attributes = (const rp_op_attribute[]){{"exclusive", RP_ATTRIBUTE_INTEGER, false},
                                            {"reverse", RP_ATTRIBUTE_INTEGER, false},
                                            {0}},
};
