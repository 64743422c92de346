/* The launches that a GPU would refuse. */
#include "target/host/core.h"

#include <inttypes.h>

rp_error *rp_host_check_geometry(const rp_target *target, const rp_kernel *kernel,
                                 const rp_launch *launch)
{
    (void)target, (void)kernel;
    const uint64_t *grid = launch->grid, *block = launch->block;
    uint64_t threads = 1, blocks = 1;
    for (int axis = 0; axis < 3; axis++) {
        threads *= RP_MIN(block[axis], RP_MAX_THREADS + 1);
        if (grid[axis] > INT32_MAX || __builtin_mul_overflow(blocks, grid[axis], &blocks))
            return rp_fail(RP_FAILED,
                           "no GPU takes a grid of %" PRIu64 " x %" PRIu64 " x %" PRIu64 " blocks",
                           grid[0], grid[1], grid[2]);
    }
    if (!threads || threads > RP_MAX_THREADS)
        return rp_fail(RP_FAILED,
                       "no GPU takes a block of %" PRIu64 " x %" PRIu64 " x %" PRIu64
                       " threads: it must have 1 to %d",
                       block[0], block[1], block[2], RP_MAX_THREADS);
    if (launch->shared > RP_HOST_MAX_SHARED)
        return rp_fail(RP_FAILED,
                       "no GPU has %" PRIu64 " bytes of shared memory for a block: the most is %d",
                       launch->shared, RP_HOST_MAX_SHARED);
    return NULL;
}
