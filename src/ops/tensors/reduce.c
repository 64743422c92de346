/* ReduceSum, ReduceMean and ReduceMax. */
#include "ops/tensors/bounds.h"
#include "ops/tensors/kernels.h"

typedef struct {
    rp_fold fold;
    bool keep, none_means_none;
} reduce_plan;

static rp_error *choose_axes(rp_op_call *call, const int64_t *axes, size_t count)
{
    RP_SCRATCH(scratch);
    reduce_plan *plan = call->plan;
    const rp_operand *x = call->in.items;
    RP_TRY(rp_axes_resolve(x, axes, count, NULL, &plan->fold.axes));
    if (!count && !plan->none_means_none) plan->fold.axes = rp_axes_between(0, x->view.shape.count);
    return rp_operand_expect(call->out.items, x->view.type,
                             rp_shape_reduce(scratch, x->view.shape, plan->fold.axes, plan->keep));
}

static rp_error *check(rp_op_call *call)
{
    reduce_plan *plan = call->plan = RP_NEW(call->arena, reduce_plan, 1);
    plan->fold = *(const rp_fold *)call->op->variant;
    const rp_operand *x = call->in.items, *y = call->out.items, *axes = rp_optional(call->in, 1);
    RP_TRY(rp_operand_expect_type(x, plan->fold.kind == RP_FOLD_MAX ? RP_SUM_TYPES " i8 u8"
                                                                    : RP_SUM_TYPES));
    RP_TRY(rp_op_flag(call, "keepdims", true, &plan->keep));
    RP_TRY(rp_op_flag(call, "noop_with_empty_axes", false, &plan->none_means_none));
    if (axes) {
        RP_TRY(rp_operand_expect(axes, RP_I64, (rp_shape){(uint64_t[]){axes->count}, 1, 1}));
        if (axes->count > x->view.shape.count)
            return rp_fail(RP_INVALID, "%s names more axes than %s has", axes->name, x->name);
        return rp_operand_expect(y, x->view.type, y->view.shape);
    }
    const rp_attribute *given = rp_op_find_attribute(call, "axes");
    return given ? choose_axes(call, given->integers.items, given->integers.count)
                 : choose_axes(call, NULL, 0);
}

static rp_error *read_axes(rp_op_call *call)
{
    const rp_operand *input = rp_optional(call->in, 1);
    if (!input) return NULL;
    int64_t *axes;
    RP_TRY(rp_indices_read(call, input, &axes));
    return rp_found_late(choose_axes(call, axes, input->count), input);
}

static rp_error *run(rp_op_call *call)
{
    RP_TRY(read_axes(call));
    return rp_tensor_fold(call, ((const reduce_plan *)call->plan)->fold, call->out.items);
}

typedef struct {
    const rp_operand *x;
    rp_fold fold;
    uint64_t start, length;
} row;

static uint64_t term_at(const row *self, uint64_t k)
{
    return self->start + rp_index_along(self->x->view.shape, self->fold.axes, k);
}

static uint64_t on_integers(const row *self)
{
    rp_type type = self->x->view.type;
    bool is_max = self->fold.kind == RP_FOLD_MAX, is_signed = rp_type_is_signed_integer(type);
    uint64_t result = is_max && is_signed ? -(1ULL << (8 * rp_type_size(type) - 1)) : 0;
    for (uint64_t k = 0; k < self->length; k++) {
        uint64_t term = rp_integer_load(self->x, term_at(self, k));
        if (!is_max)
            result += term;
        else if (is_signed ? (int64_t)term > (int64_t)result : term > result)
            result = term;
    }
    return self->fold.mean ? rp_integer_divide(type, result, self->length) : result;
}

static void store_sum(const row *self, const rp_operand *y, uint64_t index)
{
    rp_sum sum = {0};
    for (uint64_t k = 0; k < self->length; k++) {
        uint64_t at = term_at(self, k);
        rp_sum_add(&sum, rp_oracle_load(self->x, at), rp_oracle_error(self->x, at));
    }
    /* A mean also rounds its count and its quotient. */
    uint64_t roundings = rp_sum_depth(self->length) + (self->fold.mean ? 2 : 0);
    double divisor = self->fold.mean ? (double)self->length : 1;
    rp_tensor_store(y, index, rp_sum_value(&sum) / divisor,
                    rp_sum_error(&sum, self->x, roundings) / divisor);
}

static void store_maximum(const row *self, const rp_operand *y, uint64_t index)
{
    double best = -INFINITY;
    for (uint64_t k = 0; k < self->length && !isnan(best); k++) {
        double term = rp_oracle_load(self->x, term_at(self, k));
        if (isnan(term) || term > best || (term == best && !signbit(term))) best = term;
    }
    rp_oracle_store(y, index, best, 0);
    if (!y->error) return;
    /* It can fall no further than the largest term can, and rise as far as any. */
    double error = 0;
    for (uint64_t k = 0; k < self->length; k++) {
        uint64_t at = term_at(self, k);
        double own = self->x->error[at];
        error = fmax(error, isinf(own) ? own : own - (best - rp_oracle_load(self->x, at)));
    }
    y->error[index] = error;
}

static void visit(const rp_op_call *call, uint64_t index)
{
    const rp_operand *x = call->in.items, *y = call->out.items;
    rp_fold fold = ((const reduce_plan *)call->plan)->fold;
    row terms = {x, fold, rp_index_along(x->view.shape, ~fold.axes, index),
                 rp_shape_count(x->view.shape, fold.axes)};
    if (!rp_type_is_float(x->view.type))
        rp_integer_store(y, index, on_integers(&terms));
    else if (fold.kind == RP_FOLD_MAX)
        store_maximum(&terms, y, index);
    else
        store_sum(&terms, y, index);
}

static rp_error *oracle(rp_op_call *call)
{
    RP_TRY(read_axes(call));
    const rp_fold *fold = &((const reduce_plan *)call->plan)->fold;
    rp_operand *y = call->out.items;
    RP_TRY(fold->kind == RP_FOLD_MAX ? rp_bound_as_inputs(call) : rp_oracle_bound_each(y));
    return rp_oracle_each(call, y->count, rp_shape_count(call->in.items->view.shape, fold->axes),
                          visit);
}

const rp_op rp_op_reduce_sum = {
    RP_TENSOR_OPERATOR("ReduceSum", 1, 2, 1),
    .attributes = (const rp_op_attribute[]){{"keepdims", RP_ATTRIBUTE_INTEGER, false},
                                            {"noop_with_empty_axes", RP_ATTRIBUTE_INTEGER, false},
                                            {0}},
    .variant = &(const rp_fold){.kind = RP_FOLD_SUM},
};

static const rp_op_attribute WITH_AXES[] = {
    {"axes", RP_ATTRIBUTE_INTEGERS, false}, {"keepdims", RP_ATTRIBUTE_INTEGER, false}, {0}};

const rp_op rp_op_reduce_mean = {
    RP_TENSOR_OPERATOR("ReduceMean", 1, 1, 1),
    .attributes = WITH_AXES,
    .variant = &(const rp_fold){.kind = RP_FOLD_SUM, .mean = true},
};

const rp_op rp_op_reduce_max = {
    RP_TENSOR_OPERATOR("ReduceMax", 1, 1, 1),
    .attributes = WITH_AXES,
    .variant = &(const rp_fold){.kind = RP_FOLD_MAX},
};
