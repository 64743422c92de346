/* A program's compile options, in the words of each GPU compiler. */
#ifndef RP_TARGET_GPU_FLAGS_H
#define RP_TARGET_GPU_FLAGS_H

#include "target/gpu/library.h"
#include "target/target.h"

/* REPRISE_GPUFLAGS, or NULL. */
const char *rp_gpu_user_flags(void);

/* The defaults, then `options`, then the words of `user_flags`, which may be NULL. */
rp_strings rp_gpu_flags(rp_arena *arena, rp_vendor vendor, const char *architecture,
                        rp_strings options, const char *user_flags);

/* Takes such flags, and lets each switch that is set outrank them. */
rp_strings rp_gpu_switch_flags(rp_arena *arena, rp_vendor vendor, rp_strings flags,
                               const rp_switches *switches);

/* The -D options for what a compiler defines by itself for "sm_90" or "gfx90a", as one text. */
const char *rp_gpu_architecture_macros(rp_arena *arena, rp_vendor vendor, const char *architecture);

#endif
