/* This library is preloaded, and stands between an application and the HIP runtime. */
#include "inject/hip/runtime.h"

#include "base/text.h"

enum { INVALID_VALUE = 1, LAUNCH_FAILURE = 719, RELAXED = 2 };
#define PER_THREAD_STREAM ((void *)2)

static _Thread_local int capture_mode;

/* Relaxed, the recorder's calls do not spoil a graph that another stream is capturing. */
static void swap_capture_mode(void)
{
    RP_HIP_REAL(hipThreadExchangeStreamCaptureMode, (int *))(&capture_mode);
}

static void begin_own_calls(rp_hip_call *call)
{
    call->had_error = RP_HIP_REAL(hipPeekAtLastError, (void))();
    capture_mode = RELAXED;
    swap_capture_mode();
}

/* From ROCm 7 the last error stays until it is read, and must not be one of the recorder's. */
static void end_own_calls(const rp_hip_call *call)
{
    swap_capture_mode();
    if (!call->had_error) RP_HIP_REAL(hipGetLastError, (void))();
}

bool rp_hip_enter(rp_hip_call *call, const char *name, void *stream)
{
    if (rp_recorder_is_calling || !rp_recorder_is_on()) return false;
    rp_recorder_is_calling = true;
    *call = (rp_hip_call){.work = {rp_arena_new(), name, .stream = stream}};
    rp_hip_watch_for_unseen_work();
    begin_own_calls(call);
    if (!stream && rp_ends_with(name, "_spt")) call->work.stream = PER_THREAD_STREAM;
    call->work.device = rp_hip_device();
    call->capturing = rp_recorder_backend.is_capturing(call->work.stream);
    return true;
}

void rp_hip_submitting(rp_hip_call *call)
{
    call->watched = call->work.ops.count && !call->capturing;
    if (call->watched) rp_recorder_before(&call->work);
    end_own_calls(call);
}

/* A node does not give back all that the call said. */
static void note_captured(const rp_hip_call *call)
{
    const rp_stream_op *op = call->work.ops.items;
    const char *refusal = op->refusal;
    if (op->geometry.cooperative) refusal = "a cooperative launch in a graph is not captured";
    if (op->kind == RP_STREAM_FILL && op->depth > 1)
        refusal = "a 3D fill in a graph is not captured";
    if (refusal) rp_recorder_refuse(call->work.device, call->work.call, refusal);

    int status;
    uint64_t id;
    void *graph, **last = NULL;
    size_t count = 0;
    RP_HIP_REAL(hipStreamGetCaptureInfo_v2,
                (void *, int *, uint64_t *, void **, void ***, size_t *))
    (call->work.stream, &status, &id, &graph, &last, &count);
    if (count == 1 && op->kind == RP_STREAM_COPY) rp_hip_note_node(*last, *op);
    rp_graph_node_captured(&call->work, count == 1 ? *last : NULL);
}

/* Before ROCm 7 every call replaces the last error, so none is made after one that failed. */
void rp_hip_submitted(rp_hip_call *call, int status)
{
    const rp_work *work = &call->work;
    bool is_single = work->ops.count && !work->is_graph;
    /* HIP also says this of a block beyond the kernel's bounds. A fault shows again later. */
    if (status == LAUNCH_FAILURE && is_single && work->ops.items->kind == RP_STREAM_LAUNCH)
        status = INVALID_VALUE;
    if (!status) begin_own_calls(call);
    if (call->watched)
        rp_recorder_after(&call->work, status);
    else if (!status && is_single)
        note_captured(call);
    rp_recorder_status(work->device, work->call, status);
}

int rp_hip_leave(rp_hip_call *call, int status)
{
    if (!status) end_own_calls(call);
    rp_arena_free(call->work.arena);
    rp_recorder_is_calling = false;
    return status;
}

static void resetting(int device)
{
    rp_recorder_settle(device);
    rp_recorder_context_ended(device, rp_recorder_backend.context(device));
    rp_hip_forget_stream(device);
}

RP_HIP_BEFORE(hipDeviceReset, (void), (), resetting(call.work.device))

RP_HIP_AFTER(hipDeviceSetLimit, (int limit, size_t value), (limit, value),
             rp_recorder_limit_set(call.work.device, limit, value))

/* The first takes no priority, and ignores it. */
#define STREAM_MAKER(name)                                                                         \
    RP_HIP_AFTER(name, (void **out, unsigned flags, int priority), (out, flags, priority),         \
                 rp_recorder_stream_created())
STREAM_MAKER(hipStreamCreateWithFlags)
STREAM_MAKER(hipStreamCreateWithPriority)

/* These only show faults. */
RP_HIP_AFTER(hipDeviceSynchronize, (void), (), (void)0)
RP_HIP_AFTER(hipStreamSynchronize, (void *stream), (stream), (void)0)
RP_HIP_AFTER(hipStreamSynchronize_spt, (void *stream), (stream), (void)0)

/* These pass on enough words for any of their parameters, which hold no floating-point values. */
#define WORDS(T) (T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n)
#define REFUSED(name, why)                                                                         \
    RP_HIP_AFTER(name, WORDS(uintptr_t), (a, b, c, d, e, f, g, h, i, j, k, l, m, n),               \
                 rp_recorder_refuse(call.work.device, #name, why))

/* Arrays are refused where they are made, which covers every call that takes one. */
REFUSED(hipMallocArray, RP_NO_ARRAYS)
REFUSED(hipMalloc3DArray, RP_NO_ARRAYS)
REFUSED(hipMallocMipmappedArray, RP_NO_ARRAYS)
REFUSED(hipArrayCreate, RP_NO_ARRAYS)
REFUSED(hipArray3DCreate, RP_NO_ARRAYS)
REFUSED(hipMipmappedArrayCreate, RP_NO_ARRAYS)
REFUSED(hipCreateTextureObject, RP_NO_ARRAYS)
REFUSED(hipTexObjectCreate, RP_NO_ARRAYS)
REFUSED(hipBindTexture, RP_NO_ARRAYS)
REFUSED(hipBindTexture2D, RP_NO_ARRAYS)
REFUSED(hipTexRefSetAddress, RP_NO_ARRAYS)
REFUSED(hipTexRefSetAddress2D, RP_NO_ARRAYS)

REFUSED(hipIpcGetMemHandle, RP_NO_SHARING)
REFUSED(hipIpcOpenMemHandle, RP_NO_SHARING)
REFUSED(hipMemExportToShareableHandle, RP_NO_SHARING)
REFUSED(hipMemImportFromShareableHandle, RP_NO_SHARING)
REFUSED(hipMemPoolExportPointer, RP_NO_SHARING)
REFUSED(hipMemPoolImportPointer, RP_NO_SHARING)
REFUSED(hipImportExternalMemory, RP_NO_SHARING)
REFUSED(hipGraphicsMapResources, RP_NO_SHARING)
REFUSED(hipMemGetHandleForAddressRange, RP_NO_SHARING)

REFUSED(hipImportExternalSemaphore, RP_NO_SEMAPHORES)
REFUSED(hipLibraryGetManaged, RP_NO_MANAGED_VARIABLES)

REFUSED(hipStreamWaitValue32, RP_NO_WAITING)
REFUSED(hipStreamWaitValue64, RP_NO_WAITING)
REFUSED(hipStreamBatchMemOp, RP_NO_WAITING)

REFUSED(hipLaunchByPtr, RP_NO_SUCH_CALL)
REFUSED(hipLaunchCooperativeKernelMultiDevice, RP_NO_SUCH_CALL)
REFUSED(hipModuleLaunchCooperativeKernelMultiDevice, RP_NO_SUCH_CALL)
REFUSED(hipExtLaunchMultiKernelMultiDevice, RP_NO_SUCH_CALL)
REFUSED(hipMemcpyParam2D, RP_NO_SUCH_CALL)
REFUSED(hipMemcpyParam2DAsync, RP_NO_SUCH_CALL)
REFUSED(hipDrvMemcpy2DUnaligned, RP_NO_SUCH_CALL)
REFUSED(hipDrvMemcpy3D, RP_NO_SUCH_CALL)
REFUSED(hipDrvMemcpy3DAsync, RP_NO_SUCH_CALL)
REFUSED(hipMemcpy3DPeer, RP_NO_SUCH_CALL)
REFUSED(hipMemcpy3DPeerAsync, RP_NO_SUCH_CALL)
REFUSED(hipMemcpyBatchAsync, RP_NO_SUCH_CALL)
REFUSED(hipExtMemcpyBatchAsync, RP_NO_SUCH_CALL)
REFUSED(hipMemcpy3DBatchAsync, RP_NO_SUCH_CALL)
REFUSED(hipMemsetD2D8, RP_NO_SUCH_CALL)
REFUSED(hipMemsetD2D8Async, RP_NO_SUCH_CALL)
REFUSED(hipMemsetD2D16, RP_NO_SUCH_CALL)
REFUSED(hipMemsetD2D16Async, RP_NO_SUCH_CALL)
REFUSED(hipMemsetD2D32, RP_NO_SUCH_CALL)
REFUSED(hipMemsetD2D32Async, RP_NO_SUCH_CALL)
REFUSED(hipGraphExecNodeSetParams, RP_NO_SUCH_CALL)
REFUSED(hipGraphMemcpyNodeSetParamsToSymbol, RP_NO_SUCH_CALL)
REFUSED(hipGraphMemcpyNodeSetParamsFromSymbol, RP_NO_SUCH_CALL)
REFUSED(hipGraphExecMemcpyNodeSetParamsToSymbol, RP_NO_SUCH_CALL)
REFUSED(hipGraphExecMemcpyNodeSetParamsFromSymbol, RP_NO_SUCH_CALL)
REFUSED(hipDrvGraphAddMemcpyNode, RP_NO_SUCH_CALL)
REFUSED(hipDrvGraphExecMemcpyNodeSetParams, RP_NO_SUCH_CALL)
REFUSED(hipDrvGraphExecMemsetNodeSetParams, RP_NO_SUCH_CALL)
