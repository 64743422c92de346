/* Sums, means, norms, variances and extremes along axes. */
#include "audit/oracles/reductions.h"

#include "audit/oracles/oracles.h"

typedef enum { SUM, MEAN, NORM, VARIANCE, DEVIATION, LARGEST, SMALLEST, ANY, ALL, KINDS } kind;

static const char *const NAMES[KINDS] = {
    "sum", "mean", "linalg_vector_norm", "var", "std", "amax max argmax", "amin min argmin",
    "any", "all"};

typedef struct {
    kind kind;
    rp_strided input, result, place; /* the last, of an extreme; either output may be absent */
    uint64_t length;
    double correction;
    uint64_t part_length; /* if not 0, the sum is stored after each so many terms */
} reduction;

/* The elements become the result's type before they are added. */
static rp_estimate term(const reduction *self, uint64_t row, uint64_t i)
{
    rp_estimate it = rp_given(&self->input, row * self->length + i);
    rp_type from = self->input.type, to = self->result.type;
    if (!self->result.data || from == to) return it;
    it.unit = rp_unit_of(to);
    if (!rp_type_is_float(to)) return rp_exactly(to == RP_BOOL ? it.value != 0 : trunc(it.value));
    return rp_type_is_float(from) && rp_type_size(from) < rp_type_size(to) ? it
                                                                           : rp_stored_in(to, it);
}

static rp_estimate sum_of_squares(const reduction *self, uint64_t row, rp_estimate centre)
{
    rp_total total = {0};
    for (uint64_t i = 0; i < self->length; i++) {
        rp_estimate centred = rp_minus(term(self, row, i), centre);
        rp_total_add(&total, rp_times(centred, centred));
    }
    rp_estimate sum = rp_total_sum(&total);
    sum.error += total.terms * FLT_MIN * (self->input.type != RP_F64); /* squares underflow */
    return sum;
}

static double error_of_stored_parts(const reduction *self, uint64_t row)
{
    double error = 0, total = 0, part = 0;
    for (uint64_t i = 0; i < self->length; i++) {
        part += term(self, row, i).value;
        if ((i + 1) % self->part_length) continue;
        total += part;
        error += rp_type_spacing(self->result.type, part) / 2;
        error = rp_stored_in(self->result.type, (rp_estimate){total, .error = error}).error;
        part = 0;
    }
    return error;
}

static void visit_sum(const void *plan, uint64_t row, rp_exam_tally *tally)
{
    const reduction *self = plan;
    rp_total total = {0};
    for (uint64_t i = 0; self->kind != NORM && i < self->length; i++)
        rp_total_add(&total, term(self, row, i));
    rp_estimate value = self->kind == SUM ? rp_total_sum(&total) : rp_total_mean(&total);
    if (self->part_length && self->part_length < self->length &&
        rp_type_size(self->result.type) == 2)
        value.error += error_of_stored_parts(self, row);
    if (self->kind == NORM) value = rp_sqrt(sum_of_squares(self, row, rp_exactly(0)));
    if (self->kind == VARIANCE || self->kind == DEVIATION)
        value = rp_over(sum_of_squares(self, row, value),
                        rp_exactly(fmax(total.terms - self->correction, 0)));
    if (self->kind == DEVIATION) value = rp_sqrt(value);
    if (!rp_type_is_float(self->result.type)) value.error = total.mass < 0x1p53 ? 0 : INFINITY;
    rp_expect(tally, &self->result, row, value);
}

static void visit_extreme(const void *plan, uint64_t row, rp_exam_tally *tally)
{
    const reduction *self = plan;
    double sign = self->kind == LARGEST || self->kind == ANY ? 1 : -1, best = -INFINITY;
    uint64_t first = 0, start = row * self->length;
    for (uint64_t i = 0; i < self->length && !isnan(best); i++) {
        double value = rp_strided_at(&self->input, start + i);
        value = sign * (self->kind >= ANY ? value != 0 : value);
        if (value > best || isnan(value)) best = value, first = i;
    }
    if (self->result.data) rp_expect(tally, &self->result, row, rp_exactly(sign * best));
    if (!self->place.data) return;
    /* Of equal elements, any will do. */
    double given = rp_strided_at(&self->place, row);
    if (given >= 0 && given < (double)self->length) {
        double value = sign * rp_strided_at(&self->input, start + (uint64_t)given);
        if (value == best || isnan(value)) first = (uint64_t)given;
    }
    rp_expect(tally, &self->place, row, rp_exactly((double)first));
}

static bool add(rp_exam *exam, reduction self, uint32_t axes)
{
    if (!rp_strided_is_real(&self.input) || !rp_strided_count(&self.input)) return false;
    rp_strided moved = rp_strided_axes_last(&self.input, axes);
    size_t reduced = (size_t)__builtin_popcount(axes & ((1U << moved.rank) - 1));
    self.length = rp_strided_count_from(&moved, moved.rank - reduced);
    self.input = rp_strided_merged(&moved);
    uint64_t rows = rp_strided_count(&moved) / self.length;
    const rp_strided *outputs[] = {&self.result, &self.place};
    for (size_t i = 0; i < RP_COUNT(outputs); i++)
        if (outputs[i]->data &&
            !(rp_strided_is_real(outputs[i]) && rp_strided_count(outputs[i]) == rows))
            return false;
    if (!self.result.data && !self.place.data) return false;
    rp_exam_add(exam, self.kind < LARGEST ? visit_sum : visit_extreme, &self, sizeof self, rows,
                (double)self.length * RP_ELEMENT_COST, RP_ROWS_BUDGET);
    return true;
}

bool rp_exam_add_channel_sums(rp_exam *exam, const rp_strided *input, const rp_strided *result)
{
    return add(exam,
               (reduction){SUM, *input, *result, .part_length = rp_strided_count_from(input, 2)},
               ~2U);
}

static kind kind_of(const char *name)
{
    kind found = 0;
    while (found < KINDS && !rp_is_listed(name, NAMES[found]))
        found++;
    return found;
}

static bool knows(const char *name)
{
    return kind_of(name) < KINDS;
}

static bool plan(rp_exam *exam)
{
    reduction self = {kind_of(exam->name), rp_exam_input(exam, "self"),
                      .correction = rp_exam_number(exam, "correction|unbiased", 1)};
    bool gives_place = rp_starts_with(exam->name, "arg");
    if (!gives_place) self.result = rp_exam_output(exam, "result");
    if (self.kind >= LARGEST) self.place = rp_exam_output(exam, gives_place ? "result" : "result1");
    uint32_t axes;
    const rp_attribute *named = rp_exam_argument(exam, "dim");
    /* An empty list of axes means all to some operators, and none to others. */
    return exam->call->inputs.count == 1 && rp_exam_number(exam, "ord", 2) == 2 &&
           !(self.kind >= ANY && named && !named->integers.count) &&
           rp_exam_axes(exam, "dim", self.input.rank, &axes) && add(exam, self, axes ? axes : ~0U);
}

const rp_call_oracle rp_oracle_of_reductions = {"reduction", knows, .plan = plan};
