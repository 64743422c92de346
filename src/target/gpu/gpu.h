/* The `hip` and `cuda` targets. */
#ifndef RP_TARGET_GPU_GPU_H
#define RP_TARGET_GPU_GPU_H

#include "target/gpu/library.h"
#include "target/target.h"

/* RP_FAILED if a variable names a toolkit or a runtime, and that is missing or does not load. */
rp_error *rp_gpu_check_named_toolkit(rp_arena *arena, rp_vendor vendor);

/* RP_ABSENT if there is no such device; RP_FAILED if its driver or a named toolkit is broken. */
rp_error *rp_gpu_open(rp_arena *arena, rp_vendor vendor, int ordinal, rp_target_options options,
                      rp_target **out_target);

#endif
