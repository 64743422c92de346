#include "judge/slowdown.h"

#include "base/text.h"
#include "result/result.h"

/* Less than this is the jitter of a launch, or of starting threads, whatever the spread was. */
static const double LEAST_NOISE_ON_GPU = 10e-6, LEAST_NOISE_ON_HOST = 500e-6;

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

static json_t *slowdown_json(measure it, uint64_t step, bool whole)
{
    return json_pack("{so sb sf sf sf}", "step", rp_json_count(step), "all_steps", whole, "seconds",
                     it.best, "golden", it.golden.seconds, "spread", it.golden.spread);
}

static json_t *find_slowdown(const rp_timings *timings, const rp_program *program,
                             const rp_golden *golden, double ratio, double least_noise)
{
    measure sum = {0};
    uint64_t worst = RP_NONE;
    double worst_loss = 0;
    for (size_t step = 0; step < timings->steps; step++) {
        rp_step_kind kind = program->steps.items[step].kind;
        if (kind != RP_STEP_LAUNCH && kind != RP_STEP_OPERATOR) continue;
        measure it = {rp_timings_best(timings, step), rp_timings_of_step(timings, step).seconds,
                      golden->timings.items[step]};
        if (is_slower(it, ratio, least_noise)) return slowdown_json(it, step, false);
        sum.best += it.best;
        sum.median += it.median;
        sum.golden.seconds += it.golden.seconds;
        sum.golden.spread += it.golden.spread;
        if (it.best - it.golden.seconds <= worst_loss) continue;
        worst = step;
        worst_loss = it.best - it.golden.seconds;
    }
    /* Many short steps can each hide in the jitter. */
    return is_slower(sum, ratio, least_noise) ? slowdown_json(sum, worst, true) : NULL;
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

void rp_slowdown_measure(const rp_timings *timings, const rp_program *program,
                         const rp_golden *golden, const rp_target *target, double ratio,
                         json_t *result)
{
    if (!timings->runs) return;
    const char *obstacle = why_not_comparable(golden, target, timings->steps);
    if (obstacle) {
        if (ratio > 0) rp_json_set_text(result, "untimed", obstacle);
        return;
    }
    double total = 0;
    RP_EACH (timing, golden->timings)
        total += timing->seconds;
    json_object_set_new(json_object_get(result, "seconds"), "golden", json_real(total));
    double least_noise = target->is_host ? LEAST_NOISE_ON_HOST : LEAST_NOISE_ON_GPU;
    json_t *slowdown =
        ratio > 0 ? find_slowdown(timings, program, golden, ratio, least_noise) : NULL;
    if (slowdown) json_object_set_new(result, "slowdown", slowdown);
}

void rp_slowdown_confirm(const rp_program *program, json_t *result)
{
    const char *untimed = rp_json_get_text(result, "untimed");
    if (untimed && rp_verdict_passes(rp_result_verdict(result)))
        rp_result_raise(result, RP_VERDICT_UNCHECKED, untimed);
    json_object_del(result, "untimed");
    const json_t *slowdown = json_object_get(result, "slowdown");
    uint64_t step = rp_json_get_count(slowdown, "step");
    if (!slowdown || step >= program->steps.count) return;
    RP_SCRATCH(scratch);
    double now = json_number_value(json_object_get(slowdown, "seconds")) * 1e3;
    double before = json_number_value(json_object_get(slowdown, "golden")) * 1e3;
    double spread = json_number_value(json_object_get(slowdown, "spread")) * 1e3;
    const char *what = rp_step_text(scratch, program, step);
    if (rp_json_get_flag(slowdown, "all_steps"))
        what = rp_format(scratch, "all steps, and most of all %s", what);
    const char *times = before > 0 ? rp_format(scratch, "%.2f times", now / before) : "against";
    rp_result_raise(result, RP_VERDICT_SLOWER,
                    rp_format(scratch, "%s: %.4g ms at best, %s the golden's %.4g ms (spread %.4g)",
                              what, now, times, before, spread));
    rp_result_set_step(result, program, step);
}
