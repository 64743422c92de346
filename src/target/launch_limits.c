#include "target/launch_limits.h"

#include <inttypes.h>

/* The CUDA Programming Guide's table. Compute capabilities 9.0 and 10.0 have the most memory. */
static const rp_launch_limits CUDA = {
    .block = {1024, 1024, 64},
    .grid = {INT32_MAX, UINT16_MAX, UINT16_MAX},
    .threads = UINT64_MAX,
    .shared = 227 << 10,
    .static_shared = 48 << 10,
};

/* What HIP's runtime checks at a launch. gfx950 has the most memory. */
static const rp_launch_limits HIP = {
    .block = {1024, 1024, 1024},
    .grid = {INT32_MAX, INT32_MAX, INT32_MAX},
    .threads = UINT32_MAX,
    .shared = 160 << 10,
    .static_shared = UINT64_MAX,
};

rp_launch_limits rp_launch_limits_of(const char *kind, uint64_t shared)
{
    rp_launch_limits limits = rp_starts_with(kind, "hip") ? HIP : CUDA;
    snprintf(limits.gpu, sizeof limits.gpu, "%s",
             rp_same_text(kind, "hip")    ? "HIP"
             : rp_same_text(kind, "cuda") ? "CUDA"
                                          : kind);
    if (rp_starts_with(kind, "hip/gfx12")) limits.grid[1] = limits.grid[2] = UINT16_MAX + 1;
    if (shared) limits.shared = shared;
    return limits;
}

static rp_error *check(const rp_launch_limits *limits, const char *whole, uint64_t count,
                       const char *parts, uint64_t most)
{
    if (count <= most) return NULL;
    return rp_fail(RP_FAILED, "%s has %" PRIu64 " %s, but %s takes at most %" PRIu64, whole, count,
                   parts, limits->gpu, most);
}

rp_error *rp_launch_limits_check(const rp_launch_limits *limits, const rp_launch *launch,
                                 uint64_t static_shared)
{
    static const char *const threads[] = {"threads along x", "threads along y", "threads along z"};
    static const char *const blocks[] = {"blocks along x", "blocks along y", "blocks along z"};
    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t block = launch->block[axis], grid = launch->grid[axis];
        RP_TRY(check(limits, "the block", block, threads[axis], limits->block[axis]));
        RP_TRY(check(limits, "the grid", grid, blocks[axis], limits->grid[axis]));
        RP_TRY(check(limits, "the grid", grid * block, threads[axis], limits->threads));
    }
    RP_TRY(check(limits, "the kernel", static_shared, "bytes of static shared memory",
                 limits->static_shared));
    return check(limits, "the block", static_shared + launch->shared,
                 static_shared ? "bytes of shared memory, static and dynamic"
                               : "bytes of shared memory",
                 limits->shared);
}
