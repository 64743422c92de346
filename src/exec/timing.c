#include "exec/timing.h"

#include <stdlib.h>

void rp_timings_add(rp_arena *arena, rp_timings *timings, const double *seconds)
{
    if (timings->runs < RP_MOST_TIMED_RUNS)
        timings->of_run[timings->runs++] =
            rp_copy(arena, seconds, timings->steps * sizeof *seconds);
}

static int compare_seconds(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return RP_COMPARE(left, right);
}

static rp_timing summarise(const rp_timings *timings, size_t first_step, size_t step_count)
{
    double sums[RP_MOST_TIMED_RUNS] = {0};
    size_t runs = timings->runs;
    if (!runs) return (rp_timing){0};
    for (size_t run = 0; run < runs; run++)
        for (size_t step = first_step; step < first_step + step_count; step++)
            sums[run] += timings->of_run[run][step];
    qsort(sums, runs, sizeof *sums, compare_seconds);
    return (rp_timing){.seconds = (sums[(runs - 1) / 2] + sums[runs / 2]) / 2,
                       .spread = sums[runs - 1] - sums[0]};
}

rp_timing rp_timings_of_step(const rp_timings *timings, size_t step)
{
    return summarise(timings, step, 1);
}

double rp_timings_best(const rp_timings *timings, size_t step)
{
    double best = timings->of_run[0][step];
    for (size_t run = 1; run < timings->runs; run++)
        best = RP_MIN(best, timings->of_run[run][step]);
    return best;
}

rp_timing rp_timings_total(const rp_timings *timings)
{
    return summarise(timings, 0, timings->steps);
}

void rp_timings_store(rp_arena *arena, const rp_timings *timings, rp_golden *golden)
{
    for (size_t step = 0; step < timings->steps; step++)
        *RP_PUSH(arena, golden->timings) = rp_timings_of_step(timings, step);
}
