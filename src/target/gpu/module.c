#include "target/gpu/device.h"
#include "target/gpu/image.h"

struct rp_loaded {
    const rp_driver *driver;
    void *handle;
    const rp_binary *binary;
};

rp_error *rp_gpu_build(rp_target *target, rp_arena *arena, const rp_unit *unit,
                       rp_binary *out_binary)
{
    rp_gpu *gpu = (rp_gpu *)target;
    rp_module_kind kind = unit->module->kind;
    if (kind == RP_MODULE_SOURCE)
        return gpu->compiler ? rp_gpu_compile(gpu->compiler, arena, unit, out_binary)
                             : rp_fail(RP_FAILED, "%s", gpu->why_no_compiler);

    if ((kind == RP_MODULE_HIP) != (gpu->driver.vendor == RP_HIP))
        return rp_fail(RP_DECLINED, "it is a binary for %s",
                       kind == RP_MODULE_HIP ? "hip" : "cuda");
    rp_binary binary = {0};
    RP_TRY(rp_blob_read(arena, unit->store, &unit->module->files.items[0].blob, &binary.image));
    if (kind == RP_MODULE_HIP &&
        rp_image_lacks_amd_architecture(binary.image, gpu->driver.architecture))
        return rp_fail(RP_UNSUPPORTED, "it has no code for %s", target->kind);

    const rp_strings *lists[] = {&unit->kernels, &unit->variables};
    for (size_t i = 0; i < RP_COUNT(lists) && !unit->linked; i++)
        RP_EACH (name, *lists[i]) {
            rp_pair *pair = RP_PUSH(arena, binary.names);
            pair->name = *name;
            RP_TRY(rp_image_find_symbol(arena, binary.image, *name, &pair->value));
        }
    *out_binary = binary;
    return NULL;
}

static void unload(void *resource)
{
    rp_loaded *loaded = resource;
    RP_DRIVER_STATUS(loaded->driver, module_unload, loaded->handle);
}

rp_error *rp_gpu_load(rp_target *target, rp_arena *arena, const rp_unit *unit,
                      const rp_binary *binary, rp_loaded **out_loaded)
{
    const rp_driver *driver = &((rp_gpu *)target)->driver;
    rp_loaded *loaded = RP_NEW(arena, rp_loaded, 1);
    *loaded = (rp_loaded){.driver = driver, .binary = binary};
    int status = RP_DRIVER_STATUS(driver, module_load, &loaded->handle, binary->image.data);
    if (status == RP_GPU_NO_BINARY && unit && unit->module->kind != RP_MODULE_SOURCE)
        return rp_fail(RP_UNSUPPORTED, "it has no code for %s", target->kind);
    RP_TRY(rp_driver_error(driver, driver->module_load.name, status));
    rp_arena_defer(arena, unload, loaded);
    *out_loaded = loaded;
    return NULL;
}

static const char *linked_name(const rp_loaded *loaded, const char *name)
{
    const char *linked = rp_pairs_find(loaded->binary->names, name);
    return linked ? linked : name;
}

rp_error *rp_gpu_find_variable(rp_target *target, rp_loaded *loaded, const char *name,
                               rp_allocation *out_variable)
{
    (void)target;
    uint64_t address = 0;
    size_t size = 0;
    RP_TRY(rp_wrap(RP_DRIVER(loaded->driver, module_global, &address, &size, loaded->handle,
                             linked_name(loaded, name)),
                   "finding the device variable %s", name));
    *out_variable = (rp_allocation){.address = address, .size = size};
    return NULL;
}

/* The defaults of a kernel's arguments are worked out by a kernel of one thread. */
static rp_error *complete_signature(rp_arena *arena, rp_loaded *loaded, const char *variable_name)
{
    void *kernel = NULL;
    RP_TRY(RP_DRIVER(loaded->driver, module_function, &kernel, loaded->handle,
                     rp_format(arena, "%s_complete", linked_name(loaded, variable_name))));
    RP_TRY(RP_DRIVER(loaded->driver, launch, kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    return rp_driver_wait(loaded->driver);
}

static rp_error *read_signature(rp_target *target, rp_arena *arena, rp_loaded *loaded,
                                const char *variable_name, rp_signature *out_signature)
{
    rp_allocation variable;
    RP_TRY(rp_gpu_find_variable(target, loaded, variable_name, &variable));
    /* With zeros after it, which end the list whatever it holds. */
    void *compiled = RP_NEW(arena, rp_parameter, variable.size / sizeof(rp_parameter) + 2);
    RP_TRY(RP_DRIVER(loaded->driver, download, compiled, variable.address, variable.size));
    rp_kernel_traits traits = rp_signature_read(compiled).traits;
    if (traits.flags & RP_HAS_DEFAULTS && !traits.default_count) {
        RP_TRY(rp_wrap(complete_signature(arena, loaded, variable_name),
                       "working out its default arguments"));
        RP_TRY(RP_DRIVER(loaded->driver, download, compiled, variable.address, variable.size));
    }
    *out_signature = rp_signature_read(compiled);
    return NULL;
}

static rp_error *ask_cuda_signature(const rp_driver *driver, rp_arena *arena, rp_kernel *kernel)
{
    RP_LIST(rp_parameter) parameters = {0};
    for (size_t offset, size;;) {
        int status = RP_DRIVER_STATUS(driver, parameter_info, kernel->handle, parameters.count,
                                      &offset, &size);
        if (status == RP_GPU_INVALID_VALUE) break;
        RP_TRY(rp_driver_error(driver, driver->parameter_info.name, status));
        RP_PUSH(arena, parameters)->size = (uint32_t)size;
    }
    kernel->signature = (rp_signature){true, parameters.items, .count = parameters.count};
    return NULL;
}

rp_error *rp_gpu_find_kernel(rp_target *target, rp_arena *arena, rp_loaded *loaded,
                             const char *name, rp_kernel *out_kernel)
{
    const rp_driver *driver = loaded->driver;
    const char *linked = linked_name(loaded, name);
    *out_kernel = (rp_kernel){.loaded = loaded};
    RP_TRY(rp_wrap(RP_DRIVER(driver, module_function, &out_kernel->handle, loaded->handle, linked),
                   "finding the kernel"));

    const char *signature = rp_gpu_signature_name(arena, name);
    if (rp_pairs_find(loaded->binary->names, signature))
        return read_signature(target, arena, loaded, signature, &out_kernel->signature);
    if (driver->vendor == RP_HIP)
        out_kernel->signature = rp_image_amd_signature(arena, loaded->binary->image, linked);
    return driver->parameter_info.call ? ask_cuda_signature(driver, arena, out_kernel) : NULL;
}
