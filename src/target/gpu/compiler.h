/* hiprtc and NVRTC. Neither needs a device. */
#ifndef RP_TARGET_GPU_COMPILER_H
#define RP_TARGET_GPU_COMPILER_H

#include "target/gpu/library.h"
#include "target/target.h"

typedef struct rp_gpu_compiler rp_gpu_compiler;

/* NVRTC, or the HIP runtime and then its hiprtc. */
rp_error *rp_gpu_compiler_load(rp_arena *arena, rp_vendor vendor, rp_library *out_library);

/* `architecture` is "gfx90a" or "sm_90", say; one that hiprtc does not know kills the process.
 * `target` gives the options and the name in traces, and counts the time.
 * RP_ABSENT if it is not installed. */
rp_error *rp_gpu_compiler_open(rp_arena *arena, rp_target *target, rp_vendor vendor,
                               const char *architecture, rp_gpu_compiler **out_compiler);

/* Compiles a source module, or finds it in the cache. The names of the binary give each kernel
 * and variable as it is linked, and each kernel's signature under rp_gpu_signature_name. */
rp_error *rp_gpu_compile(rp_gpu_compiler *compiler, rp_arena *arena, const rp_unit *unit,
                         rp_binary *out_binary);

/* Some of reprise's own files in kernels/, with spaces between. Their kernels are extern "C". */
rp_error *rp_gpu_compile_embedded(rp_gpu_compiler *compiler, rp_arena *arena, const char *names,
                                  rp_binary *out_binary);

const char *rp_gpu_signature_name(rp_arena *arena, const char *kernel);

/* Adds the compiler's libraries and flags. */
void rp_gpu_compiler_describe(const rp_gpu_compiler *compiler, rp_arena *arena, rp_stack *stack);

#endif
