/* Layer, RMS, group and batch norms, and their gradients. Each normalises rows of elements, and
 * then scales and shifts each element by its channel. */
#include "audit/oracles/oracles.h"

typedef enum { LAYER, RMS, GROUP, BATCH, KINDS } kind;

static const char *const NAMES[KINDS] = {
    "native_layer_norm native_layer_norm_backward", "_fused_rms_norm _fused_rms_norm_backward",
    "native_group_norm native_group_norm_backward",
    "native_batch_norm* _native_batch_norm_legit cudnn_batch_norm* miopen_batch_norm*"};

typedef struct {
    kind kind;
    uint64_t rows, length;
    uint64_t channels, run;             /* so many elements in turn have one channel */
    rp_strided input, gradient, result; /* with the rows one after another */
    rp_strided weight, bias, of_weight, of_bias;
    rp_strided mean, scale; /* of each row: outputs, or a gradient's inputs */
    rp_type statistics_type;
    bool has_running_statistics; /* so `mean` is an input, and `scale` is a variance */
    bool has_narrow_sums;
    double epsilon;
} norm;

/* A row is normalised as (x - mean) * scale. */
typedef struct {
    rp_estimate mean, scale;
} statistics;

static rp_estimate of_channel(const norm *self, const rp_strided *values, uint64_t index,
                              double otherwise)
{
    return values->data ? rp_given(values, index / self->run % self->channels)
                        : rp_exactly(otherwise);
}

static statistics given_statistics(const norm *self, uint64_t row)
{
    statistics it = {self->kind == RMS ? rp_exactly(0) : rp_given(&self->mean, row),
                     rp_given(&self->scale, row)};
    if (self->has_running_statistics)
        it.scale = rp_stored_in(self->statistics_type,
                                rp_rsqrt(rp_plus(it.scale, rp_exactly(self->epsilon))));
    return it;
}

static statistics measure(const norm *self, uint64_t row)
{
    uint64_t start = row * self->length, end = start + self->length;
    rp_total total = {0}, squares = {0};
    for (uint64_t i = start; self->kind != RMS && i < end; i++)
        rp_total_add(&total, rp_given(&self->input, i));
    rp_estimate mean = self->kind == RMS ? rp_exactly(0) : rp_total_mean(&total);
    for (uint64_t i = start; i < end; i++) {
        rp_estimate centred = rp_minus(rp_given(&self->input, i), mean);
        rp_total_add(&squares, rp_times(centred, centred));
    }
    rp_estimate variance = rp_total_mean(&squares);
    /* The libraries' batch norms take the mean of the squares, less the square of the mean. */
    if (self->kind == BATCH) variance.error += 3 * mean.error * fabs(mean.value);
    /* PyTorch's group norm takes its epsilon in the tensor's type. */
    rp_estimate epsilon = rp_exactly(self->epsilon);
    if (self->kind == GROUP) epsilon = rp_stored_in(self->input.type, epsilon);
    return (statistics){mean, rp_rsqrt(rp_plus(variance, epsilon))};
}

/* A kernel may multiply out first, so that the mean cancels only after so many roundings. */
static rp_estimate normalised(const norm *self, statistics row, uint64_t index, double roundings)
{
    rp_estimate x = rp_given(&self->input, index);
    x.error = x.unit * roundings * fabs(row.mean.value);
    return rp_times(rp_minus(x, row.mean), row.scale);
}

static void visit(const void *plan, uint64_t row, rp_exam_tally *tally)
{
    const norm *self = plan;
    statistics it = self->has_running_statistics ? given_statistics(self, row) : measure(self, row);
    if (!self->has_running_statistics) {
        if (self->mean.data) rp_expect(tally, &self->mean, row, it.mean);
        if (self->scale.data) rp_expect(tally, &self->scale, row, it.scale);
        /* Another kernel may read them from those outputs. */
        it = (statistics){rp_stored_in(self->statistics_type, it.mean),
                          rp_stored_in(self->statistics_type, it.scale)};
    }
    for (uint64_t i = row * self->length; i < (row + 1) * self->length; i++) {
        rp_estimate bias = of_channel(self, &self->bias, i, 0);
        bias.error = 2 * bias.unit * fabs(bias.value);
        rp_expect(
            tally, &self->result, i,
            rp_plus(rp_times(normalised(self, it, i, 4), of_channel(self, &self->weight, i, 1)),
                    bias));
    }
}

static rp_estimate weighted_gradient(const norm *self, uint64_t index)
{
    return rp_times(rp_given(&self->gradient, index), of_channel(self, &self->weight, index, 1));
}

/* Between the lanes of a wave, PyTorch's own batch norm passes its gradient's partial sums in the
 * tensor's type. Those roundings mostly cancel, and stay within two of each term. */
static void add_term(const norm *self, rp_total *total, rp_estimate term, double scale)
{
    rp_type type = self->input.type;
    if (self->has_narrow_sums)
        term.error +=
            rp_type_epsilon(type) * fabs(term.value) + rp_type_spacing(type, 0) * fabs(scale);
    rp_total_add(total, term);
}

/* Where a channel has one element, PyTorch's group norm multiplies it by its gradient in the
 * tensor's type. */
static double error_of_narrow_product(const norm *self, uint64_t index)
{
    if (self->kind != GROUP || self->run > 1) return 0;
    double product = rp_strided_at(&self->gradient, index) * rp_strided_at(&self->input, index);
    return rp_type_spacing(self->input.type, product) / 2 *
           fabs(of_channel(self, &self->weight, index, 1).value);
}

static void visit_input_gradient(const void *plan, uint64_t row, rp_exam_tally *tally)
{
    const norm *self = plan;
    statistics it = given_statistics(self, row);
    uint64_t start = row * self->length, end = start + self->length;
    double depth = rp_total_depth((double)self->length);
    rp_total plain = {0}, along = {0};
    for (uint64_t i = start; i < end; i++) {
        rp_estimate gradient = weighted_gradient(self, i);
        add_term(self, &plain, gradient, 1);
        rp_estimate term = rp_times(gradient, normalised(self, it, i, 2 * depth));
        term.error += error_of_narrow_product(self, i) * fabs(it.scale.value);
        add_term(self, &along, term, it.scale.value);
    }
    rp_estimate shift = self->kind == RMS ? rp_exactly(0) : rp_total_mean(&plain);
    rp_estimate slope = rp_total_mean(&along);
    for (uint64_t i = start; i < end; i++) {
        rp_estimate gradient = weighted_gradient(self, i);
        if (!self->has_running_statistics)
            gradient =
                rp_minus(rp_minus(gradient, shift), rp_times(normalised(self, it, i, 4), slope));
        rp_expect(tally, &self->result, i, rp_times(gradient, it.scale));
    }
}

static void visit_channel_gradients(const void *plan, uint64_t channel, rp_exam_tally *tally)
{
    const norm *self = plan;
    uint64_t count = self->rows * self->length, period = self->channels * self->run;
    double depth = rp_total_depth((double)count / (double)self->channels);
    rp_total of_weight = {0}, of_bias = {0};
    for (uint64_t start = channel * self->run; start < count; start += period) {
        statistics it = given_statistics(self, start / self->length);
        for (uint64_t i = start; i < start + self->run; i++) {
            rp_estimate gradient = rp_given(&self->gradient, i);
            add_term(self, &of_bias, gradient, 1);
            add_term(self, &of_weight, rp_times(gradient, normalised(self, it, i, 2 * depth)),
                     it.scale.value);
        }
    }
    if (self->of_weight.data) rp_expect(tally, &self->of_weight, channel, rp_total_sum(&of_weight));
    if (self->of_bias.data) rp_expect(tally, &self->of_bias, channel, rp_total_sum(&of_bias));
}

static bool find_rows(const rp_exam *exam, norm *self)
{
    const rp_strided *x = &self->input;
    const rp_attribute *normalised_shape = rp_exam_argument(exam, "normalized_shape");
    uint64_t count = rp_strided_count(x);
    if (!rp_strided_is_real(x) || !count) return false;
    if (self->kind <= RMS) {
        if (!normalised_shape || normalised_shape->integers.count > x->rank) return false;
        self->run = 1;
        self->channels = self->length =
            rp_strided_count_from(x, x->rank - normalised_shape->integers.count);
    } else {
        double groups = rp_exam_number(exam, "group", 1);
        if (x->rank < 2 || !(groups >= 1 && groups <= (double)x->shape[1]) ||
            x->shape[1] % (uint64_t)groups)
            return false;
        self->channels = x->shape[1];
        self->run = self->kind == BATCH ? count / self->channels : rp_strided_count_from(x, 2);
        self->length =
            self->kind == BATCH ? self->run : self->channels / (uint64_t)groups * self->run;
    }
    self->rows = count / self->length;
    return true;
}

/* One that is absent or empty becomes no tensor. */
static bool has_count(rp_strided *it, uint64_t count)
{
    if (rp_strided_is_real(it) && !rp_strided_count(it)) *it = (rp_strided){0};
    return !it->data || (rp_strided_is_real(it) && rp_strided_count(it) == count);
}

static bool arrange(norm *self)
{
    const rp_strided whole = self->input;
    rp_strided *all[] = {&self->input, &self->gradient, &self->result};
    for (size_t i = 0; i < RP_COUNT(all); i++) {
        if (!all[i]->data) continue;
        if (!rp_strided_is_real(all[i]) || !rp_strided_same_shape(all[i], &whole)) return false;
        rp_strided moved = rp_strided_axes_last(all[i], self->kind == BATCH ? ~2U : 0);
        *all[i] = rp_strided_merged(&moved);
    }
    return has_count(&self->weight, self->channels) && has_count(&self->bias, self->channels) &&
           has_count(&self->of_weight, self->channels) &&
           has_count(&self->of_bias, self->channels) && has_count(&self->mean, self->rows) &&
           has_count(&self->scale, self->rows);
}

static kind kind_of(const char *name)
{
    kind found = 0;
    while (found < KINDS && !rp_is_listed(name, NAMES[found]))
        found++;
    return found;
}

static void find_statistics(const rp_exam *exam, bool is_gradient, norm *self)
{
    rp_strided saved = is_gradient
                           ? rp_exam_input(exam, "rstd|save_invstd|save_var")
                           : rp_exam_output(exam, self->kind == RMS ? "result1" : "result2");
    self->statistics_type = rp_strided_is_real(&saved) ? saved.type : self->input.type;
    self->has_running_statistics = !rp_exam_flag(exam, "training|train", true);
    self->scale = self->has_running_statistics ? rp_exam_input(exam, "running_var") : saved;
    if (self->has_running_statistics)
        self->mean = rp_exam_input(exam, "running_mean");
    else if (self->kind != RMS)
        self->mean =
            is_gradient ? rp_exam_input(exam, "mean|save_mean") : rp_exam_output(exam, "result1");
}

static bool plan(rp_exam *exam)
{
    bool is_gradient = rp_ends_with(exam->name, "_backward");
    norm self = {kind_of(exam->name),
                 .input = rp_exam_input(exam, "input"),
                 .gradient = rp_exam_input(exam, "grad_out|grad_output"),
                 .result = rp_exam_output(exam, "result"),
                 .weight = rp_exam_input(exam, "weight"),
                 .bias = rp_exam_input(exam, "bias")};
    self.epsilon =
        rp_exam_number(exam, "eps|epsilon", self.input.type == RP_F64 ? DBL_EPSILON : FLT_EPSILON);
    if (is_gradient) {
        self.has_narrow_sums =
            rp_starts_with(exam->name, "native_batch") && rp_type_size(self.input.type) == 2;
        self.of_weight = rp_exam_output(exam, "result1");
        self.of_bias = rp_exam_output(exam, "result2");
    }
    find_statistics(exam, is_gradient, &self);
    if (!find_rows(exam, &self) || !arrange(&self) || is_gradient != (self.gradient.data != NULL))
        return false;
    if ((is_gradient || self.has_running_statistics) &&
        (!self.scale.data || (self.kind != RMS && !self.mean.data)))
        return false;
    double cost = 3 * RP_ELEMENT_COST * (double)(self.rows * self.length);
    if (self.result.data)
        rp_exam_add(exam, is_gradient ? visit_input_gradient : visit, &self, sizeof self, self.rows,
                    cost / (double)self.rows, RP_ROWS_BUDGET);
    if (self.of_weight.data || self.of_bias.data)
        rp_exam_add(exam, visit_channel_gradients, &self, sizeof self, self.channels,
                    cost / (double)self.channels, RP_ROWS_BUDGET);
    return true;
}

static bool knows(const char *name)
{
    return kind_of(name) < KINDS;
}

const rp_call_oracle rp_oracle_of_norms = {"norm", knows, .plan = plan};
