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

static void *current_context(int device)
{
    (void)device;
    CUcontext context = NULL;
    rp_cu.cuCtxGetCurrent(&context);
    return context;
}

static bool is_capturing(void *stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (stream && stream != CU_STREAM_LEGACY) rp_cu.cuStreamIsCapturing(stream, &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static int stash(void *stream, uint64_t from, uint64_t size, rp_stash *it)
{
    bool pushed = enter(it->device);
    CUdeviceptr copy = 0;
    CUevent event = NULL;
    it->context = current_context(it->device);
    CUresult status = rp_cu.cuMemAllocAsync(&copy, size, stream);
    if (!status) status = rp_cu.cuMemcpyDtoDAsync_v2(copy, from, size, stream);
    if (!status)
        status = rp_cu.cuEventCreate(&event, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
    if (!status) status = rp_cu.cuEventRecord(event, stream);
    if (status && event) rp_cu.cuEventDestroy_v2(event);
    if (status && copy) rp_cu.cuMemFreeAsync(copy, stream);
    it->address = copy;
    it->event = event;
    return leave(pushed, status);
}

static int wait_stash(const rp_stash *it)
{
    /* Otherwise this thread's calls would spoil a graph that the application is capturing. */
    rp_cu.cuThreadExchangeStreamCaptureMode(&(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED});
    CUresult status = rp_cu.cuCtxSetCurrent(it->context);
    return (int)(status ? status : rp_cu.cuEventSynchronize(it->event));
}

static void free_stash(const rp_stash *it)
{
    CUstream stream;
    rp_cu.cuEventDestroy_v2(it->event);
    if (rp_cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING)) return;
    rp_cu.cuMemFreeAsync(it->address, stream);
    rp_cu.cuStreamDestroy_v2(stream);
}

const rp_backend rp_recorder_backend = {"cuda",           wait_stream,     wait_device,  zero,
                                        download_or_zero, current_context, is_capturing, stash,
                                        wait_stash,       free_stash,      NULL,         NULL};
