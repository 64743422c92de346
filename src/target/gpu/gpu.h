/* The `hip` and `cuda` targets. */
#ifndef RP_TARGET_GPU_GPU_H
#define RP_TARGET_GPU_GPU_H

#include "target/gpu/library.h"
#include "target/target.h"

/* RP_ABSENT if there is no such device; RP_FAILED if its driver does not start. */
rp_error *rp_gpu_open(rp_arena *arena, rp_vendor vendor, int ordinal, rp_target_options options,
                      rp_target **out_target);

#endif
