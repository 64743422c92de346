/* The application's code: what is compiled into it, and what it loads. */
#include "base/file.h"
#include "inject/elf.h"
#include "inject/hip/runtime.h"

#include <pthread.h>
#include <search.h>
#include <stdalign.h>
#include <string.h>

typedef struct module module;

/* A kernel or a variable. */
typedef struct {
    const void *handle;
    module *module;
    const char *name;
    size_t size;
    bool measured;
    rp_hip_parameters parameters;
} symbol;

struct module {
    const void *handle;
    const void *bundle; /* if it is compiled in, and so is loaded on each device as needed */
    RP_LIST(symbol *) variables;
    RP_LIST(rp_image *) images;
    bool has_managed_variable;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rp_arena *arena;
static void *modules, *symbols; /* trees, by handle */

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
    if (!arena) arena = rp_arena_new();
}

/* In place of any with that handle, which the runtime has given out again. */
static void *keep(void **tree, const void *entry, size_t size)
{
    void *kept = rp_copy(arena, entry, size), **node = tsearch(kept, tree, rp_compare_handles);
    if (!node) rp_out_of_memory();
    return *node = kept;
}

static rp_image *add_image(module *owner, const void *code, int device)
{
    /* This symbol fills the struct of ROCm 5 in every release. */
    enum { ARCHITECTURE = 396, ROOM = 4096 };
    alignas(16) char properties[ROOM] = {0};
    RP_HIP_REAL(hipGetDeviceProperties, (void *, int))(properties, device);
    rp_image *image = *RP_PUSH(arena, owner->images) = RP_NEW(arena, rp_image, 1);
    image->device = device;
    image->bytes = rp_hip_code_object(arena, code, properties + ARCHITECTURE);
    return image;
}

static uint64_t address_of(const void *host_variable)
{
    uint64_t address = 0;
    RP_HIP_REAL(hipGetSymbolAddress, (uint64_t *, const void *))(&address, host_variable);
    return address;
}

/* On the current device; NULL if it has none that can be read. */
static rp_image *image_of(module *owner)
{
    int device = rp_hip_device();
    RP_EACH (image, owner->images)
        if ((*image)->device == device || !owner->bundle)
            return (*image)->bytes.size ? *image : NULL;
    if (!owner->bundle) return NULL;
    rp_image *image = add_image(owner, owner->bundle, device);
    if (!image->bytes.size) return NULL;
    RP_EACH (variable, owner->variables) {
        uint64_t address = address_of((*variable)->handle);
        if (address) rp_recorder_variable(image, (*variable)->name, address, (*variable)->size);
    }
    return image;
}

static bool is_unloaded(const module *it)
{
    return it->images.count && it->images.items[0]->unloaded;
}

static const char *prepare_kernel(symbol *kernel, rp_stream_op *op)
{
    /* A call that is not seen may have been given the handle of one that is gone. */
    if (!kernel || is_unloaded(kernel->module))
        return "its kernel was neither registered nor loaded through a call that is seen";
    if (kernel->module->has_managed_variable) return RP_NO_MANAGED_VARIABLES;
    op->kernel = kernel->name;
    op->image = image_of(kernel->module);
    if (!op->image) return "its code is in a form that cannot be read";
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
    symbol *kernel = rp_find_by_handle(&symbols, function);
    const char *refusal = prepare_kernel(kernel, &op);
    pthread_mutex_unlock(&lock);
    if (refusal) return rp_stream_refused(refusal);
    RP_EACH (parameter, kernel->parameters)
        rp_stream_op_add_argument(op_arena, &op, pointers, extra, parameter->offset,
                                  parameter->size);
    return op;
}

uint64_t rp_hip_symbol_address(const void *host_variable)
{
    take_lock();
    const symbol *variable = rp_find_by_handle(&symbols, host_variable);
    if (variable) image_of(variable->module);
    pthread_mutex_unlock(&lock);
    return address_of(host_variable);
}

static void add_symbol(const void *module_handle, const void *handle, const char *name, size_t size)
{
    if (!rp_recorder_is_on()) return;
    take_lock();
    module *owner = rp_find_by_handle(&modules, module_handle);
    if (owner) {
        symbol added = {handle, owner, rp_format(arena, "%s", name), .size = size};
        symbol *kept = keep(&symbols, &added, sizeof added);
        if (size) *RP_PUSH(arena, owner->variables) = kept;
    }
    pthread_mutex_unlock(&lock);
}

static void add_alias(const void *handle, const void *known)
{
    take_lock();
    const symbol *it = rp_find_by_handle(&symbols, known);
    pthread_mutex_unlock(&lock);
    if (it) add_symbol(it->module->handle, handle, it->name, 0);
}

/* What hipcc's code calls before main, and at the end. They must not start the runtime. */

#define REGISTRAR(result, name, parameters)                                                        \
    RP_HIP_EXPORT result name parameters;                                                          \
    typedef result name##_type parameters;                                                         \
    static void *_Atomic name##_real;                                                              \
    result name parameters
#define REAL(name) (__extension__(name##_type *) rp_hip_real(#name, &name##_real))

typedef struct {
    uint32_t magic, version;
    const void *bundle;
} fat_binary;

REGISTRAR(void *, __hipRegisterFatBinary, (const fat_binary *binary))
{
    enum { HIPF = 0x48495046 }; /* the other kind keeps its code in files of its own */
    void *handle = REAL(__hipRegisterFatBinary)(binary);
    if (!handle || !rp_recorder_is_on()) return handle;
    take_lock();
    module added = {handle, .bundle = binary->magic == HIPF ? binary->bundle : NULL};
    keep(&modules, &added, sizeof added);
    pthread_mutex_unlock(&lock);
    return handle;
}

REGISTRAR(void, __hipRegisterFunction,
          (void *handle, const void *stub, char *function, const char *name, unsigned limit,
           void *thread, void *block, void *block_size, void *grid_size, int *wave))
{
    REAL(__hipRegisterFunction)
    (handle, stub, function, name, limit, thread, block, block_size, grid_size, wave);
    add_symbol(handle, stub, name, 0);
}

REGISTRAR(void, __hipRegisterVar,
          (void *handle, void *variable, char *host_name, char *name, int external, size_t size,
           int constant, int global))
{
    REAL(__hipRegisterVar)(handle, variable, host_name, name, external, size, constant, global);
    add_symbol(handle, variable, name, size);
}

REGISTRAR(void, __hipRegisterManagedVar,
          (void *handle, void **pointer, void *value, const char *name, size_t size,
           unsigned alignment))
{
    REAL(__hipRegisterManagedVar)(handle, pointer, value, name, size, alignment);
    take_lock();
    module *owner = rp_find_by_handle(&modules, handle);
    if (owner) owner->has_managed_variable = true;
    pthread_mutex_unlock(&lock);
}

/* A library's variables are left unknown, so a copy to one is refused. */
static void loaded(void *handle, const void *code, bool is_module)
{
    RP_SCRATCH(scratch);
    take_lock();
    module *owner = keep(&modules, &(module){.handle = handle}, sizeof(module));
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
    const module *owner = rp_find_by_handle(&modules, handle);
    if (owner && owner->images.count) owner->images.items[0]->unloaded = true;
    pthread_mutex_unlock(&lock);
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
             (out, handle, name), add_symbol(handle, *out, name, 0))
RP_HIP_AFTER(hipGetFuncBySymbol, (void **out, const void *stub), (out, stub), add_alias(*out, stub))
RP_HIP_AFTER(hipGetSymbolAddress, (void **out, const void *variable), (out, variable),
             rp_hip_symbol_address(variable))

#define OPTIONS void *a, void *b, unsigned c, void *d, void *e, unsigned f
RP_HIP_AFTER(hipLibraryLoadData, (void **out, const void *code, OPTIONS),
             (out, code, a, b, c, d, e, f), loaded(*out, code, false))
RP_HIP_AFTER(hipLibraryLoadFromFile, (void **out, const char *path, OPTIONS),
             (out, path, a, b, c, d, e, f), loaded_file(*out, path, false))
RP_HIP_BEFORE(hipLibraryUnload, (void *handle), (handle), unloading(handle))
RP_HIP_AFTER(hipLibraryGetKernel, (void **out, void *handle, const char *name), (out, handle, name),
             add_symbol(handle, *out, name, 0))
RP_HIP_AFTER(hipKernelGetFunction, (void **out, void *kernel), (out, kernel),
             add_alias(*out, kernel))
