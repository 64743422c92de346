#include "diff/samples.h"

#include "against/precision.h"
#include "against/settings.h"
#include "audit/sitting.h"
#include "program/call_samples.h"
#include "tensor/element.h"

#include <math.h>

/* A sum that cancels leaps too, but the calls after it do not. */
enum { FOLLOWERS = 8 };
static const double LEAP = 64, STAYS = 8;

typedef struct {
    double error, rounding;
    bool is_by_chance; /* it differs in a choice, or in its random numbers */
} point;

static double error_between(rp_type type, const uint8_t *old, const uint8_t *new, size_t size)
{
    rp_type part = rp_type_component(type);
    long double errors = 0, of_old = 0, of_new = 0;
    for (size_t at = 0; at < size; at += rp_type_size(part)) {
        long double was = rp_element_to_double(part, old + at),
                    is = rp_element_to_double(part, new + at);
        if (was == is && !isfinite(was)) continue;
        if (isnan(was) && isnan(is)) continue;
        if (!isfinite(was) || !isfinite(is)) return 1;
        errors += (is - was) * (is - was), of_old += was * was, of_new += is * is;
    }
    return errors > 0 ? (double)sqrtl(errors / RP_MAX(of_old, of_new)) : 0;
}

static bool stays(const point *points, size_t count, double level)
{
    size_t high = 0;
    count = RP_MIN(count, FOLLOWERS);
    for (size_t i = 0; i < count; i++)
        high += points[i].error > STAYS * level;
    return 2 * high > count;
}

static void find_leap(const point *points, rp_sampled *found)
{
    double level = 0;
    for (size_t i = 0; i < found->errors.count && !points[i].is_by_chance; i++) {
        level = fmax(level, points[i].rounding);
        if (points[i].error <= LEAP * level) {
            level = fmax(level, points[i].error);
            found->before = fmax(found->before, points[i].error);
        } else if (stays(points + i, found->errors.count - i, level)) {
            found->leap = found->errors.items[i].index;
            found->after = points[i].error;
            return;
        }
    }
}

rp_sampled rp_compare_samples(rp_arena *arena, rp_side a, rp_side b)
{
    RP_SCRATCH(scratch);
    rp_sampled found = {.leap = RP_NONE};
    if (!a.golden || !b.golden || !a.golden->samples.size || !b.golden->samples.size) return found;
    const uint64_t *of_a = rp_sample_starts(scratch, a.program),
                   *of_b = rp_sample_starts(scratch, b.program);
    if (of_a[a.program->calls.count] != a.golden->samples.size ||
        of_b[b.program->calls.count] != b.golden->samples.size)
        return found;
    const rp_stages *stages = rp_stages_of(scratch, a.program, b.program, rp_call_has_oracle);
    RP_LIST(point) points = {0};
    bool differs = false;
    RP_EACH (stage, stages->list) {
        const rp_call *old = rp_stage_call(stages, stage, RP_BASELINE),
                      *new = rp_stage_call(stages, stage, RP_SUBJECT);
        if (!old) continue;
        size_t in_a = (size_t)(old - a.program->calls.items),
               in_b = (size_t)(new - b.program->calls.items);
        rp_type type = rp_sampled_output(new)->type;
        double error =
            error_between(type, a.golden->samples.data + of_a[in_a],
                          b.golden->samples.data + of_b[in_b], of_b[in_b + 1] - of_b[in_b]);
        differs |= error > 0;
        *RP_PUSH(scratch, found.errors) =
            (rp_call_error){in_b, new->name, new->scope, .error = error};
        *RP_PUSH(scratch, points) = (point){
            error, ldexp(1, -(int)rp_output_precision(stages, stage, stage->outputs.items)),
            error > 0 && (!rp_type_is_float(type) || rp_stage_draws_differently(stages, stage))};
    }
    if (differs) find_leap(points.items, &found);
    if (!differs) found.errors.count = 0;
    rp_call_errors_thin(arena, &found.errors);
    return found;
}
