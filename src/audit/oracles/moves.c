/* Operators that only move elements: concatenation, and the choice of slices. */
#include "audit/oracles/elementwise.h"
#include "audit/oracles/oracles.h"

static bool plan_concatenation(rp_exam *exam, const rp_strided *result, size_t axis)
{
    uint64_t at = 0;
    for (const rp_strided *it = exam->inputs; it < exam->inputs + exam->call->inputs.count; it++) {
        if (!rp_strided_is_real(it)) return false;
        if (!rp_strided_count(it)) continue;
        if (it->rank != result->rank || it->shape[axis] > result->shape[axis] - at) return false;
        rp_strided part = rp_strided_part(*result, axis, at, it->shape[axis]);
        if (!rp_exam_add_copy(exam, it, &part)) return false;
        at += it->shape[axis];
    }
    return at == result->shape[axis];
}

typedef struct {
    rp_strided from, index, result; /* the first and the last have the chosen axis last */
    uint64_t choices;
} selection;

static void visit_selected(const void *plan, uint64_t index, rp_exam_tally *tally)
{
    const selection *self = plan;
    uint64_t length = self->from.shape[self->from.rank - 1];
    double chosen = rp_strided_at(&self->index, index % self->choices);
    if (chosen >= 0 && chosen < (double)length)
        rp_expect(tally, &self->result, index,
                  rp_given(&self->from, index / self->choices * length + (uint64_t)chosen));
}

static bool plan_selection(rp_exam *exam, const rp_strided *result, size_t axis)
{
    rp_strided from = rp_exam_input(exam, "self"), index = rp_exam_input(exam, "index");
    rp_strided expected = from;
    expected.shape[axis] = rp_strided_count(&index);
    if (!rp_strided_is_real(&from) || !rp_strided_is_real(&index) ||
        !rp_strided_same_shape(&expected, result))
        return false;
    selection self = {rp_strided_axes_last(&from, 1U << axis), index,
                      rp_strided_axes_last(result, 1U << axis), result->shape[axis]};
    rp_exam_add(exam, visit_selected, &self, sizeof self, rp_strided_count(result), RP_ELEMENT_COST,
                RP_ELEMENTS_BUDGET);
    return true;
}

static bool plan(rp_exam *exam)
{
    rp_strided result = rp_exam_output(exam, "result");
    uint32_t axis;
    if (!rp_strided_is_real(&result) || !rp_exam_axes(exam, "dim", result.rank, &axis) || !axis)
        return false;
    return (rp_same_text(exam->name, "cat") ? plan_concatenation : plan_selection)(
        exam, &result, (size_t)__builtin_ctz(axis));
}

static bool knows(const char *name)
{
    return rp_is_listed(name, "cat index_select");
}

const rp_call_oracle rp_oracle_of_moves = {"copy", knows, .plan = plan};
