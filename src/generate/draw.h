/* Drawing kernels at random. */
#ifndef RP_GENERATE_DRAW_H
#define RP_GENERATE_DRAW_H

#include "generate/kernel.h"

/* It depends on the two numbers alone, and has one right answer. */
rp_gen_kernel rp_gen_draw(rp_arena *arena, uint64_t seed, uint64_t number);

#endif
