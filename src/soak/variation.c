#include "soak/variation.h"

#include "program/seldom_varying.h"

/* A step varies if it differs so many times, before it has been steady so many. */
enum { TIMES_TO_VARY = 3, TIMES_TO_BE_STEADY = 12 };

typedef struct {
    uint64_t differed, steady; /* in the runs that were wrong */
} history;

struct rp_step_variation {
    const rp_program *program;
    uint64_t first_doubted; /* a golden says nothing of the steps after one that varied */
    uint64_t first_varying; /* in the golden */
    history *of_step;
};

/* Another GPU runs the same kernels, and its atomics have no order either. The host's have. */
static const rp_golden *witness(const rp_build *build, const rp_recording *recording)
{
    const rp_golden *found = build->golden;
    RP_EACH (golden, recording->goldens)
        if (!build->golden && rp_is_listed(golden->target, RP_GPU_FAMILIES)) found = golden;
    return found && found->repeats > 1 && found->changes.count ? found : NULL;
}

rp_step_variation *rp_step_variation_new(rp_arena *arena, const rp_build *build,
                                         const rp_recording *recording)
{
    const rp_program *program = build->program;
    const rp_golden *golden = witness(build, recording);
    rp_step_variation *self = RP_NEW(arena, rp_step_variation, 1);
    *self = (rp_step_variation){program, .first_varying = RP_NONE,
                                .of_step = RP_NEW(arena, history, program->steps.count)};
    if (golden) self->first_doubted = self->first_varying = rp_golden_first_varying_step(golden);
    for (uint64_t step = 0; golden != build->golden && step < program->steps.count; step++)
        if (program->steps.items[step].op) self->first_doubted = RP_MIN(self->first_doubted, step);
    RP_EACH (call, program->calls)
        if (call->steps.count && rp_call_seldom_varies(call))
            self->first_doubted = RP_MIN(self->first_doubted, call->steps.items[0]);
    return self;
}

bool rp_step_may_vary(const rp_step_variation *variation, uint64_t step)
{
    return step >= variation->first_doubted &&
           variation->program->steps.items[step].kind >= RP_STEP_LAUNCH;
}

bool rp_any_step_may_vary(const rp_step_variation *variation, uint64_t last)
{
    return last >= variation->first_doubted;
}

rp_step_nature rp_step_differed(rp_step_variation *variation, uint64_t step, uint64_t right_runs)
{
    for (uint64_t earlier = 0; earlier < step; earlier++)
        variation->of_step[earlier].steady++;
    history *it = &variation->of_step[step];
    it->differed++;
    if (step == variation->first_varying) return RP_STEP_VARIES;
    if (!rp_step_may_vary(variation, step) || it->steady + right_runs > TIMES_TO_BE_STEADY)
        return RP_STEP_STEADY;
    return it->differed >= TIMES_TO_VARY ? RP_STEP_VARIES : RP_STEP_UNDECIDED;
}

bool rp_steps_vary_alike(const rp_step_variation *variation, uint64_t step, uint64_t other)
{
    const rp_launch *one = variation->program->steps.items[step].launch;
    const rp_launch *another = variation->program->steps.items[other].launch;
    return step == other ||
           (one && another && rp_step_may_vary(variation, other) &&
            one->module == another->module && rp_same_text(one->kernel, another->kernel));
}
