/* Starting a kernel in the way that it needs, or that a captured application did. */
#include "base/text.h"
#include "target/gpu/device.h"

#include <inttypes.h>

enum { PORTABLE_CLUSTER = 8 };

typedef struct {
    bool cooperative;
    unsigned cluster[3];
    size_t stack, heap;
} settings;

static rp_error *read_settings(const rp_launch *step, settings *out_settings)
{
    RP_EACH (attribute, step->attributes) {
        const int64_t *values = attribute->integers.items;
        size_t count = attribute->integers.count;
        if (rp_same_text(attribute->name, "cooperative") && count == 1)
            out_settings->cooperative = values[0];
        else if (rp_same_text(attribute->name, "stack") && count == 1)
            out_settings->stack = (size_t)values[0];
        else if (rp_same_text(attribute->name, "heap") && count == 1)
            out_settings->heap = (size_t)values[0];
        else if (rp_same_text(attribute->name, "cluster") && count == 3)
            for (size_t i = 0; i < count; i++)
                out_settings->cluster[i] = (unsigned)values[i];
        else
            return rp_fail(RP_DECLINED, "this release does not know the launch attribute %s",
                           attribute->name);
    }
    return NULL;
}

static rp_error *launch_in_clusters(const rp_driver *driver, void *kernel,
                                    rp_cuda_launch_config config, settings wanted, void **arguments)
{
    const unsigned *size = wanted.cluster;
    if (!driver->launch_with.call) return rp_fail(RP_UNSUPPORTED, "this driver has no clusters");
    if (size[0] * size[1] * size[2] > PORTABLE_CLUSTER)
        RP_TRY(RP_DRIVER(driver, function_set, kernel, RP_CUDA_LARGE_CLUSTERS, 1));
    rp_cuda_launch_attribute attributes[] = {
        {.id = RP_CUDA_CLUSTER, .values = {size[0], size[1], size[2]}},
        {.id = RP_CUDA_COOPERATIVE, .values = {1}},
    };
    config.attributes = attributes;
    config.attribute_count = wanted.cooperative ? 2 : 1;
    return RP_DRIVER(driver, launch_with, &config, kernel, arguments, NULL);
}

/* hipModuleLaunchKernel refuses such a grid, though the device and hipLaunchKernel take it. */
static bool needs_launch_of_threads(const rp_driver *driver, const rp_launch *step)
{
    bool fits = true;
    for (size_t i = 0; i < 3; i++)
        fits &= step->grid[i] * step->block[i] <= UINT32_MAX;
    return driver->launch_threads.call && fits && RP_MAX(step->grid[1], step->grid[2]) > UINT16_MAX;
}

rp_error *rp_gpu_make_room(rp_target *target, const rp_launch *step)
{
    rp_gpu *gpu = (rp_gpu *)target;
    const rp_driver *driver = &gpu->driver;
    settings wanted = {0};
    RP_TRY(read_settings(step, &wanted));
    if (wanted.stack > gpu->context.stack_size && driver->limit_set.call) {
        RP_TRY(RP_DRIVER(driver, limit_set, RP_GPU_STACK_LIMIT, wanted.stack));
        gpu->context.stack_size = wanted.stack;
    }
    if (wanted.heap > gpu->context.heap_size && driver->limit_set.call) {
        RP_TRY(rp_wrap(RP_DRIVER(driver, limit_set, RP_GPU_HEAP_LIMIT, wanted.heap),
                       "asking for a heap of %zu bytes", wanted.heap));
        gpu->context.heap_size = wanted.heap;
    }
    return NULL;
}

/* CUDA then refuses to set the heap's size, even to what it is. HIP's heap grows. */
bool rp_gpu_has_used_heap(rp_target *target)
{
    const rp_driver *driver = &((rp_gpu *)target)->driver;
    size_t size = 0;
    return driver->vendor == RP_CUDA && driver->limit_set.call &&
           !RP_DRIVER_STATUS(driver, limit_get, &size, RP_GPU_HEAP_LIMIT) &&
           RP_DRIVER_STATUS(driver, limit_set, RP_GPU_HEAP_LIMIT, size) == RP_GPU_INVALID_VALUE;
}

static rp_cuda_launch_config config_of(const rp_launch *step)
{
    rp_cuda_launch_config config = {.shared = (unsigned)step->shared};
    for (size_t i = 0; i < 3; i++) {
        config.grid[i] = (unsigned)step->grid[i];
        config.block[i] = (unsigned)step->block[i];
    }
    return config;
}

static int launch_cooperatively(const rp_driver *driver, void *kernel, rp_cuda_launch_config config,
                                void **arguments)
{
    const unsigned *grid = config.grid, *block = config.block;
    return RP_DRIVER_STATUS(driver, launch_cooperative, kernel, grid[0], grid[1], grid[2], block[0],
                            block[1], block[2], config.shared, NULL, arguments);
}

static rp_error *lacks_cooperative_launch(void)
{
    return rp_fail(RP_UNSUPPORTED, "this driver has no cooperative launch of a module's kernel");
}

rp_error *rp_gpu_start_kernel(rp_gpu *gpu, void *kernel, const rp_launch *step, void **arguments)
{
    const rp_driver *driver = &gpu->driver;
    settings wanted = {0};
    RP_TRY(read_settings(step, &wanted));
    rp_cuda_launch_config config = config_of(step);
    const unsigned *grid = config.grid, *block = config.block;
    if (wanted.cluster[0]) return launch_in_clusters(driver, kernel, config, wanted, arguments);
    if (!wanted.cooperative && needs_launch_of_threads(driver, step))
        return RP_DRIVER(driver, launch_threads, kernel, grid[0] * block[0], grid[1] * block[1],
                         grid[2] * block[2], block[0], block[1], block[2], config.shared, NULL,
                         arguments, NULL, NULL, NULL, 0);
    if (!wanted.cooperative)
        return RP_DRIVER(driver, launch, kernel, grid[0], grid[1], grid[2], block[0], block[1],
                         block[2], config.shared, NULL, arguments, NULL);
    if (!driver->launch_cooperative.call) return lacks_cooperative_launch();
    return rp_driver_error(driver, driver->launch_cooperative.name,
                           launch_cooperatively(driver, kernel, config, arguments));
}

/* CUDA's grid.sync() traps in a plain launch; that of kernels/hiprtc/ sets this, and ends. */
static rp_error *read_refusal(rp_gpu *gpu, const rp_kernel *kernel, int *out_refused)
{
    rp_allocation flag;
    if (gpu->driver.vendor != RP_HIP) return NULL;
    RP_TRY(rp_gpu_find_variable(&gpu->target, kernel->loaded, "reprise_grid_refused", &flag));
    return RP_DRIVER(&gpu->driver, download, out_refused, flag.address, sizeof *out_refused);
}

/* Only running it shows whether it does synchronise, so a grid that is refused is launched plainly.
 */
rp_error *rp_gpu_start_whole_grid(rp_gpu *gpu, const rp_kernel *kernel, const rp_launch *step,
                                  void **arguments)
{
    const rp_driver *driver = &gpu->driver;
    int status = 0, refused = 0;
    if (driver->launch_cooperative.call) {
        status = launch_cooperatively(driver, kernel->handle, config_of(step), arguments);
        if (!status) return NULL;
    }
    RP_SCRATCH(scratch);
    const char *why =
        status == RP_GPU_TOO_MANY_BLOCKS
            ? rp_format(scratch, "its %" PRIu64 " blocks are more than this GPU runs at once",
                        step->grid[0] * step->grid[1] * step->grid[2])
            : rp_format(scratch, "a cooperative launch gives status %d", status);
    RP_TRY(rp_gpu_start_kernel(gpu, kernel->handle, step, arguments));
    RP_TRY(rp_wrap(rp_driver_wait(driver), "the kernel cannot synchronise its grid, as %s", why));
    RP_TRY(read_refusal(gpu, kernel, &refused));
    if (!refused) return NULL;
    return status ? rp_fail(RP_FAILED, "the kernel cannot synchronise its grid, as %s", why)
                  : lacks_cooperative_launch();
}
