/* A kernel with another operation in the place of one of its own. */
#ifndef RP_GENERATE_REPLACE_H
#define RP_GENERATE_REPLACE_H

#include "generate/kernel.h"

/* Appends those that the table gives for the RP_GEN_COMPUTE at `at`, of other families than its
 * own. Each takes the operands that fit it, and new constants for the rest. The statement keeps its
 * index. */
void rp_gen_replace(rp_arena *arena, const rp_gen_kernel *kernel, size_t at,
                    rp_gen_operations table, rp_gen_kernels *kernels);

#endif
