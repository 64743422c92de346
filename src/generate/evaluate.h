/* The right answer of a generated kernel, worked out with no compiler. */
#ifndef RP_GENERATE_EVALUATE_H
#define RP_GENERATE_EVALUATE_H

#include "generate/kernel.h"

/* For each statement that gives a scalar or an output, the value that it last gave in each thread.
 * NULL if the kernel has no one answer: some threads miss a shuffle, a vote or a barrier. */
const uint64_t **rp_gen_evaluate(rp_arena *arena, const rp_gen_kernel *kernel);

#endif
