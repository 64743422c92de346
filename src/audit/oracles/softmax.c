/* Softmax, its logarithm, and their gradients. */
#include "audit/oracles/oracles.h"

typedef struct {
    rp_strided input, gradient, result; /* in a gradient, the input is the forward result */
    uint64_t length;
    bool is_log;
} softmax;

static void visit(const void *plan, uint64_t row, rp_exam_tally *tally)
{
    const softmax *self = plan;
    uint64_t start = row * self->length, end = start + self->length;
    double largest = -INFINITY;
    for (uint64_t i = start; i < end; i++)
        largest = fmax(largest, rp_strided_at(&self->input, i));
    rp_total total = {0};
    for (uint64_t i = start; i < end; i++)
        rp_total_add(&total, rp_exp(rp_minus(rp_given(&self->input, i), rp_exactly(largest))));
    rp_estimate sum = rp_total_sum(&total), log_sum = rp_log(sum);
    /* The largest may be added to the logarithm first, or be multiplied by log2(e). */
    log_sum.error += 2 * sum.unit * fabs(largest);
    for (uint64_t i = start; i < end; i++) {
        rp_estimate shifted = rp_minus(rp_given(&self->input, i), rp_exactly(largest));
        rp_expect(tally, &self->result, i,
                  self->is_log ? rp_minus(shifted, log_sum) : rp_over(rp_exp(shifted), sum));
    }
}

/* PyTorch makes a tensor of these products first. */
static rp_estimate gradient_term(const softmax *self, uint64_t i)
{
    rp_estimate gradient = rp_given(&self->gradient, i);
    return self->is_log
               ? gradient
               : rp_stored_in(self->gradient.type, rp_times(gradient, rp_given(&self->input, i)));
}

static void visit_gradient(const void *plan, uint64_t row, rp_exam_tally *tally)
{
    const softmax *self = plan;
    uint64_t start = row * self->length, end = start + self->length;
    rp_total total = {0};
    for (uint64_t i = start; i < end; i++)
        rp_total_add(&total, gradient_term(self, i));
    rp_estimate sum = rp_total_sum(&total);
    for (uint64_t i = start; i < end; i++) {
        rp_estimate share = rp_given(&self->input, i);
        rp_expect(
            tally, &self->result, i,
            rp_minus(gradient_term(self, i), rp_times(self->is_log ? rp_exp(share) : share, sum)));
    }
}

static bool plan(rp_exam *exam)
{
    bool is_gradient = rp_ends_with(exam->name, "_data");
    softmax self = {rp_exam_input(exam, "self|output"), rp_exam_input(exam, "grad_output|self"),
                    rp_exam_output(exam, "result"), .is_log = strstr(exam->name, "log")};
    const rp_strided whole = self.input;
    uint32_t axis;
    if (!rp_exam_axes(exam, "dim", whole.rank, &axis) || __builtin_popcount(axis) != 1 ||
        !rp_strided_count(&whole))
        return false;
    self.length = whole.shape[__builtin_ctz(axis)];
    rp_strided *all[] = {&self.input, &self.gradient, &self.result};
    for (size_t i = 0; i < RP_COUNT(all); i++) {
        if (!rp_strided_is_real(all[i]) || !rp_strided_same_shape(all[i], &whole)) return false;
        rp_strided moved = rp_strided_axes_last(all[i], axis);
        *all[i] = rp_strided_merged(&moved);
    }
    rp_exam_add(exam, is_gradient ? visit_gradient : visit, &self, sizeof self,
                rp_strided_count(&whole) / self.length, 2 * RP_ELEMENT_COST * (double)self.length,
                RP_ROWS_BUDGET);
    return true;
}

static bool knows(const char *name)
{
    return rp_is_listed(name,
                        "_softmax _log_softmax _softmax_backward_data _log_softmax_backward_data");
}

const rp_call_oracle rp_oracle_of_softmax = {"softmax", knows, .plan = plan};
