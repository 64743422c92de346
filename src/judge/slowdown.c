#include "judge/slowdown.h"

#include "base/text.h"
#include "program/describe.h"
#include "result/result.h"

/* Less than this is the jitter of a launch, or of starting threads, whatever the spread was. */
static const double LEAST_NOISE_ON_GPU = 10e-6, LEAST_NOISE_ON_HOST = 500e-6;
/* After a long step a launch starts late, by 25 us on an H200. A smaller loss than this may be
 * another step's doing. */
static const double LEAST_CERTAIN_LOSS = 100e-6;

typedef struct {
    double best, median;
    rp_timing golden;
} measure;

/* Interference only ever adds time, so it is the best run that must be slow. */
static bool is_slower(measure it, double ratio, double least_noise)
{
    double noise = RP_MAX(it.golden.spread + (it.median - it.best), least_noise);
    return it.best > ratio * it.golden.seconds && it.best > it.golden.seconds + noise;
}

static rp_slowdown *new_slowdown(rp_arena *arena, measure it, uint64_t step, bool all_steps)
{
    rp_slowdown found = {step, all_steps, it.best, it.golden.seconds, it.golden.spread};
    return rp_copy(arena, &found, sizeof found);
}

static rp_slowdown *find_slowdown(rp_arena *arena, const rp_timings *timings,
                                  const rp_program *program, const rp_golden *golden, double ratio,
                                  double least_noise)
{
    measure sum = {0};
    uint64_t worst = RP_NONE;
    double worst_loss = 0;
    rp_slowdown *first_small = NULL;
    for (size_t step = 0; step < timings->steps; step++) {
        rp_step_kind kind = program->steps.items[step].kind;
        if (kind != RP_STEP_LAUNCH && kind != RP_STEP_OPERATOR) continue;
        measure it = {rp_timings_best(timings, step), rp_timings_of_step(timings, step).seconds,
                      golden->timings.items[step]};
        double loss = it.best - it.golden.seconds;
        if (is_slower(it, ratio, least_noise)) {
            if (loss >= LEAST_CERTAIN_LOSS) return new_slowdown(arena, it, step, false);
            if (!first_small) first_small = new_slowdown(arena, it, step, false);
        }
        sum.best += it.best;
        sum.median += it.median;
        sum.golden.seconds += it.golden.seconds;
        sum.golden.spread += it.golden.spread;
        if (loss <= worst_loss) continue;
        worst = step;
        worst_loss = loss;
    }
    if (first_small) return first_small;
    /* Many short steps can each hide in the jitter. */
    return is_slower(sum, ratio, least_noise) ? new_slowdown(arena, sum, worst, true) : NULL;
}

static const char *why_not_comparable(const rp_golden *golden, const rp_target *target,
                                      size_t steps)
{
    if (rp_same_text(target->family, "ref")) return "times were not compared: ref is not timed";
    if (!golden || !rp_same_text(golden->model, target->model))
        return "times were not compared: there is no golden of this model";
    if (golden->timings.count != steps)
        return "times were not compared: the golden has none for these steps";
    return NULL;
}

const char *rp_slowdown_measure(const rp_timings *timings, const rp_program *program,
                                const rp_golden *golden, const rp_target *target, double ratio,
                                rp_result *result)
{
    if (!timings->runs) return NULL;
    const char *obstacle = why_not_comparable(golden, target, timings->steps);
    if (obstacle) return ratio > 0 ? obstacle : NULL;
    result->seconds.has_golden = true;
    RP_EACH (timing, golden->timings)
        result->seconds.golden += timing->seconds;
    double least_noise = target->is_host ? LEAST_NOISE_ON_HOST : LEAST_NOISE_ON_GPU;
    if (ratio > 0)
        result->slowdown =
            find_slowdown(result->arena, timings, program, golden, ratio, least_noise);
    return NULL;
}

void rp_slowdown_confirm(const rp_program *program, const char *untimed, rp_result *result)
{
    if (untimed && rp_verdict_passes(result->verdict))
        rp_result_raise(result, RP_VERDICT_UNCHECKED, untimed);
    const rp_slowdown *slowdown = result->slowdown;
    if (!slowdown || slowdown->step >= program->steps.count) return;
    RP_SCRATCH(scratch);
    double now = slowdown->seconds * 1e3, before = slowdown->golden * 1e3;
    const char *what = rp_step_text(scratch, program, slowdown->step);
    if (slowdown->all_steps) what = rp_format(scratch, "all steps, and most of all %s", what);
    const char *times = before > 0 ? rp_format(scratch, "%.2f times", now / before) : "against";
    rp_result_raise(result, RP_VERDICT_SLOWER,
                    rp_format(scratch, "%s: %.4g ms at best, %s the golden's %.4g ms (spread %.4g)",
                              what, now, times, before, slowdown->spread * 1e3));
    rp_result_set_step(result, program, slowdown->step);
}
