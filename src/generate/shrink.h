/* The kernels that are one change smaller than another. */
#ifndef RP_GENERATE_SHRINK_H
#define RP_GENERATE_SHRINK_H

#include "generate/kernel.h"

/* Smallest first, and each with one right answer. `thread` is the one whose values matter. They may
 * share memory with the kernel. Shrinking again and again comes to an end. */
rp_gen_kernels rp_gen_shrink(rp_arena *arena, const rp_gen_kernel *kernel, unsigned thread);

/* Likewise with only that thread and its inputs, or else only its warp. */
rp_gen_kernels rp_gen_fewer_threads(rp_arena *arena, const rp_gen_kernel *kernel, unsigned thread);

#endif
