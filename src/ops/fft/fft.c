/* The operator FFT. */
#include "ops/device.h"
#include "ops/fft/bricks.h"
#include "ops/fft/fftw.h"
#include "ops/fft/plan.h"
#include "ops/fft/ranks/remote.h"
#include "ops/fft/split.h"
#include "ops/oracle.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    rp_fft fft, back; /* the second is the round trip's */
    rp_fft_plan *plan, *back_plan;
    rp_fft_remote *remote; /* in place of the plan, if ranks do the transform */
} fft_step;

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
    fft_step *step = call->plan = RP_NEW(call->arena, fft_step, 1);
    const rp_fft *fft = &step->fft;
    RP_TRY(
        rp_wrap(rp_fft_parse(call->arena, rp_op_text(call, "token", NULL), &step->fft), "token"));
    RP_TRY(check_operand(call, fft, false, &call->in.items[0]));
    RP_TRY(check_operand(call, fft, true, &call->out.items[0]));
    call->algorithm =
        rp_format(call->arena, "%s %s", fft->real ? "real" : "complex", rp_type_name(fft->type));
    if (call->out.count == 1) return NULL;
    if (fft->inverse) return rp_fail(RP_INVALID, "only a forward transform has a round trip");
    step->back = *fft;
    step->back.inverse = true;
    step->back.scale = 1;
    step->back.in = fft->out;
    step->back.out = fft->in;
    step->back.bricks[0] = fft->bricks[1];
    step->back.bricks[1] = fft->bricks[0];
    return check_operand(call, fft, false, &call->out.items[1]);
}

static rp_error *check_support(const rp_op_call *call, const rp_fft *fft)
{
    if (fft->unsupported) return rp_fail(RP_DECLINED, "%s", fft->unsupported);
    if (call->out.count == 1 || rp_fft_has_round_trip(fft)) return NULL;
    return rp_fail(RP_DECLINED, "a transform with bricks or callbacks has no round trip");
}

static rp_error *prepare_bricks(rp_op_call *call, fft_step *step)
{
    const rp_fft_distributor *library = rp_fft_distributor_for(call);
    rp_fft *fft = &step->fft;
    uint64_t asked = fft->gpus;
    RP_TRY(library->arrange(call, fft));
    size_t most = RP_MAX(fft->bricks[0].count, fft->bricks[1].count);
    if (most < asked)
        rp_op_warn(call, rp_format(call->arena,
                                   "the token names %" PRIu64
                                   " devices, and the transform has slabs for %zu",
                                   asked, most));
    rp_strings hosts = {0};
    RP_TRY(rp_fft_rank_count(fft) > 1 ? rp_fft_remote_new(call, fft, &step->remote, &hosts)
                                      : library->plan_new(call, fft, 0, &step->plan));
    if (rp_fft_is_distributed(fft)) rp_fft_describe_split(call, fft, hosts);
    return NULL;
}

static rp_error *prepare(rp_op_call *call)
{
    fft_step *step = call->plan;
    const rp_fft *fft = &step->fft;
    bool on_host = call->target->is_host;
    RP_TRY(check_support(call, fft));
    if (rp_fft_is_distributed(fft) || (fft->callbacks && !on_host && rp_op_vendor(call) == RP_HIP))
        return prepare_bricks(call, step);
    rp_error *(*plan_new)(rp_op_call *, const rp_fft *, rp_fft_plan **) =
        on_host ? rp_fft_host_plan_new : rp_fft_gpu_plan_new;
    RP_TRY(plan_new(call, fft, &step->plan));
    if (call->out.count == 1) return NULL;
    return rp_wrap(plan_new(call, &step->back, &step->back_plan), "the round trip");
}

/* The host does the moving, so a GPU's operands are copied. */
static rp_error *apply(rp_op_call *call, rp_fft_plan *plan, const rp_operand *x, double before,
                       const rp_operand *y, long double after)
{
    if (call->target->is_host)
        return rp_fft_apply(call, plan, x->data, before, y->data, after, false);
    RP_SCRATCH(scratch);
    void *copy;
    RP_TRY(rp_host_memory(scratch, RP_MAX(x->view.range.size, y->view.range.size), 1, &copy));
    RP_TRY(rp_op_download(call, copy, x->address, x->view.range.size));
    RP_TRY(rp_fft_apply(call, plan, copy, before, copy, after, false));
    return rp_op_upload(call, y->address, copy, y->view.range.size);
}

static rp_error *run(rp_op_call *call)
{
    const fft_step *step = call->plan;
    const rp_fft *fft = &step->fft;
    const rp_operand *y = call->out.items;
    if (step->remote) return rp_fft_remote_run(call, step->remote);
    RP_TRY(apply(call, step->plan, call->in.items, 1, y, 1));
    if (call->out.count == 1) return NULL;
    /* N times the input may be beyond a half, so an exact part of the division comes first. */
    double before = fft->type == RP_F16 ? ldexp(1, -ilogb((double)fft->points) / 2) : 1;
    long double after = 1 / ((long double)fft->points * before * fft->scale);
    return rp_wrap(apply(call, step->back_plan, y, before, y + 1, after), "the round trip");
}

static rp_error *prepare_oracle(rp_op_call *call)
{
    const fft_step *step = call->plan;
    RP_TRY(check_support(call, &step->fft));
    return rp_fftw_load(call, rp_fftw_wider(&step->fft));
}

static rp_error *oracle(rp_op_call *call)
{
    return rp_fft_oracle(call, &((const fft_step *)call->plan)->fft);
}

const rp_op rp_op_fft = {
    RP_OPERATOR("FFT", 1, 1, 2),
    .attributes = (const rp_op_attribute[]){{"token", RP_ATTRIBUTE_TEXT, true}, {0}},
    .prepare = prepare,
    .prepare_oracle = prepare_oracle,
};
