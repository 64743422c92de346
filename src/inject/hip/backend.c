/* The recorder's own use of the HIP runtime. */
#include "inject/hip/runtime.h"

enum { NON_BLOCKING = 1, DEVICE_TO_HOST = 2, ON_DEVICE = 3, PAGEABLE_ACCESS = 65 };
enum { BLOCKING_UNTIMED_EVENT = 3, RELAXED_CAPTURE = 2 };

static void *_Atomic own_streams[64];

int rp_hip_device(void)
{
    int device = 0;
    RP_HIP_REAL(hipGetDevice, (int *))(&device);
    return device;
}

bool rp_hip_has_new_layouts(void)
{
    int version = 0;
    RP_HIP_REAL(hipRuntimeGetVersion, (int *))(&version);
    return version >= 60000000;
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

/* From ROCm 6 this does not fail for memory that the runtime does not know. */
static bool is_device_memory(uint64_t address)
{
    enum { OLD_DEVICE_TYPE = 1, DEVICE_TYPE = 2 };
    rp_hip_pointer_facts facts = {0};
    return !RP_HIP_REAL(hipPointerGetAttributes, (void *, uint64_t))(&facts, address) &&
           facts.type == (rp_hip_has_new_layouts() ? DEVICE_TYPE : OLD_DEVICE_TYPE);
}

static bool reaches_all_host_memory(int device)
{
    int reaches = 0;
    RP_HIP_REAL(hipDeviceGetAttribute, (int *, int, int))(&reaches, PAGEABLE_ACCESS, device);
    return reaches;
}

const rp_backend rp_recorder_backend = {
    "hip",        wait_stream, wait_device, zero,       download_or_zero, context_of,
    is_capturing, stash,       wait_stash,  free_stash, is_device_memory, reaches_all_host_memory};
