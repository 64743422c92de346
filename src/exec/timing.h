/* The times of steps, over repeats. */
#ifndef RP_EXEC_TIMING_H
#define RP_EXEC_TIMING_H

#include "archive/recording.h"

/* Later runs add nothing to a median, and would cost memory. */
enum { RP_MOST_TIMED_RUNS = 31 };

typedef struct {
    size_t steps, runs;
    const double *of_run[RP_MOST_TIMED_RUNS];
} rp_timings;

/* Copies the seconds of each step. */
void rp_timings_add(rp_arena *arena, rp_timings *timings, const double *seconds);

/* These two need at least one run. */
rp_timing rp_timings_of_step(const rp_timings *timings, size_t step);
double rp_timings_best(const rp_timings *timings, size_t step);

/* Of whole runs; zeros if there were none. */
rp_timing rp_timings_total(const rp_timings *timings);
void rp_timings_store(rp_arena *arena, const rp_timings *timings, rp_golden *golden);

#endif
