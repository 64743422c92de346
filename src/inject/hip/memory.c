/* Allocations, copies and fills. Addresses are declared as the 64-bit words that they travel as. */
#include "inject/hip/runtime.h"

#define ALLOCATED(kind, size) rp_recorder_allocated(kind, call.work.device, *out, size)
#define ALLOCATOR(name, kind)                                                                      \
    RP_HIP_AFTER(name, (uint64_t * out, size_t size, unsigned flags), (out, size, flags),          \
                 ALLOCATED(kind, size))

/* Those that take no flags ignore them. */
ALLOCATOR(hipMalloc, RP_MEMORY_DEVICE)
ALLOCATOR(hipExtMallocWithFlags, RP_MEMORY_DEVICE)
ALLOCATOR(hipMallocManaged, RP_MEMORY_MANAGED)
ALLOCATOR(hipHostMalloc, RP_MEMORY_PINNED)
ALLOCATOR(hipHostAlloc, RP_MEMORY_PINNED)
ALLOCATOR(hipMallocHost, RP_MEMORY_PINNED)
ALLOCATOR(hipMemAllocHost, RP_MEMORY_PINNED)

#define ROW_ALLOCATOR(name)                                                                        \
    RP_HIP_AFTER(name, (uint64_t * out, size_t * pitch, size_t width, size_t rows, unsigned size), \
                 (out, pitch, width, rows, size), ALLOCATED(RP_MEMORY_DEVICE, rows **pitch))
ROW_ALLOCATOR(hipMallocPitch)
ROW_ALLOCATOR(hipMemAllocPitch)

RP_HIP_AFTER(hipMalloc3D, (rp_hip_pitched * out, rp_hip_triple extent), (out, extent),
             rp_recorder_allocated(RP_MEMORY_DEVICE, call.work.device, (uintptr_t)out->base,
                                   out->pitch *extent.y *extent.z))

/* Kernels may know registered memory by another address than the host does. */
static void aliased(const rp_hip_call *call, uint64_t on_device, uint64_t on_host)
{
    if (on_device != on_host)
        rp_recorder_refuse(call->work.device, call->work.call,
                           "memory at two addresses at once is not captured");
}

RP_HIP_AFTER(hipHostRegister, (uint64_t address, size_t size, unsigned flags),
             (address, size, flags),
             rp_recorder_allocated(RP_MEMORY_PINNED, call.work.device, address, size))
RP_HIP_AFTER(hipHostGetDevicePointer, (uint64_t * out, uint64_t address, unsigned flags),
             (out, address, flags), aliased(&call, *out, address))

static void pooled(const rp_hip_call *call, uint64_t address, size_t size)
{
    if (call->capturing || !size) return;
    RP_HIP_REAL(hipMemsetAsync, (uint64_t, int, size_t, void *))
    (address, 0, size, call->work.stream);
    rp_recorder_allocated(RP_MEMORY_POOLED, call->work.device, address, size);
}

static void freeing(const rp_hip_call *call, uint64_t address)
{
    if (!call->capturing) rp_recorder_freeing(address, 1);
}

RP_HIP_HOOK(hipMallocAsync, (uint64_t * out, size_t size, void *stream), (out, size, stream),
            stream, (void)0, pooled(&call, *out, size))
RP_HIP_HOOK(hipMallocFromPoolAsync, (uint64_t * out, size_t size, void *pool, void *stream),
            (out, size, pool, stream), stream, (void)0, pooled(&call, *out, size))
RP_HIP_HOOK(hipFreeAsync, (uint64_t address, void *stream), (address, stream), stream,
            freeing(&call, address), (void)0)

#define FREER(name) RP_HIP_BEFORE(name, (uint64_t address), (address), freeing(&call, address))
FREER(hipFree)
FREER(hipHostFree)
FREER(hipFreeHost)
FREER(hipHostUnregister)

/* Before ROCm 6 the properties had other layouts, and the memory was always on a device. */
static void created(const rp_hip_call *call, uint64_t handle, const int *properties)
{
    enum { LOCATION = 2, DEVICE, ON_DEVICE = 1 };
    int device = call->work.device;
    if (rp_hip_has_new_layouts())
        device = properties[LOCATION] == ON_DEVICE ? properties[DEVICE] : -1;
    rp_recorder_created(handle, device);
}

RP_HIP_AFTER(hipMemCreate, (uint64_t * out, size_t size, const int *properties, uint64_t flags),
             (out, size, properties, flags), created(&call, *out, properties))
RP_HIP_AFTER(hipMemMap,
             (uint64_t address, size_t size, size_t offset, uint64_t handle, uint64_t flags),
             (address, size, offset, handle, flags),
             rp_recorder_mapped("hipMemMap", handle, address, size))
RP_HIP_AFTER(hipMemSetAccess, (uint64_t address, size_t size, const void *access, size_t count),
             (address, size, access, count), rp_recorder_opened(address, size))
RP_HIP_BEFORE(hipMemUnmap, (uint64_t address, size_t size), (address, size),
              rp_recorder_freeing(address, size))

#define ROW uint64_t to, uint64_t from, size_t size
#define COPY rp_stream_copy(to, from, size)

RP_HIP_WORK_SPT(hipMemcpy, (ROW, int kind), (to, from, size, kind), NULL, COPY)
RP_HIP_WORK_SPT(hipMemcpyAsync, (ROW, int kind, void *stream), (to, from, size, kind, stream),
                stream, COPY)
RP_HIP_WORK(hipMemcpyWithStream, (ROW, int kind, void *stream), (to, from, size, kind, stream),
            stream, COPY)

#define DIRECTED_COPY(name)                                                                        \
    RP_HIP_WORK(name, (ROW), (to, from, size), NULL, COPY)                                         \
    RP_HIP_WORK(name##Async, (ROW, void *stream), (to, from, size, stream), stream, COPY)
DIRECTED_COPY(hipMemcpyHtoD)
DIRECTED_COPY(hipMemcpyDtoH)
DIRECTED_COPY(hipMemcpyDtoD)

#define PEERS uint64_t to, int target, uint64_t from, int source, size_t size
RP_HIP_WORK(hipMemcpyPeer, (PEERS), (to, target, from, source, size), NULL, COPY)
RP_HIP_WORK(hipMemcpyPeerAsync, (PEERS, void *stream), (to, target, from, source, size, stream),
            stream, COPY)

#define TO_SYMBOL const void *symbol, uint64_t from, size_t size, size_t offset, int kind
#define COPY_TO_SYMBOL rp_stream_copy(rp_hip_symbol_address(symbol) + offset, from, size)
RP_HIP_WORK_SPT(hipMemcpyToSymbol, (TO_SYMBOL), (symbol, from, size, offset, kind), NULL,
                COPY_TO_SYMBOL)
RP_HIP_WORK_SPT(hipMemcpyToSymbolAsync, (TO_SYMBOL, void *stream),
                (symbol, from, size, offset, kind, stream), stream, COPY_TO_SYMBOL)

#define FROM_SYMBOL uint64_t to, const void *symbol, size_t size, size_t offset, int kind
#define COPY_FROM_SYMBOL rp_stream_copy(to, rp_hip_symbol_address(symbol) + offset, size)
RP_HIP_WORK_SPT(hipMemcpyFromSymbol, (FROM_SYMBOL), (to, symbol, size, offset, kind), NULL,
                COPY_FROM_SYMBOL)
RP_HIP_WORK_SPT(hipMemcpyFromSymbolAsync, (FROM_SYMBOL, void *stream),
                (to, symbol, size, offset, kind, stream), stream, COPY_FROM_SYMBOL)

static rp_stream_op boxed(rp_stream_op row, rp_pitched to, rp_pitched from, size_t height,
                          size_t depth)
{
    row.to = to;
    row.from = from;
    row.height = height;
    row.depth = depth;
    return row;
}

#define ROWS uint64_t to, size_t to_pitch, uint64_t from, size_t pitch, size_t size, size_t rows
#define COPY_ROWS boxed(COPY, (rp_pitched){to, to_pitch, 0}, (rp_pitched){from, pitch, 0}, rows, 1)
RP_HIP_WORK_SPT(hipMemcpy2D, (ROWS, int kind), (to, to_pitch, from, pitch, size, rows, kind), NULL,
                COPY_ROWS)
RP_HIP_WORK_SPT(hipMemcpy2DAsync, (ROWS, int kind, void *stream),
                (to, to_pitch, from, pitch, size, rows, kind, stream), stream, COPY_ROWS)

static rp_pitched side_of(rp_hip_pitched memory, rp_hip_triple corner)
{
    return rp_pitched_at((uintptr_t)memory.base, memory.pitch, memory.rows, corner.x, corner.y,
                         corner.z);
}

rp_stream_op rp_hip_copy_box(const rp_hip_copy_3d *copy)
{
    if (!copy || copy->from.array || copy->to.array) return rp_stream_refused(RP_NO_ARRAYS);
    return boxed(rp_stream_copy(0, 0, copy->extent.x), side_of(copy->to.memory, copy->to.corner),
                 side_of(copy->from.memory, copy->from.corner), copy->extent.y, copy->extent.z);
}

RP_HIP_WORK_SPT(hipMemcpy3D, (const rp_hip_copy_3d *copy), (copy), NULL, rp_hip_copy_box(copy))
RP_HIP_WORK_SPT(hipMemcpy3DAsync, (const rp_hip_copy_3d *copy, void *stream), (copy, stream),
                stream, rp_hip_copy_box(copy))

#define FILL(width) rp_stream_fill(to, value, width, count)
#define FILLER(WORK, name, type, width)                                                            \
    WORK(name, (uint64_t to, type value, size_t count), (to, value, count), NULL, FILL(width))     \
    WORK(name##Async, (uint64_t to, type value, size_t count, void *stream),                       \
         (to, value, count, stream), stream, FILL(width))
FILLER(RP_HIP_WORK_SPT, hipMemset, unsigned, 1)
FILLER(RP_HIP_WORK, hipMemsetD8, unsigned char, 1)
FILLER(RP_HIP_WORK, hipMemsetD16, unsigned short, 2)
FILLER(RP_HIP_WORK, hipMemsetD32, unsigned, 4)

#define FILLED_ROWS uint64_t to, size_t pitch, unsigned value, size_t count, size_t rows
#define FILL_ROWS boxed(FILL(1), (rp_pitched){to, pitch, 0}, (rp_pitched){0}, rows, 1)
RP_HIP_WORK_SPT(hipMemset2D, (FILLED_ROWS), (to, pitch, value, count, rows), NULL, FILL_ROWS)
RP_HIP_WORK_SPT(hipMemset2DAsync, (FILLED_ROWS, void *stream),
                (to, pitch, value, count, rows, stream), stream, FILL_ROWS)

#define FILLED_BOX rp_hip_pitched memory, unsigned value, rp_hip_triple extent
#define FILL_BOX                                                                                   \
    boxed(rp_stream_fill(0, value, 1, extent.x), side_of(memory, (rp_hip_triple){0}),              \
          (rp_pitched){0}, extent.y, extent.z)
RP_HIP_WORK_SPT(hipMemset3D, (FILLED_BOX), (memory, value, extent), NULL, FILL_BOX)
RP_HIP_WORK_SPT(hipMemset3DAsync, (FILLED_BOX, void *stream), (memory, value, extent, stream),
                stream, FILL_BOX)

#define WRITER(name, type)                                                                         \
    RP_HIP_WORK(name, (void *stream, uint64_t to, type value, unsigned flags),                     \
                (stream, to, value, flags), stream, rp_stream_fill(to, value, sizeof value, 1))
WRITER(hipStreamWriteValue32, uint32_t)
WRITER(hipStreamWriteValue64, uint64_t)
