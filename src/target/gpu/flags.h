/* A program's compile options, in the words of each GPU compiler. */
#ifndef RP_TARGET_GPU_FLAGS_H
#define RP_TARGET_GPU_FLAGS_H

#include "target/gpu/library.h"

/* The defaults, then `options`, then REPRISE_GPUFLAGS. */
rp_strings rp_gpu_flags(rp_arena *arena, rp_vendor vendor, const char *architecture,
                        rp_strings options);

#endif
