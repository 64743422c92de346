/* A library's Fourier transforms, by the oracle and the rules of the operator FFT. */
#include "audit/oracles/oracles.h"
#include "audit/scalars.h"
#include "ops/fft/elements.h"
#include "ops/fft/fftw.h"
#include "ops/library_tokens.h"
#include "ops/oracle.h"
#include "program/library_calls.h"

/* FFTW would take minutes over one, with no sign of life. */
enum { MOST_POINTS = 1 << 27 };

typedef struct {
    rp_strided output;
    rp_operand expected; /* as real numbers */
    double most, most_rms;
    double *most_of_member; /* of each transform of the batch */
} transform;

static bool knows(const char *name)
{
    return rp_same_text(name, RP_LIBRARY_TRANSFORM);
}

static void hold_to(const transform *self, double bound, rp_exam_tally *tally)
{
    unsigned parts = rp_parts_of(&self->output);
    rp_strided merged = rp_strided_merged(&self->output);
    uint64_t each = rp_strided_count_from(&self->output, 1);
    for (uint64_t i = 0, count = rp_strided_count(&merged); i < count; i++)
        for (unsigned part = 0; part < parts; part++) {
            double value = rp_oracle_load(&self->expected, i * parts + part);
            double error = RP_MIN(bound, self->most_of_member[i / each]);
            rp_expect_part(tally, &merged, rp_strided_offset(&merged, i), part,
                           (rp_estimate){.value = value, .error = error});
        }
}

/* Where the rule of the RMS is broken, the elements that lie beyond it are the wrong ones. */
static void visit(const void *plan, uint64_t place, rp_exam_tally *tally)
{
    (void)place;
    const transform *self = plan;
    hold_to(self, self->most, tally);
    if (tally->wrong ||
        !(sqrt(tally->error_squares / (double)self->expected.count) > self->most_rms))
        return;
    *tally = (rp_exam_tally){0};
    hold_to(self, self->most_rms * M_SQRT1_2, tally);
}

/* Libraries differ in what they make of the part of a spectrum that is not Hermitian. */
static rp_error *allow_for_asymmetry(rp_arena *arena, const rp_fft *fft, rp_operand *x)
{
    rp_operand reals = {.view.type = fft->type, .data = x->data};
    RP_TRY(rp_host_memory(arena, x->count, sizeof *x->error, &x->error));
    for (uint64_t i = 0; i < x->count; i++)
        x->error[i] = hypot(rp_oracle_load(&reals, 2 * i) - rp_fft_input(fft, x->data, i, 0),
                            rp_oracle_load(&reals, 2 * i + 1) - rp_fft_input(fft, x->data, i, 1));
    return NULL;
}

/* The rules go by the batch's largest values, and real data may have quiet members beside those. */
static rp_error *bound_members(rp_arena *arena, const rp_fft *fft, const rp_operand *x,
                               const rp_operand *y, double **out_bounds)
{
    enum { ROOM = 4 }; /* since the worst of many small members is worse than their whole */
    uint64_t batch = fft->lengths[0];
    RP_TRY(rp_host_memory(arena, batch, sizeof **out_bounds, out_bounds));
    rp_fft one = *fft;
    one.lengths[0] = 1;
    for (uint64_t i = 0; i < batch; i++) {
        rp_operand in = {.count = x->count / batch}, out = {.count = y->count / batch};
        if (x->error) in.error = x->error + i * in.count;
        out.view.range.size = y->view.range.size / batch;
        out.data = (char *)y->data + i * out.view.range.size;
        rp_fft_set_rules(&one, &in, &out, NULL);
        /* A library may do two real transforms as one complex one. */
        for (uint64_t near = i - (fft->real && i); near <= i + fft->real && near < batch; near++)
            (*out_bounds)[near] = RP_MAX((*out_bounds)[near], ROOM * out.rule.atol);
    }
    return NULL;
}

static rp_error *work_out(rp_exam *exam, const rp_strided *input, transform *self)
{
    RP_SCRATCH(scratch);
    rp_fft fft;
    const char *token = rp_dense_transform_token(scratch, exam->call);
    RP_TRY(rp_fft_parse(scratch, token ? token : "", &fft));
    fft.scale = rp_exam_number(exam, "scale", 1);
    if (fft.unsupported || fft.points > MOST_POINTS) return rp_fail(RP_DECLINED, "too large");
    rp_operand x = {.view = rp_fft_operand(scratch, &fft, false), .count = fft.in.count};
    rp_operand y = {.view = rp_fft_operand(scratch, &fft, true), .count = fft.out.count};
    if (input->type != x.view.type || self->output.type != y.view.type ||
        !rp_shape_equal(x.view.shape, (rp_shape){(uint64_t *)input->shape, input->rank, 0}) ||
        !rp_shape_equal(y.view.shape, (rp_shape){self->output.shape, self->output.rank, 0}))
        return rp_fail(RP_INVALID, "its tensors do not fit it");
    RP_TRY(rp_fftw_open(scratch, rp_fftw_wider(&fft), &(rp_component){0}));
    RP_TRY(rp_host_memory(scratch, x.view.range.size, 1, &x.data));
    RP_TRY(rp_host_memory(exam->arena, y.view.range.size, 1, &y.data));
    rp_strided_pack(input, x.data);
    if (fft.real && fft.inverse) RP_TRY(allow_for_asymmetry(scratch, &fft, &x));
    RP_TRY(rp_fft_oracle(&(rp_op_call){.in = {&x, 1, 1}, .out = {&y, 1, 1}, .scratch = scratch},
                         &fft));
    self->expected = (rp_operand){.view.type = fft.type, .count = y.count, .data = y.data};
    self->most = y.rule.atol;
    self->most_rms = y.rule.rms;
    return bound_members(exam->arena, &fft, &x, &y, &self->most_of_member);
}

static bool plan(rp_exam *exam)
{
    rp_strided input = rp_exam_input(exam, "input");
    transform self = {.output = rp_exam_output(exam, "output")};
    rp_error *error = work_out(exam, &input, &self);
    bool can_judge = !error;
    rp_error_free(error);
    if (can_judge) rp_exam_add(exam, visit, &self, sizeof self, 1, 1, INFINITY);
    return can_judge;
}

const rp_call_oracle rp_oracle_of_library_transforms = {"transform", knows, plan,
                                                        .spreads_nan = true};
