/* A test double of a target: its memory is the heap, and every kernel is one C function. It
 * compiles nothing and starts no process. */
#ifndef RP_TESTS_SUPPORT_TARGET_DOUBLE_H
#define RP_TESTS_SUPPORT_TARGET_DOUBLE_H

#include "exec/build.h"

/* `launch` counts from 0 over the target's life. */
typedef rp_error *double_kernel(const float *x, float *y, unsigned launch);

/* y = 2 x, for four elements. */
double_kernel twice;

typedef struct {
    rp_target target;
    double_kernel *kernel;
    unsigned launches, live_allocations;
    uint64_t largest_allocation; /* 0 for no limit */
} target_double;

/* Of kind "double/1". */
target_double *new_target_double(rp_arena *arena, double_kernel *kernel);

/* The program of this file, whose source is k.hip, built for the target. */
rp_build build_on_double(rp_arena *arena, target_double *target, const char *program_text);

#endif
