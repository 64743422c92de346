/* Which cubin each module is. */
#include "base/text.h"
#include "inject/cuda/driver.h"
#include "inject/elf.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct cubin {
    struct cubin *older;
    uint32_t id;
    CUcontext context;
    CUmodule module; /* a guess until it is bound */
    uint64_t batch;
    bool bound;
    rp_image image;
} cubin;

/* The driver holds locks of its own when it hands over a cubin, so the list takes none. Entries
 * are never removed. */
static cubin *_Atomic newest;
static pthread_mutex_t binding = PTHREAD_MUTEX_INITIALIZER;

/* A batch is what one call loaded. */
static _Atomic uint64_t batches;
static _Thread_local uint64_t open_batch, last_batch;

void rp_cu_cubin_loaded(const CUpti_ModuleResourceData *data, CUcontext context)
{
    if (!data->pCubin || !data->cubinSize) return;
    if (!open_batch) open_batch = ++batches;
    void *bytes = memcpy(rp_allocate(data->cubinSize + 1, 1), data->pCubin, data->cubinSize);
    cubin *added = rp_allocate(1, sizeof *added);
    added->id = data->moduleId;
    added->context = context;
    added->batch = open_batch;
    added->image.bytes = (rp_bytes){bytes, data->cubinSize};
    added->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &added->older, added))
        continue;
}

void rp_cu_cubin_unloading(const CUpti_ModuleResourceData *data, CUcontext context)
{
    for (cubin *it = newest; it; it = it->older)
        if (it->id == data->moduleId && it->context == context) it->image.unloaded = true;
}

bool rp_cu_take_loaded(void)
{
    last_batch = open_batch;
    open_batch = 0;
    return last_batch;
}

void rp_cu_loaded_as(CUmodule module)
{
    pthread_mutex_lock(&binding);
    for (cubin *it = newest; it && module; it = it->older) {
        if (it->batch == last_batch && !it->bound) it->module = module;
        if (!it->image.unloaded) continue;
        free((void *)it->image.bytes.data);
        it->image.bytes = (rp_bytes){0};
    }
    pthread_mutex_unlock(&binding);
}

CUmodule rp_cu_module_of_kernel(void *kernel_or_function)
{
    CUfunction function;
    CUmodule module = NULL;
    if (rp_cu.cuKernelGetFunction(&function, kernel_or_function)) function = kernel_or_function;
    rp_cu.cuFuncGetModule(&module, function);
    return module;
}

static bool defines(const cubin *it, const char *symbol)
{
    RP_SCRATCH(scratch);
    rp_strings names = rp_elf_symbols(scratch, it->image.bytes, false);
    return rp_strings_find(names, symbol) < names.count;
}

/* Many modules have kernels of one name, so the name alone is the last resort. */
static cubin *find(CUmodule module, const char *symbol)
{
    CUcontext context = NULL;
    for (cubin *it = newest; it; it = it->older)
        if (!it->image.unloaded && it->module == module && it->bound) return it;
    for (cubin *it = newest; it; it = it->older)
        if (!it->image.unloaded && it->module == module && defines(it, symbol)) return it;
    rp_cu.cuCtxGetCurrent(&context);
    for (int anywhere = 0; anywhere < 2; anywhere++)
        for (cubin *it = newest; it; it = it->older)
            if (!it->image.unloaded && !it->bound &&
                (anywhere || (!it->module && it->context == context)) && defines(it, symbol))
                return it;
    return NULL;
}

static void bind(cubin *it, CUmodule module)
{
    RP_SCRATCH(scratch);
    it->module = module;
    it->bound = true;
    it->image.device = rp_cu_device();
    rp_strings names = rp_elf_symbols(scratch, it->image.bytes, true);
    RP_EACH (name, names) {
        CUdeviceptr address;
        size_t size;
        unsigned managed = 0;
        if (rp_cu.cuModuleGetGlobal_v2(&address, &size, module, *name)) continue;
        rp_cu.cuPointerGetAttribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
        if (managed) rp_recorder_refuse(it->image.device, *name, RP_NO_MANAGED_VARIABLES);
        rp_recorder_variable(&it->image, *name, address, size);
    }
}

rp_image *rp_cu_image(CUmodule module, const char *symbol)
{
    if (!module) return NULL;
    if (rp_cu_take_loaded()) rp_cu_loaded_as(module);
    pthread_mutex_lock(&binding);
    cubin *it = find(module, symbol);
    if (it && !it->bound) bind(it, module);
    pthread_mutex_unlock(&binding);
    return it ? &it->image : NULL;
}
