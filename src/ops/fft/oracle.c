/* The oracle of FFT: FFTW on dense data in a wider type, and rocFFT's two rules. */
#include "ops/oracle.h"
#include "base/parallel.h"
#include "ops/fft/elements.h"
#include "ops/fft/fftw.h"
#include "tensor/element.h"

#include <math.h>
#include <string.h>

/* Transforms are done in groups, of a size that does not depend on the machine. */
typedef struct {
    const rp_fft *fft;
    rp_fft group;
    const void *x;
    char *y;
    size_t workers;
    struct {
        void *in, *out;
        rp_fftw_plan plan;
    } of[RP_MOST_TASK_THREADS];
} job;

/* All that multiplies the transform. */
static long double gain_of(const rp_fft *fft)
{
    return (long double)fft->scale * (fft->callbacks ? RP_FFT_LOAD_FACTOR : 1);
}

static rp_error *transform_groups(void *context, size_t worker)
{
    job *self = context;
    const rp_fft *fft = self->fft, *group = &self->group;
    bool is_long = rp_fftw_wider(fft) == RP_FFTW_LONG;
    void *in = self->of[worker].in, *out = self->of[worker].out;
    size_t size = rp_type_size(fft->type);
    for (uint64_t at = worker; at * group->in.count < fft->in.count; at += self->workers) {
        uint64_t first = at * group->in.count;
        for (uint64_t i = 0; i < group->in.count; i++)
            for (unsigned part = 0; part < fft->in.parts; part++) {
                double value =
                    first + i < fft->in.count ? rp_fft_input(fft, self->x, first + i, part) : 0;
                if (is_long)
                    ((long double *)in)[i * fft->in.parts + part] = value;
                else
                    ((double *)in)[i * fft->in.parts + part] = value;
            }
        RP_TRY(rp_fftw_execute(&self->of[worker].plan));
        first = at * group->out.count;
        uint64_t reals = RP_MIN(group->out.count, fft->out.count - first) * fft->out.parts;
        for (uint64_t i = 0; i < reals; i++) {
            long double value = is_long ? ((long double *)out)[i] : ((double *)out)[i];
            value *= gain_of(fft);
            if (fft->callbacks && i % fft->out.parts == 0) value += RP_FFT_STORE_ADDEND;
            rp_element_from_double(fft->type, (double)value,
                                   self->y + (first * fft->out.parts + i) * size);
        }
    }
    return NULL;
}

static rp_error *transform(rp_op_call *call, const rp_fft *fft)
{
    enum { POINTS_A_GROUP = 1 << 14 };
    job self = {fft, *fft, .x = call->in.items->data, .y = call->out.items->data};
    rp_fft *group = &self.group;
    group->lengths[0] = RP_MIN(RP_MAX(POINTS_A_GROUP / fft->points, 1), fft->lengths[0]);
    group->in = rp_fft_dense_side(call->scratch, group, false, false);
    group->out = rp_fft_dense_side(call->scratch, group, true, false);
    uint64_t groups = (fft->lengths[0] + group->lengths[0] - 1) / group->lengths[0];
    self.workers = RP_MIN(groups, RP_MIN(rp_core_count(), RP_MOST_TASK_THREADS));
    size_t size = rp_fftw_wider(fft) == RP_FFTW_LONG ? sizeof(long double) : sizeof(double);
    for (size_t i = 0; i < self.workers; i++) {
        RP_TRY(
            rp_host_memory(call->scratch, group->in.count * fft->in.parts, size, &self.of[i].in));
        RP_TRY(rp_host_memory(call->scratch, group->out.count * fft->out.parts, size,
                              &self.of[i].out));
        RP_TRY(rp_fftw_plan_new(call->scratch, rp_fftw_wider(fft), group, self.of[i].in,
                                self.of[i].out, &self.of[i].plan));
    }
    return rp_parallel_for(self.workers, transform_groups, &self);
}

static void set_rule(const rp_fft *fft, rp_operand *output, double gain)
{
    rp_operand reals = {.view.type = fft->type, .data = output->data};
    long double squares = 0;
    double peak = 0;
    for (uint64_t i = 0, count = output->view.range.size / rp_type_size(fft->type); i < count;
         i++) {
        double value = fabs(rp_oracle_load(&reals, i));
        if (!isfinite(value)) continue;
        peak = RP_MAX(peak, value);
        squares += (long double)value * value;
    }
    double epsilon = fft->type == RP_F16 ? 9.77e-4 : fft->type == RP_F32 ? 3.75e-5 : 1e-15;
    /* As rocFFT has them, the rules leave no room at length 1, nor for a last place at 2. */
    double points = (double)fft->points;
    double of_peak = fmax(log(points), 1), of_rms = sqrt(fmax(log2(points), 1));
    /* Subnormals are rounded by an amount that is not in proportion to them. */
    double underflow = peak > 0 ? 2 * gain * of_rms * rp_type_spacing(fft->type, 0) : 0;
    output->rule =
        (rp_rule){.kind = RP_RULE_NORMS,
                  .atol = of_peak * (epsilon * peak + underflow),
                  .rms = of_rms * epsilon * (double)sqrtl(squares / output->count) + underflow};
}

/* Adds what the errors of the input can become. */
static void carry_errors(const rp_fft *fft, const rp_operand *x, rp_operand *y, rp_operand *back)
{
    long double squares = 0;
    double largest = 0, largest_sum = 0, sum = 0;
    for (uint64_t i = 0, each = x->count / fft->lengths[0]; i < x->count; i++) {
        sum = (i % each ? sum : 0) + x->error[i];
        largest_sum = fmax(largest_sum, sum);
        largest = fmax(largest, x->error[i]);
        squares += (long double)x->error[i] * x->error[i];
    }
    double copies = fft->real && fft->inverse ? 2 : 1; /* of each input, in the whole spectrum */
    y->rule.atol += (double)gain_of(fft) * copies * largest_sum;
    y->rule.rms += (double)gain_of(fft) * (double)sqrtl(copies * squares * fft->points / y->count);
    if (!back) return;
    back->rule.atol += largest;
    back->rule.rms += (double)sqrtl(squares / back->count);
}

void rp_fft_set_rules(const rp_fft *fft, const rp_operand *x, rp_operand *y, rp_operand *back)
{
    set_rule(fft, y, sqrt((double)fft->points));
    if (back) set_rule(fft, back, 1);
    if (x->error) carry_errors(fft, x, y, back);
}

rp_error *rp_fft_oracle(rp_op_call *call, const rp_fft *fft)
{
    const rp_operand *x = call->in.items;
    rp_operand *y = call->out.items, *back = call->out.count > 1 ? y + 1 : NULL;
    RP_TRY(transform(call, fft));
    if (back) memcpy(back->data, x->data, x->view.range.size);
    rp_fft_set_rules(fft, x, y, back);
    return NULL;
}
