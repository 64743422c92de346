/* The launches that a GPU would refuse. */
#include "target/host/core.h"

#include <inttypes.h>
#include <string.h>

static rp_error *check_for_any_gpu(const rp_launch *launch)
{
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

/* As it is in a linked name: "6reduce" for ns::reduce<float>. */
static const char *linked_form(rp_arena *arena, const char *kernel)
{
    size_t end = strcspn(kernel, "< "), start = end;
    while (start && kernel[start - 1] != ':')
        start--;
    return rp_format(arena, "%zu%.*s", end - start, (int)(end - start), kernel + start);
}

/* The linker has dropped the variables that no kernel uses. Among several kernels, only those that
 * this one declares are sure to be its own. */
static uint64_t least_static_shared(const rp_host_function *function)
{
    RP_SCRATCH(scratch);
    const rp_host_kernel *kernels = function->loaded->library->kernels;
    const char *own = linked_form(scratch, function->entry->name);
    for (const rp_host_kernel *other = kernels; other->name; other++)
        if (other != function->entry && rp_same_text(linked_form(scratch, other->name), own))
            return 0;
    uint64_t size = 0;
    RP_EACH (variable, function->loaded->image.shared) {
        const char *name = variable->name;
        bool is_ours = rp_is_listed(name, "_ZN7reprise* _ZZN7reprise* _ZN18cooperative_groups* "
                                          "_ZZN18cooperative_groups*");
        bool is_kernels = rp_starts_with(name, "_ZZ") && strstr(name, own);
        if (!is_ours && (is_kernels || !kernels[1].name)) size += variable->region.size;
    }
    return size;
}

rp_error *rp_host_check_geometry(const rp_target *target, const rp_kernel *kernel,
                                 const rp_launch *launch)
{
    RP_TRY(check_for_any_gpu(launch));
    const rp_launch_rules *rules = &target->launch_rules;
    if (!rules->apply) return NULL;
    rp_kernel_traits traits = kernel->signature.traits;
    uint64_t threads = launch->block[0] * launch->block[1] * launch->block[2];
    if (traits.most_threads && threads > traits.most_threads)
        return rp_fail(RP_FAILED,
                       "the block has %" PRIu64 " threads, but the kernel's __launch_bounds__ "
                       "allow at most %" PRIu32,
                       threads, traits.most_threads);
    const rp_host_function *function = kernel->handle;
    return rp_launch_limits_check(
        traits.flags & RP_WRITTEN_FOR_HIP ? &rules->for_hip : &rules->for_cuda, launch,
        function->loaded->image.shared.count ? least_static_shared(function) : 0);
}
