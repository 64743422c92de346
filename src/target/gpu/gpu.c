#include "target/gpu/gpu.h"

#include "base/parallel.h"
#include "target/gpu/device.h"
#include "target/stack.h"

#include <inttypes.h>
#include <string.h>

/* A device hashes any number of chunks in a tenth of a second, and a core about this much. */
enum { BYTES_A_CORE_DIGESTS = 96 << 20 };

static rp_stack describe(rp_target *target, rp_arena *arena)
{
    (void)arena;
    return ((rp_gpu *)target)->stack;
}

static rp_error *finish_timing(const rp_gpu *gpu, double *out_seconds)
{
    const rp_driver *driver = &gpu->driver;
    /* A quick fault may already fail this call; the wait then says what it really was. */
    rp_error *recorded = RP_DRIVER(driver, event_record, gpu->context.finished, NULL);
    RP_TRY(rp_error_first(rp_driver_wait(driver), recorded));

    float milliseconds = 0;
    RP_TRY(RP_DRIVER(driver, event_elapsed, &milliseconds, gpu->context.started,
                     gpu->context.finished));
    *out_seconds = milliseconds * 1e-3;
    return NULL;
}

static rp_error *time_work(rp_target *target, rp_error *(*work)(void *), void *context,
                           double *out_seconds)
{
    const rp_gpu *gpu = (rp_gpu *)target;
    RP_TRY(RP_DRIVER(&gpu->driver, event_record, gpu->context.started, NULL));
    RP_TRY(work(context));
    return finish_timing(gpu, out_seconds);
}

static rp_error *launch(rp_target *target, const rp_kernel *kernel, const rp_launch *step,
                        void **arguments, double *out_seconds)
{
    rp_gpu *gpu = (rp_gpu *)target;
    const rp_driver *driver = &gpu->driver;
    const uint64_t *grid = step->grid, *block = step->block;
    rp_trace(target,
             "%s<<<(%" PRIu64 ", %" PRIu64 ", %" PRIu64 "), (%" PRIu64 ", %" PRIu64 ", %" PRIu64
             "), %" PRIu64 ">>>",
             step->kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], step->shared);
    if (step->shared && driver->vendor == RP_CUDA)
        RP_TRY(rp_wrap(RP_DRIVER(driver, function_set, kernel->handle, RP_CUDA_DYNAMIC_SHARED_LIMIT,
                                 (int)step->shared),
                       "asking for %" PRIu64 " bytes of shared memory", step->shared));

    if (out_seconds) RP_TRY(RP_DRIVER(driver, event_record, gpu->context.started, NULL));
    RP_TRY(kernel->signature.traits.flags & RP_MAY_SYNCHRONISE_GRID
               ? rp_gpu_start_whole_grid(gpu, kernel, step, arguments)
               : rp_gpu_start_kernel(gpu, kernel->handle, step, arguments));
    return out_seconds ? finish_timing(gpu, out_seconds) : NULL;
}

static rp_error *wait_for_all(rp_target *target)
{
    return rp_driver_wait(&((rp_gpu *)target)->driver);
}

static rp_error *mark(rp_target *target, size_t index)
{
    rp_gpu *gpu = (rp_gpu *)target;
    if (!gpu->context.marks[index])
        RP_TRY(RP_DRIVER(&gpu->driver, event_create, &gpu->context.marks[index],
                         RP_GPU_UNTIMED_EVENT));
    return RP_DRIVER(&gpu->driver, event_record, gpu->context.marks[index], NULL);
}

static rp_error *wait_for_mark(rp_target *target, size_t index)
{
    const rp_gpu *gpu = (rp_gpu *)target;
    rp_error *error = RP_DRIVER(&gpu->driver, event_wait, gpu->context.marks[index]);
    if (error) error->code = RP_FAULT;
    return rp_wrap(error, "the device faulted");
}

static rp_error *begin_context(rp_gpu *gpu)
{
    gpu->context.arena = rp_arena_new();
    RP_TRY(RP_DRIVER(&gpu->driver, event_create, &gpu->context.started, 0));
    return RP_DRIVER(&gpu->driver, event_create, &gpu->context.finished, 0);
}

static void end_context(void *resource)
{
    rp_gpu *gpu = resource;
    rp_gpu_context *it = &gpu->context;
    rp_arena_free(it->arena);
    for (void *next; it->spare_staging; it->spare_staging = next) {
        next = *(void **)it->spare_staging;
        RP_DRIVER_STATUS(&gpu->driver, host_free, it->spare_staging);
    }
    for (size_t i = 0; i < RP_MARKS; i++)
        if (it->marks[i]) RP_DRIVER_STATUS(&gpu->driver, event_destroy, it->marks[i]);
    if (it->started) RP_DRIVER_STATUS(&gpu->driver, event_destroy, it->started);
    if (it->finished) RP_DRIVER_STATUS(&gpu->driver, event_destroy, it->finished);
    *it = (rp_gpu_context){0};
}

static rp_error *reset(rp_target *target)
{
    rp_gpu *gpu = (rp_gpu *)target;
    end_context(gpu);
    RP_TRY(rp_driver_reset(&gpu->driver));
    return begin_context(gpu);
}

static rp_error *list_peers(rp_target *target, rp_arena *arena, rp_indices *out_numbers)
{
    const rp_driver *driver = &((rp_gpu *)target)->driver;
    *out_numbers = (rp_indices){0};
    for (int number = 0; number < driver->devices; number++) {
        int device;
        char model[256] = {0};
        RP_TRY(RP_DRIVER(driver, device_get, &device, number));
        RP_TRY(RP_DRIVER(driver, device_name, model, sizeof model - 1, device));
        if (!*model || rp_same_text(model, driver->model))
            *RP_PUSH(arena, *out_numbers) = (uint64_t)number;
    }
    return NULL;
}

static rp_error *peer(rp_target *target, uint64_t number, rp_target **out_peer)
{
    rp_gpu *gpu = (rp_gpu *)target;
    rp_target **known = &gpu->peers[number];
    if (!*known)
        RP_TRY(rp_gpu_open(gpu->arena, gpu->driver.vendor, (int)number, target->options, known));
    *out_peer = *known;
    return NULL;
}

static rp_error *enter(rp_target *target)
{
    return rp_driver_enter(&((rp_gpu *)target)->driver);
}

static const rp_target_calls CALLS = {
    .build = rp_gpu_build,
    .describe = describe,
    .load = rp_gpu_load,
    .find_kernel = rp_gpu_find_kernel,
    .find_variable = rp_gpu_find_variable,
    .allocate = rp_gpu_allocate,
    .map = rp_gpu_map,
    .unmap = rp_gpu_unmap,
    .copy = rp_gpu_copy,
    .fill = rp_gpu_fill,
    .launch = launch,
    .time = time_work,
    .wait = wait_for_all,
    .mark = mark,
    .wait_for_mark = wait_for_mark,
    .allocate_shared = rp_gpu_allocate_shared,
    .fingerprint_pages = rp_gpu_fingerprint_pages,
    .check_pages = rp_gpu_check_pages,
    .gather = rp_gpu_gather,
    .digest = rp_gpu_digest,
    .free_memory = rp_gpu_free_memory,
    .make_room = rp_gpu_make_room,
    .has_used_heap = rp_gpu_has_used_heap,
    .reset = reset,
    .reserve = rp_gpu_reserve,
    .allocate_at = rp_gpu_allocate_at,
    .list_peers = list_peers,
    .peer = peer,
    .enter = enter,
};

rp_error *rp_gpu_check_named_toolkit(rp_arena *arena, rp_vendor vendor)
{
    bool names_runtime = vendor == RP_HIP && rp_named_hip_runtime();
    if (!names_runtime && !rp_named_toolkit(vendor)) return NULL;
    rp_library library;
    rp_error *error = names_runtime ? rp_library_open_hip_runtime(arena, &library)
                                    : rp_gpu_compiler_load(arena, vendor, &library);
    if (error) error->code = RP_FAILED;
    return rp_wrap(error, "%s names a broken toolkit",
                   names_runtime ? RP_HIP_RUNTIME_VARIABLE : rp_toolkit_variable(vendor));
}

rp_error *rp_gpu_open(rp_arena *arena, rp_vendor vendor, int ordinal, rp_target_options options,
                      rp_target **out_target)
{
    RP_TRY(rp_gpu_check_named_toolkit(arena, vendor));
    rp_gpu *gpu = RP_NEW(arena, rp_gpu, 1);
    rp_target *target = &gpu->target;
    const rp_driver *driver = &gpu->driver;
    *gpu = (rp_gpu){
        .target = {.calls = &CALLS, .family = rp_vendor_name(vendor), .options = options},
        .arena = arena,
        .staging_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    RP_TRY(rp_driver_open(arena, target, vendor, ordinal, &gpu->driver));
    target->kind = rp_format(arena, "%s/%.*s", target->family,
                             (int)strcspn(driver->architecture, ":"), driver->architecture);
    target->model = driver->model;
    target->wave = (unsigned)driver->wave;
    target->devices = (unsigned)driver->devices;
    gpu->peers = RP_NEW(arena, rp_target *, target->devices);
    gpu->peers[ordinal] = target;
    size_t memory = 0;
    char address[64] = {0};
    if (driver->total_memory.call) RP_DRIVER_STATUS(driver, total_memory, &memory, driver->device);
    if (driver->bus_address.call)
        RP_DRIVER_STATUS(driver, bus_address, address, sizeof address - 1, driver->device);
    int block_memory = 0;
    RP_DRIVER_STATUS(driver, attribute, &block_memory,
                     vendor == RP_HIP ? RP_HIP_BLOCK_MEMORY : RP_CUDA_BLOCK_MEMORY, driver->device);
    target->block_memory = (uint64_t)block_memory;
    target->memory = memory;
    target->address = *address ? rp_format(arena, "%s", address) : NULL;

    rp_arena_defer(arena, end_context, gpu);
    RP_TRY(begin_context(gpu));

    gpu->stack = rp_stack_begin(arena, driver->model);
    rp_driver_describe(driver, arena, &gpu->stack);
    rp_error *absent =
        rp_gpu_compiler_open(arena, target, vendor, driver->architecture, &gpu->compiler);
    if (absent)
        gpu->why_no_compiler = rp_format(arena, "no compiler: %s", absent->text);
    else
        rp_gpu_compiler_describe(gpu->compiler, arena, &gpu->stack);
    if (!absent)
        target->least_digested =
            (uint64_t)BYTES_A_CORE_DIGESTS * RP_MIN(rp_core_count(), RP_MOST_TASK_THREADS);
    rp_error_free(absent);
    *out_target = target;
    return NULL;
}
