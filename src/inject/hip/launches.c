/* The many ways to launch a kernel. */
#include "inject/hip/runtime.h"

#define LAUNCH(cooperative, extra)                                                                 \
    rp_hip_launch(call.work.arena, function, rp_hip_geometry(grid, block, shared, cooperative),    \
                  pointers, extra)

#define STUB const void *function, rp_dim3 grid, rp_dim3 block, void **pointers
RP_HIP_WORK_SPT(hipLaunchKernel, (STUB, size_t shared, void *stream),
                (function, grid, block, pointers, shared, stream), stream, LAUNCH(false, NULL))
RP_HIP_WORK_SPT(hipLaunchCooperativeKernel, (STUB, unsigned shared, void *stream),
                (function, grid, block, pointers, shared, stream), stream, LAUNCH(true, NULL))
RP_HIP_WORK(hipExtLaunchKernel,
            (STUB, size_t shared, void *stream, void *start, void *stop, int flags),
            (function, grid, block, pointers, shared, stream, start, stop, flags), stream,
            LAUNCH(false, NULL))

#define SIZES uint32_t gx, uint32_t gy, uint32_t gz, uint32_t bx, uint32_t by, uint32_t bz
#define GEOMETRY(cooperative)                                                                      \
    rp_hip_geometry((rp_dim3){gx, gy, gz}, (rp_dim3){bx, by, bz}, shared, cooperative)

RP_HIP_WORK(hipModuleLaunchKernel,
            (void *function, SIZES, unsigned shared, void *stream, void **pointers, void **extra),
            (function, gx, gy, gz, bx, by, bz, shared, stream, pointers, extra), stream,
            rp_hip_launch(call.work.arena, function, GEOMETRY(false), pointers, extra))
RP_HIP_WORK(hipModuleLaunchCooperativeKernel,
            (void *function, SIZES, unsigned shared, void *stream, void **pointers),
            (function, gx, gy, gz, bx, by, bz, shared, stream, pointers), stream,
            rp_hip_launch(call.work.arena, function, GEOMETRY(true), pointers, NULL))

/* These count threads, where the others count blocks. */
static rp_stream_op in_blocks(rp_stream_op op)
{
    uint32_t *grid = op.geometry.grid, *block = op.geometry.block;
    for (int i = 0; op.kind == RP_STREAM_LAUNCH && i < 3; i++) {
        block[i] = RP_MIN(block[i], grid[i]);
        if (!block[i] || grid[i] % block[i])
            return rp_stream_refused("a grid whose last block is not whole is not captured");
        grid[i] /= block[i];
    }
    return op;
}

/* Those that take no flags ignore them. */
#define LAUNCH_OF_THREADS(name)                                                                    \
    RP_HIP_WORK(                                                                                   \
        name,                                                                                      \
        (void *function, SIZES, size_t shared, void *stream, void **pointers, void **extra,        \
         void *start, void *stop, uint32_t flags),                                                 \
        (function, gx, gy, gz, bx, by, bz, shared, stream, pointers, extra, start, stop, flags),   \
        stream,                                                                                    \
        in_blocks(rp_hip_launch(call.work.arena, function, GEOMETRY(false), pointers, extra)))
LAUNCH_OF_THREADS(hipExtModuleLaunchKernel)
LAUNCH_OF_THREADS(hipHccModuleLaunchKernel)
/* Before ROCm 6.1 they had only their C++ names. */

LAUNCH_OF_THREADS(
    _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j)
LAUNCH_OF_THREADS(
    _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_)

static rp_stream_op configured(rp_arena *arena, const rp_hip_launch_config *config,
                               const void *function, void **pointers, void **extra)
{
    enum { COOPERATIVE = 2, CLUSTER = 4 };
    if (!config) return rp_stream_refused(RP_NO_SUCH_CALL);
    rp_geometry geometry = rp_hip_geometry(config->grid, config->block, config->shared, false);
    for (unsigned i = 0; i < config->attribute_count; i++) {
        const int *values = config->attributes[i].values;
        if (config->attributes[i].id == COOPERATIVE) geometry.cooperative = values[0] != 0;
        if (config->attributes[i].id == CLUSTER && (values[0] | values[1] | values[2]) > 1)
            return rp_stream_refused("a launch in clusters is not captured on HIP");
    }
    return rp_hip_launch(arena, function, geometry, pointers, extra);
}

RP_HIP_WORK(hipLaunchKernelExC,
            (const rp_hip_launch_config *config, const void *function, void **pointers),
            (config, function, pointers), config ? config->stream : NULL,
            configured(call.work.arena, config, function, pointers, NULL))
RP_HIP_WORK(hipDrvLaunchKernelEx,
            (const rp_hip_launch_config *config, void *function, void **pointers, void **extra),
            (config, function, pointers, extra), config ? config->stream : NULL,
            configured(call.work.arena, config, function, pointers, extra))
