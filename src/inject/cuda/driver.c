/* The recorder's own use of the CUDA driver. */
#include "inject/cuda/driver.h"

#include <dlfcn.h>
#include <string.h>

rp_cu_calls rp_cu;

const char *rp_cu_bind(void)
{
    static const struct {
        const char *name;
        void *field;
    } rows[] = {
#define ROW(name) {#name, &rp_cu.name},
        RP_CU_CALLS(ROW)};
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < RP_COUNT(rows); i++) {
        void *symbol = driver ? dlsym(driver, rows[i].name) : NULL;
        if (!symbol) return rows[i].name;
        memcpy(rows[i].field, &symbol, sizeof symbol);
    }
    return NULL;
}

int rp_cu_device(void)
{
    CUdevice device = 0;
    rp_cu.cuCtxGetDevice(&device);
    return device;
}

/* Gives whether it pushed a context. */
static bool enter(int device)
{
    CUdevice current;
    CUcontext context;
    return (rp_cu.cuCtxGetDevice(&current) || current != device) &&
           !rp_cu.cuDevicePrimaryCtxRetain(&context, device) && !rp_cu.cuCtxPushCurrent_v2(context);
}

static int leave(bool pushed, CUresult status)
{
    CUcontext context;
    if (pushed) rp_cu.cuCtxPopCurrent_v2(&context);
    return (int)status;
}

static int wait_stream(void *stream)
{
    return (int)rp_cu.cuStreamSynchronize(stream);
}

static int wait_device(int device)
{
    bool pushed = enter(device);
    return leave(pushed, rp_cu.cuCtxSynchronize());
}

/* On a stream of its own, which neither waits for the application's nor joins their graphs. */
static int download_or_zero(int device, void *to, uint64_t address, uint64_t size)
{
    bool pushed = enter(device);
    CUstream stream;
    CUresult status = rp_cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    if (status) return leave(pushed, status);
    status = to ? rp_cu.cuMemcpyDtoHAsync_v2(to, address, size, stream)
                : rp_cu.cuMemsetD8Async(address, 0, size, stream);
    if (!status) status = rp_cu.cuStreamSynchronize(stream);
    rp_cu.cuStreamDestroy_v2(stream);
    return leave(pushed, status);
}

static int zero(int device, uint64_t address, uint64_t size)
{
    return download_or_zero(device, NULL, address, size);
}

const rp_backend rp_recorder_backend = {"cuda", wait_stream, wait_device, zero, download_or_zero};
