/* The machine code of the application's modules, and launches of their kernels. */
#include "base/file.h"
#include "inject/elf.h"
#include "inject/hip/loaded_code.h"
#include "inject/hip/registry.h"

#include <pthread.h>
#include <string.h>

/* Over images and parameters. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rp_arena *arena;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
    if (!arena) arena = rp_arena_new();
}

static const char *architecture_of(rp_arena *scratch, int device)
{
    /* This symbol fills the struct of ROCm 5 in every release. */
    enum { ARCHITECTURE = 396, ROOM = 4096 };
    char *properties = RP_NEW(scratch, char, ROOM);
    RP_HIP_REAL(hipGetDeviceProperties, (void *, int))(properties, device);
    return properties + ARCHITECTURE;
}

static rp_image *add_image(rp_hip_module *owner, const void *code, int device)
{
    RP_SCRATCH(scratch);
    rp_image *image = *RP_PUSH(arena, owner->images) = RP_NEW(arena, rp_image, 1);
    image->device = device;
    if (code) image->bytes = rp_hip_code_object(arena, code, architecture_of(scratch, device));
    return image;
}

static uint64_t address_of(const void *host_variable)
{
    uint64_t address = 0;
    RP_HIP_REAL(hipGetSymbolAddress, (uint64_t *, const void *))(&address, host_variable);
    return address;
}

/* The runtime loads a module when it is first asked about one of its symbols. */
static rp_bytes load_and_find_code(const rp_hip_symbol *it, int device)
{
    enum { ROOM = 512 };
    RP_SCRATCH(scratch);
    char *attributes = RP_NEW(scratch, char, ROOM);
    if (it->size)
        address_of(it->handle);
    else
        RP_HIP_REAL(hipFuncGetAttributes, (void *, const void *))(attributes, it->stub);
    rp_hip_code_wanted wanted = {architecture_of(scratch, device), it->module->names, it->name};
    return rp_hip_loaded_code(arena, &wanted);
}

/* Of the symbol's module, on the current device; NULL if it has none that can be read. */
static rp_image *image_of(const rp_hip_symbol *it)
{
    rp_hip_module *owner = it->module;
    int device = rp_hip_device();
    RP_EACH (image, owner->images)
        if ((*image)->device == device || !owner->is_compiled_in)
            return (*image)->bytes.size ? *image : NULL;
    rp_image *image = add_image(owner, owner->bundle, device);
    if (!image->bytes.size) image->bytes = load_and_find_code(it, device);
    if (!image->bytes.size) return NULL;
    RP_EACH (variable, owner->variables) {
        uint64_t address = address_of((*variable)->handle);
        if (address) rp_recorder_variable(image, (*variable)->name, address, (*variable)->size);
    }
    return image;
}

static bool is_unloaded(const rp_hip_module *it)
{
    return it->images.count && it->images.items[0]->unloaded;
}

static const char *prepare_kernel(rp_hip_symbol *kernel, rp_stream_op *op)
{
    /* A call that is not seen may have been given the handle of one that is gone. */
    if (!kernel || is_unloaded(kernel->module))
        return "its kernel was neither registered nor loaded through a call that is seen";
    if (kernel->module->has_managed_variable) return RP_NO_MANAGED_VARIABLES;
    op->kernel = kernel->name;
    op->image = image_of(kernel);
    if (!op->image)
        return kernel->module->is_compiled_in
                   ? "its code is outside the binary, and cannot be picked out of what was loaded"
                   : "its code is in a form that cannot be read";
    if (!kernel->measured)
        kernel->measured =
            rp_hip_read_parameters(arena, op->image->bytes, kernel->name, &kernel->parameters);
    return kernel->measured ? NULL : "its code object does not describe the kernel's arguments";
}

rp_stream_op rp_hip_launch(rp_arena *op_arena, const void *function, rp_geometry geometry,
                           void **pointers, void **extra)
{
    rp_stream_op op = {RP_STREAM_LAUNCH, .geometry = geometry};
    take_lock();
    rp_hip_symbol *kernel = rp_hip_find_symbol(function);
    const char *refusal = prepare_kernel(kernel, &op);
    pthread_mutex_unlock(&lock);
    if (refusal) return rp_stream_refused(refusal);
    RP_EACH (parameter, kernel->parameters)
        rp_stream_op_add_argument(op_arena, &op, pointers, extra, parameter->offset,
                                  parameter->size)
            ->is_pointer = parameter->is_pointer;
    return op;
}

uint64_t rp_hip_symbol_address(const void *host_variable)
{
    take_lock();
    const rp_hip_symbol *variable = rp_hip_find_symbol(host_variable);
    if (variable) image_of(variable);
    pthread_mutex_unlock(&lock);
    return address_of(host_variable);
}

/* A library's variables are left unknown, so a copy to one is refused. */
static void loaded(void *handle, const void *code, bool is_module)
{
    RP_SCRATCH(scratch);
    take_lock();
    rp_hip_module *owner = rp_hip_add_module((rp_hip_module){.handle = handle});
    rp_image *image = add_image(owner, code, rp_hip_device());
    rp_strings names = {0};
    if (is_module && image->bytes.size) names = rp_elf_symbols(scratch, image->bytes, true);
    RP_EACH (name, names) {
        uint64_t address;
        size_t size;
        if (!strchr(*name, '.') && /* not a kernel's descriptor */
            !RP_HIP_REAL(hipModuleGetGlobal, (uint64_t *, size_t *, void *, const char *))(
                &address, &size, handle, *name))
            rp_recorder_variable(image, *name, address, size);
    }
    pthread_mutex_unlock(&lock);
}

static void loaded_file(void *handle, const char *path, bool is_module)
{
    RP_SCRATCH(scratch);
    rp_bytes file = {(const uint8_t *)"", 0};
    rp_error_free(rp_file_read(scratch, path, &file));
    loaded(handle, file.data, is_module);
}

static void unloading(void *handle)
{
    take_lock();
    const rp_hip_module *owner = rp_hip_find_module(handle);
    if (owner && owner->images.count) owner->images.items[0]->unloaded = true;
    pthread_mutex_unlock(&lock);
}

static void enumerated(void **kernels, unsigned room, void *library)
{
    unsigned count = 0;
    const char *name;
    RP_HIP_REAL(hipLibraryGetKernelCount, (unsigned *, void *))(&count, library);
    for (unsigned i = 0; i < RP_MIN(count, room); i++)
        if (!RP_HIP_REAL(hipKernelGetName, (const char **, void *))(&name, kernels[i]))
            rp_hip_add_symbol(library, kernels[i], name, 0);
}

RP_HIP_AFTER(hipModuleLoad, (void **out, const char *path), (out, path),
             loaded_file(*out, path, true))
RP_HIP_AFTER(hipModuleLoadData, (void **out, const void *code), (out, code),
             loaded(*out, code, true))
RP_HIP_AFTER(hipModuleLoadDataEx,
             (void **out, const void *code, unsigned count, void *options, void *values),
             (out, code, count, options, values), loaded(*out, code, true))
RP_HIP_AFTER(hipModuleLoadFatBinary, (void **out, const void *code), (out, code),
             loaded(*out, code, true))
RP_HIP_BEFORE(hipModuleUnload, (void *handle), (handle), unloading(handle))
RP_HIP_AFTER(hipModuleGetFunction, (void **out, void *handle, const char *name),
             (out, handle, name), rp_hip_add_symbol(handle, *out, name, 0))
RP_HIP_AFTER(hipGetFuncBySymbol, (void **out, const void *stub), (out, stub),
             rp_hip_add_alias(*out, stub))
RP_HIP_AFTER(hipGetSymbolAddress, (void **out, const void *variable), (out, variable),
             rp_hip_symbol_address(variable))

#define OPTIONS void *a, void *b, unsigned c, void *d, void *e, unsigned f
RP_HIP_AFTER(hipLibraryLoadData, (void **out, const void *code, OPTIONS),
             (out, code, a, b, c, d, e, f), loaded(*out, code, false))
RP_HIP_AFTER(hipLibraryLoadFromFile, (void **out, const char *path, OPTIONS),
             (out, path, a, b, c, d, e, f), loaded_file(*out, path, false))
RP_HIP_BEFORE(hipLibraryUnload, (void *handle), (handle), unloading(handle))
RP_HIP_AFTER(hipLibraryGetKernel, (void **out, void *handle, const char *name), (out, handle, name),
             rp_hip_add_symbol(handle, *out, name, 0))
RP_HIP_AFTER(hipLibraryEnumerateKernels, (void **out, unsigned room, void *handle),
             (out, room, handle), enumerated(out, room, handle))
RP_HIP_AFTER(hipKernelGetFunction, (void **out, void *kernel), (out, kernel),
             rp_hip_add_alias(*out, kernel))
