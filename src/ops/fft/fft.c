/* The operator FFT. */
#include "ops/fft/fft.h"

#include <math.h>

typedef struct {
    rp_fft fft, back; /* the second is the round trip's */
    rp_fft_gpu_plan *gpu, *gpu_back;
} fft_plan;

/* Any shape will do, and so will pairs of reals for complex numbers. */
static rp_error *check_operand(rp_op_call *call, const rp_fft *fft, bool is_output,
                               const rp_operand *operand)
{
    rp_view due = rp_fft_operand(call->arena, fft, is_output), given = operand->view;
    if ((given.type == due.type || given.type == fft->type) && given.range.size == due.range.size)
        return NULL;
    return rp_operand_expect(operand, due.type, due.shape);
}

static rp_error *check(rp_op_call *call)
{
    fft_plan *plan = call->plan = RP_NEW(call->arena, fft_plan, 1);
    const rp_fft *fft = &plan->fft;
    RP_TRY(
        rp_wrap(rp_fft_parse(call->arena, rp_op_text(call, "token", NULL), &plan->fft), "token"));
    RP_TRY(check_operand(call, fft, false, &call->in.items[0]));
    RP_TRY(check_operand(call, fft, true, &call->out.items[0]));
    call->algorithm =
        rp_format(call->arena, "%s %s", fft->real ? "real" : "complex", rp_type_name(fft->type));
    if (call->out.count == 1) return NULL;
    if (fft->inverse) return rp_fail(RP_INVALID, "only a forward transform has a round trip");
    plan->back = *fft;
    plan->back.inverse = true;
    plan->back.scale = 1;
    plan->back.in = fft->out;
    plan->back.out = fft->in;
    return check_operand(call, fft, false, &call->out.items[1]);
}

static rp_error *check_support(const rp_fft *fft)
{
    return fft->unsupported ? rp_fail(RP_DECLINED, "%s", fft->unsupported) : NULL;
}

static rp_error *prepare(rp_op_call *call)
{
    fft_plan *plan = call->plan;
    RP_TRY(check_support(&plan->fft));
    if (call->target->is_host) {
        if (plan->fft.scale != 1) return rp_fail(RP_DECLINED, "FFTW has no scale factor (scale)");
        return rp_fftw_load(call, plan->fft.type == RP_F64 ? RP_FFTW_DOUBLE : RP_FFTW_FLOAT);
    }
    RP_TRY(rp_fft_gpu_plan_new(call, &plan->fft, &plan->gpu));
    if (call->out.count == 1) return NULL;
    return rp_wrap(rp_fft_gpu_plan_new(call, &plan->back, &plan->gpu_back), "the round trip");
}

static rp_error *run(rp_op_call *call)
{
    fft_plan *plan = call->plan;
    const rp_fft *fft = &plan->fft;
    const rp_operand *y = call->out.items;
    RP_TRY(rp_fft_apply(call, fft, plan->gpu, call->in.items, 1, y, 1));
    if (call->out.count == 1) return NULL;
    /* N times the input may be beyond a half, so an exact part of the division comes first. */
    double before = fft->type == RP_F16 ? ldexp(1, -ilogb((double)fft->points) / 2) : 1;
    long double after = 1 / ((long double)fft->points * before * fft->scale);
    return rp_wrap(rp_fft_apply(call, &plan->back, plan->gpu_back, y, before, y + 1, after),
                   "the round trip");
}

static rp_error *prepare_oracle(rp_op_call *call)
{
    const fft_plan *plan = call->plan;
    RP_TRY(check_support(&plan->fft));
    return rp_fftw_load(call, rp_fftw_wider(&plan->fft));
}

static rp_error *oracle(rp_op_call *call)
{
    return rp_fft_oracle(call, &((const fft_plan *)call->plan)->fft);
}

const rp_op rp_op_fft = {
    RP_OPERATOR("FFT", 1, 1, 2),
    .attributes = (const rp_op_attribute[]){{"token", RP_ATTRIBUTE_TEXT, true}, {0}},
    .prepare = prepare,
    .prepare_oracle = prepare_oracle,
};
