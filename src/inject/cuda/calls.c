/* What each call of the CUDA driver means to the recorder. Calls that share a handler share the
 * start of their parameters. */
#include "base/text.h"
#include "inject/cuda/driver.h"

#include <fnmatch.h>
#include <string.h>

#define PARAMETERS(name) const name##_params *it = call->parameters

static bool is_async(const rp_cu_call *call)
{
    return strstr(call->name, "Async");
}

bool rp_cu_is_capturing(rp_cu_call *call)
{
    if (!call->work.stream && strstr(call->name, "_pt")) call->work.stream = CU_STREAM_PER_THREAD;
    return rp_recorder_backend.is_capturing(call->work.stream);
}

static void allocated(rp_cu_call *call)
{
    PARAMETERS(cuMemAlloc_v2);
    rp_recorder_allocated(strstr(call->name, "Managed") ? RP_MEMORY_MANAGED
                          : strstr(call->name, "Host")  ? RP_MEMORY_PINNED
                                                        : RP_MEMORY_DEVICE,
                          call->work.device, *it->dptr, it->bytesize);
}

static void allocated_rows(rp_cu_call *call)
{
    PARAMETERS(cuMemAllocPitch_v2);
    rp_recorder_allocated(RP_MEMORY_DEVICE, call->work.device, *it->dptr, *it->pPitch * it->Height);
}

static void allocated_in_stream(rp_cu_call *call)
{
    PARAMETERS(cuMemAllocAsync);
    const cuMemAllocFromPoolAsync_params *from_pool = call->parameters;
    call->work.stream = strstr(call->name, "Pool") ? from_pool->hStream : it->hStream;
    if (rp_cu_is_capturing(call) || !it->bytesize) return;
    int device = call->work.device;
    unsigned type = CU_MEMORYTYPE_DEVICE, managed = 0;
    /* The host writes to such memory with no call. */
    rp_cu.cuPointerGetAttribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, *it->dptr);
    if (managed) rp_recorder_refuse(device, call->name, "pools of managed memory are not captured");
    rp_cu.cuPointerGetAttribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, *it->dptr);
    rp_cu.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, *it->dptr);
    rp_cu.cuMemsetD8Async(*it->dptr, 0, it->bytesize, call->work.stream);
    rp_recorder_allocated(type == CU_MEMORYTYPE_HOST ? RP_MEMORY_PINNED : RP_MEMORY_POOLED,
                          RP_MAX(device, 0), *it->dptr, it->bytesize);
}

static void registered(rp_cu_call *call)
{
    PARAMETERS(cuMemHostRegister_v2);
    rp_recorder_allocated(RP_MEMORY_PINNED, call->work.device, (uintptr_t)it->p, it->bytesize);
}

static void freeing(rp_cu_call *call)
{
    PARAMETERS(cuMemFreeAsync);
    if (is_async(call)) call->work.stream = it->hStream;
    if (!rp_cu_is_capturing(call)) rp_recorder_freeing(it->dptr, 1);
}

static bool is_active(CUdevice device)
{
    unsigned flags;
    int active = 0;
    rp_cu.cuDevicePrimaryCtxGetState(device, &flags, &active);
    return active;
}

/* A primary context ends with a reset, and with its last release. */
static void leaving_primary(rp_cu_call *call)
{
    PARAMETERS(cuDevicePrimaryCtxReset_v2);
    call->ending = NULL;
    if (!is_active(it->dev) || rp_cu.cuDevicePrimaryCtxRetain(&call->ending, it->dev)) return;
    rp_recorder_settle(it->dev);
    rp_cu.cuDevicePrimaryCtxRelease_v2(it->dev);
}

static void left_primary(rp_cu_call *call)
{
    PARAMETERS(cuDevicePrimaryCtxReset_v2);
    if (call->ending && (strstr(call->name, "Reset") || !is_active(it->dev)))
        rp_recorder_context_ended(it->dev, call->ending);
}

static void destroying_context(rp_cu_call *call)
{
    PARAMETERS(cuCtxDestroy_v2);
    CUcontext popped;
    if (rp_cu.cuCtxPushCurrent_v2(it->ctx)) return;
    int device = rp_cu_device();
    rp_recorder_settle(device);
    rp_recorder_context_ended(device, it->ctx);
    rp_cu.cuCtxPopCurrent_v2(&popped);
}

static void stream_created(rp_cu_call *call)
{
    (void)call;
    rp_recorder_stream_created();
}

static void created(rp_cu_call *call)
{
    PARAMETERS(cuMemCreate);
    CUmemLocation place = it->prop->location;
    rp_recorder_created(*it->handle, place.type == CU_MEM_LOCATION_TYPE_DEVICE ? place.id : -1);
}

static void mapped(rp_cu_call *call)
{
    PARAMETERS(cuMemMap);
    rp_recorder_mapped(call->name, it->handle, it->ptr, it->size);
}

static void opened(rp_cu_call *call)
{
    PARAMETERS(cuMemSetAccess);
    rp_recorder_opened(it->ptr, it->size);
}

static void unmapping(rp_cu_call *call)
{
    PARAMETERS(cuMemUnmap);
    rp_recorder_freeing(it->ptr, it->size);
}

static void copy(rp_cu_call *call)
{
    PARAMETERS(cuMemcpyAsync);
    if (is_async(call)) call->work.stream = it->hStream;
    rp_work_add(&call->work, rp_stream_copy(it->dst, it->src, it->ByteCount));
}

static void copy_peer(rp_cu_call *call)
{
    PARAMETERS(cuMemcpyPeerAsync);
    if (is_async(call)) call->work.stream = it->hStream;
    rp_work_add(&call->work, rp_stream_copy(it->dstDevice, it->srcDevice, it->ByteCount));
}

static void copy_2d(rp_cu_call *call)
{
    PARAMETERS(cuMemcpy2DAsync_v2);
    if (is_async(call)) call->work.stream = it->hStream;
    if (it->pCopy) rp_work_add(&call->work, rp_cu_copy_2d(it->pCopy));
}

/* A copy between peers has its contexts where the other has reserved fields. */
static void copy_3d(rp_cu_call *call)
{
    PARAMETERS(cuMemcpy3DAsync_v2);
    if (is_async(call)) call->work.stream = it->hStream;
    if (it->pCopy) rp_work_add(&call->work, rp_cu_copy_3d(it->pCopy));
}

#if CUDA_VERSION >= 13000
static void copy_batch(rp_cu_call *call)
{
    PARAMETERS(cuMemcpyBatchAsync_v2);
    call->work.stream = it->hStream;
    for (size_t i = 0; i < it->count; i++)
        rp_work_add(&call->work, rp_stream_copy(it->dsts[i], it->srcs[i], it->sizes[i]));
}
#endif

#define FILLS(bits, value)                                                                         \
    static void fill_##bits(rp_cu_call *call)                                                      \
    {                                                                                              \
        PARAMETERS(cuMemsetD##bits##Async);                                                        \
        if (is_async(call)) call->work.stream = it->hStream;                                       \
        rp_work_add(&call->work, rp_stream_fill(it->dstDevice, it->value, (bits) / 8, it->N));     \
    }                                                                                              \
    static void fill_rows_##bits(rp_cu_call *call)                                                 \
    {                                                                                              \
        PARAMETERS(cuMemsetD2D##bits##Async);                                                      \
        if (is_async(call)) call->work.stream = it->hStream;                                       \
        rp_work_add(&call->work, rp_cu_fill_node(&(CUDA_MEMSET_NODE_PARAMS){                       \
                                     it->dstDevice, it->dstPitch, it->value, (bits) / 8,           \
                                     it->Width, it->Height}));                                     \
    }
FILLS(8, uc)
FILLS(16, us)
FILLS(32, ui)

static void write_value(rp_cu_call *call)
{
    PARAMETERS(cuStreamWriteValue32_v2);
    const cuStreamWriteValue64_v2_params *wide = call->parameters;
    call->work.stream = it->stream;
    rp_work_add(&call->work, strstr(call->name, "64") ? rp_stream_fill(it->addr, wide->value, 8, 1)
                                                      : rp_stream_fill(it->addr, it->value, 4, 1));
}

static void launch(rp_cu_call *call)
{
    PARAMETERS(cuLaunchKernel);
    rp_geometry geometry = RP_CU_GEOMETRY(it);
    geometry.cooperative = strstr(call->name, "Cooperative") != NULL;
    call->work.stream = it->hStream;
    rp_work_add(&call->work, rp_cu_launch(call->work.arena, it->f, geometry, it->kernelParams,
                                          geometry.cooperative ? NULL : it->extra));
}

static void launch_with_attributes(rp_cu_call *call)
{
    PARAMETERS(cuLaunchKernelEx);
    const CUlaunchConfig *config = it->config;
    if (!config) return;
    call->work.stream = config->hStream;
    rp_stream_op op =
        rp_cu_launch(call->work.arena, it->f, RP_CU_GEOMETRY(config), it->kernelParams, it->extra);
    for (unsigned i = 0; i < config->numAttrs; i++)
        rp_cu_apply_attribute(&op, config->attrs[i].id, &config->attrs[i].value);
    rp_work_add(&call->work, op);
}

static void limit_set(rp_cu_call *call)
{
    PARAMETERS(cuCtxSetLimit);
    rp_recorder_limit_set(call->work.device, (int)it->limit, it->value);
}

static void module_loaded(rp_cu_call *call)
{
    PARAMETERS(cuModuleLoadData);
    if (rp_cu_take_loaded()) rp_cu_loaded_as(*it->module);
}

static CUmodule module_of_library(CUlibrary library)
{
    CUmodule module = NULL;
    rp_cu.cuLibraryGetModule(&module, library);
    return module;
}

static void library_loaded(rp_cu_call *call)
{
    PARAMETERS(cuLibraryLoadData);
    if (rp_cu_take_loaded()) rp_cu_loaded_as(module_of_library(*it->library));
}

static void library_used(rp_cu_call *call)
{
    PARAMETERS(cuLibraryGetKernel);
    if (rp_cu_take_loaded()) rp_cu_loaded_as(module_of_library(it->library));
}

#define KERNEL_USED(name, driver_call)                                                             \
    static void name(rp_cu_call *call)                                                             \
    {                                                                                              \
        PARAMETERS(driver_call);                                                                   \
        if (rp_cu_take_loaded()) rp_cu_loaded_as(rp_cu_module_of_kernel(it->kernel));              \
    }
KERNEL_USED(kernel_converted, cuKernelGetFunction)
KERNEL_USED(kernel_asked, cuKernelGetAttribute)
KERNEL_USED(kernel_set, cuKernelSetAttribute)

static void module_variable_found(rp_cu_call *call)
{
    PARAMETERS(cuModuleGetGlobal_v2);
    rp_cu_image(it->hmod, it->name);
}

static void library_variable_found(rp_cu_call *call)
{
    PARAMETERS(cuLibraryGetGlobal);
    rp_cu_image(module_of_library(it->library), it->name);
}

static void instantiated(rp_cu_call *call)
{
    PARAMETERS(cuGraphInstantiateWithFlags);
    const cuGraphInstantiateWithParams_params *with = call->parameters;
    uint64_t flags = strstr(call->name, "WithFlags")    ? it->flags
                     : strstr(call->name, "WithParams") ? with->instantiateParams->flags
                                                        : 0;
    if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)
        rp_recorder_refuse(call->work.device, call->name,
                           "a graph that the device can launch is not captured");
    rp_graph_instantiated(&rp_cuda_graph_reader, *it->phGraphExec, it->hGraph);
}

static void graph_updated(rp_cu_call *call)
{
    PARAMETERS(cuGraphExecUpdate_v2);
    rp_graph_updated(&rp_cuda_graph_reader, it->hGraphExec, NULL, it->hGraph);
}

static void child_set(rp_cu_call *call)
{
    PARAMETERS(cuGraphExecChildGraphNodeSetParams);
    rp_graph_updated(&rp_cuda_graph_reader, it->hGraphExec, it->hNode, it->childGraph);
}

static void node_set(rp_cu_call *call)
{
    PARAMETERS(cuGraphExecNodeSetParams);
    const void *node = it->nodeParams;
    int type = strstr(call->name, "Kernel")   ? RP_NODE_KERNEL
               : strstr(call->name, "Memcpy") ? RP_NODE_COPY
               : strstr(call->name, "Memset") ? RP_NODE_FILL
                                              : (int)it->nodeParams->type;
    if (rp_starts_with(call->name, "cuGraphExecNode"))
        node = type == RP_NODE_COPY ? (void *)&it->nodeParams->memcpy.copyParams
                                    : (void *)&it->nodeParams->kernel;
    if (type == RP_NODE_GRAPH)
        rp_graph_updated(&rp_cuda_graph_reader, it->hGraphExec, it->hNode,
                         it->nodeParams->graph.graph);
    if (type > RP_NODE_FILL) return;
    rp_arena *arena = rp_arena_new();
    rp_graph_node_set(it->hGraphExec, it->hNode, arena,
                      type == RP_NODE_KERNEL ? rp_cu_kernel_node(arena, node)
                      : type == RP_NODE_COPY ? rp_cu_copy_3d(node)
                                             : rp_cu_fill_node(node));
}

static void node_enabled(rp_cu_call *call)
{
    PARAMETERS(cuGraphNodeSetEnabled);
    rp_graph_node_enabled(it->hGraphExec, it->hNode, it->isEnabled);
}

static void destroying_graph(rp_cu_call *call)
{
    PARAMETERS(cuGraphExecDestroy);
    rp_graph_destroyed(it->hGraphExec);
}

static void launch_graph(rp_cu_call *call)
{
    PARAMETERS(cuGraphLaunch);
    call->work.stream = it->hStream;
    rp_graph_add_work(it->hGraph, &call->work);
}

/* The first row that matches counts. */
static const rp_cu_handler HANDLERS[] = {
    {"cuMemAlloc_v2 cuMemAllocManaged cuMemAllocHost_v2 cuMemHostAlloc*", .after = allocated},
    {"cuMemAllocPitch_v2", .after = allocated_rows},
    {"cuMemAllocAsync cuMemAllocFromPoolAsync", .after = allocated_in_stream},
    {"cuMemHostRegister*", .after = registered},
    {"cuMemFree_v2 cuMemFreeAsync cuMemFreeHost cuMemHostUnregister", .before = freeing},
    {"cuDevicePrimaryCtxReset* cuDevicePrimaryCtxRelease*", leaving_primary, .after = left_primary},
    {"cuCtxDestroy*", .before = destroying_context},
    {"cuStreamCreate*", .after = stream_created},
    {"cuMemCreate", .after = created},
    {"cuMemMap", .after = mapped},
    {"cuMemSetAccess", .after = opened},
    {"cuMemUnmap", .before = unmapping},

    {"cuMemcpy cuMemcpyAsync cuMemcpy[HD]to[HD]_v2 cuMemcpy[HD]to[HD]Async_v2", .before = copy},
    {"cuMemcpyPeer cuMemcpyPeerAsync", .before = copy_peer},
    {"cuMemcpy2D_v2 cuMemcpy2DUnaligned_v2 cuMemcpy2DAsync_v2", .before = copy_2d},
    {"cuMemcpy3D_v2 cuMemcpy3DAsync_v2 cuMemcpy3DPeer cuMemcpy3DPeerAsync", .before = copy_3d},
#if CUDA_VERSION >= 13000
    {"cuMemcpyBatchAsync_v2", .before = copy_batch},
#endif
    {"cuMemsetD8_v2 cuMemsetD8Async", .before = fill_8},
    {"cuMemsetD16_v2 cuMemsetD16Async", .before = fill_16},
    {"cuMemsetD32_v2 cuMemsetD32Async", .before = fill_32},
    {"cuMemsetD2D8_v2 cuMemsetD2D8Async", .before = fill_rows_8},
    {"cuMemsetD2D16_v2 cuMemsetD2D16Async", .before = fill_rows_16},
    {"cuMemsetD2D32_v2 cuMemsetD2D32Async", .before = fill_rows_32},
    {"cuStreamWriteValue*", .before = write_value},

    {"cuLaunchKernel cuLaunchCooperativeKernel", .before = launch},
    {"cuLaunchKernelEx", .before = launch_with_attributes},
    {"cuCtxSetLimit", .after = limit_set},
    {"cuModuleLoad* cuLibraryGetModule", .after = module_loaded},
    {"cuLibraryLoad*", .after = library_loaded},
    {"cuLibraryGetKernel", .after = library_used},
    {"cuKernelGetFunction", .after = kernel_converted},
    {"cuKernelGetAttribute", .after = kernel_asked},
    {"cuKernelSetAttribute", .after = kernel_set},
    {"cuModuleGetGlobal_v2", .after = module_variable_found},
    {"cuLibraryGetGlobal", .after = library_variable_found},

    {"cuGraphInstantiate*", .after = instantiated},
    {"cuGraphExecUpdate*", .after = graph_updated},
    {"cuGraphExecChildGraphNodeSetParams", .after = child_set},
    {"cuGraphExecKernelNodeSetParams* cuGraphExecMem???NodeSetParams cuGraphExecNodeSetParams",
     .after = node_set},
    {"cuGraphNodeSetEnabled", .after = node_enabled},
    {"cuGraphExecDestroy", .before = destroying_graph},
    {"cuGraphLaunch", .before = launch_graph},

    {"cuLaunchHostFunc*", .refusal = NULL}, /* what it writes is seen when that is uploaded */
    {"cuTexObjectCreate cuSurfObjectCreate cuTexRefSetAddress* cuTexRefSet*Array "
     "cuSurfRefSetArray cuMemcpy?toA* cuMemcpyAto* cuMemMapArrayAsync",
     .refusal = RP_NO_ARRAYS},
    {"cuIpc*MemHandle* cuMem*ShareableHandle cuMemPool??portPointer cuImportExternalMemory "
     "cuGraphicsMapResources cuMulticastBind* cuMemGetHandleForAddressRange",
     .refusal = RP_NO_SHARING},
    {"cuStreamWaitValue* cuStreamBatchMemOp*", .refusal = RP_NO_WAITING},
    {"cuImportExternalSemaphore cu*ExternalSemaphoresAsync", .refusal = RP_NO_SEMAPHORES},
    {"cuGreenCtxCreate", .refusal = "a green context, which has part of a device, is not captured"},
    {"cuLibraryGetManaged", .refusal = RP_NO_MANAGED_VARIABLES},
    /* Old calls, and those newer than this list. */
    {"cuLaunch* cuMemcpy* cuMemset* cuMemAlloc* cuMemBatchDecompress* cuGraphLaunch*",
     .refusal = RP_NO_SUCH_CALL},
};

const rp_cu_handler *rp_cu_find_handler(const char *name)
{
    RP_SCRATCH(scratch);
    const char *suffix = strstr(name, "_pt");
    const char *plain = rp_copy(scratch, name, suffix ? (size_t)(suffix - name) : strlen(name));
    for (const rp_cu_handler *row = HANDLERS; row < HANDLERS + RP_COUNT(HANDLERS); row++) {
        rp_strings globs = rp_split(scratch, row->names, " ");
        RP_EACH (glob, globs)
            if (fnmatch(*glob, plain, 0) == 0) return row;
    }
    return NULL;
}
