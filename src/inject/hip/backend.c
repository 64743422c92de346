/* The recorder's own use of the HIP runtime. */
#include "base/text.h"
#include "inject/hip/runtime.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

enum { NOT_SUPPORTED = 801, NON_BLOCKING = 1, DEVICE_TO_HOST = 2, ON_DEVICE = 3 };
enum { BLOCKING_UNTIMED_EVENT = 3, RELAXED_CAPTURE = 2 };

static void *_Atomic own_streams[64];

static int find_runtime(struct dl_phdr_info *object, size_t size, void *out_path)
{
    (void)size;
    const char *slash = strrchr(object->dlpi_name, '/');
    if (!slash || !rp_starts_with(slash + 1, "libamdhip64")) return 0;
    *(const char **)out_path = object->dlpi_name;
    return 1;
}

static int unsupported(void)
{
    return NOT_SUPPORTED;
}

/* RTLD_NEXT misses a runtime that came with a Python module. */
void *rp_hip_real(const char *name, void *_Atomic *cache)
{
    if (*cache) return *cache;
    const char *path = NULL;
    void *symbol = dlsym(RTLD_NEXT, name);
    if (!symbol && dl_iterate_phdr(find_runtime, &path)) {
        void *runtime = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
        symbol = runtime ? dlsym(runtime, name) : NULL;
    }
    *cache = symbol;
    return symbol ? symbol : __extension__(void *) unsupported;
}

int rp_hip_device(void)
{
    int device = 0;
    RP_HIP_REAL(hipGetDevice, (int *))(&device);
    return device;
}

static void set_device(int device)
{
    RP_HIP_REAL(hipSetDevice, (int))(device);
}

static int wait_stream(void *stream)
{
    return RP_HIP_REAL(hipStreamSynchronize, (void *))(stream);
}

static int wait_device(int device)
{
    int current = rp_hip_device();
    set_device(device);
    int status = RP_HIP_REAL(hipDeviceSynchronize, (void))();
    set_device(current);
    return status;
}

/* On a stream of its own, which neither waits for the application's nor joins their graphs. It is
 * kept, since a stream costs this runtime a hardware queue. */
static int download_or_zero(int device, void *to, uint64_t address, uint64_t size)
{
    void *stream = own_streams[(unsigned)device % RP_COUNT(own_streams)];
    int current = rp_hip_device(), status = 0;
    set_device(device);
    if (!stream)
        status = RP_HIP_REAL(hipStreamCreateWithFlags, (void **, unsigned))(&stream, NON_BLOCKING);
    own_streams[(unsigned)device % RP_COUNT(own_streams)] = stream;
    if (!status && to)
        status = RP_HIP_REAL(hipMemcpyAsync, (void *, uint64_t, size_t, int, void *))(
            to, address, size, DEVICE_TO_HOST, stream);
    else if (!status)
        status =
            RP_HIP_REAL(hipMemsetAsync, (uint64_t, int, size_t, void *))(address, 0, size, stream);
    if (!status) status = wait_stream(stream);
    set_device(current);
    return status;
}

void rp_hip_forget_stream(int device)
{
    own_streams[(unsigned)device % RP_COUNT(own_streams)] = NULL;
}

static int zero(int device, uint64_t address, uint64_t size)
{
    return download_or_zero(device, NULL, address, size);
}

/* A device has one, and anything of the device's own can stand for it. */
static void *context_of(int device)
{
    return (void *)&own_streams[(unsigned)device % RP_COUNT(own_streams)];
}

static bool is_capturing(void *stream)
{
    int status = 0;
    if (stream) RP_HIP_REAL(hipStreamIsCapturing, (void *, int *))(stream, &status);
    return status;
}

static int stash(void *stream, uint64_t from, uint64_t size, rp_stash *it)
{
    int current = rp_hip_device();
    set_device(it->device);
    int status =
        RP_HIP_REAL(hipMallocAsync, (uint64_t *, size_t, void *))(&it->address, size, stream);
    if (!status)
        status = RP_HIP_REAL(hipMemcpyAsync, (uint64_t, uint64_t, size_t, int, void *))(
            it->address, from, size, ON_DEVICE, stream);
    if (!status)
        status = RP_HIP_REAL(hipEventCreateWithFlags, (void **, unsigned))(&it->event,
                                                                           BLOCKING_UNTIMED_EVENT);
    if (!status) status = RP_HIP_REAL(hipEventRecord, (void *, void *))(it->event, stream);
    if (status && it->event) RP_HIP_REAL(hipEventDestroy, (void *))(it->event);
    if (status && it->address) RP_HIP_REAL(hipFreeAsync, (uint64_t, void *))(it->address, stream);
    if (status) RP_HIP_REAL(hipGetLastError, (void))();
    set_device(current);
    return status;
}

static int wait_stash(const rp_stash *it)
{
    /* Otherwise this thread's calls would spoil a graph that the application is capturing. */
    RP_HIP_REAL(hipThreadExchangeStreamCaptureMode, (int *))(&(int){RELAXED_CAPTURE});
    set_device(it->device);
    return RP_HIP_REAL(hipEventSynchronize, (void *))(it->event);
}

static void free_stash(const rp_stash *it)
{
    RP_HIP_REAL(hipEventDestroy, (void *))(it->event);
    RP_HIP_REAL(hipFreeAsync, (uint64_t, void *))
    (it->address, own_streams[(unsigned)it->device % RP_COUNT(own_streams)]);
}

const rp_backend rp_recorder_backend = {
    "hip",      wait_stream,  wait_device, zero,       download_or_zero,
    context_of, is_capturing, stash,       wait_stash, free_stash};
