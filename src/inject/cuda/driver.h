/* What the files of the CUDA front end share. */
#ifndef RP_INJECT_CUDA_DRIVER_H
#define RP_INJECT_CUDA_DRIVER_H

#include "inject/graph.h"

#include <cupti.h>

/* The recorder's own calls, by their exported names. */
/* clang-format off */
#define RP_CU_CALLS(X) \
    X(cuCtxGetCurrent) X(cuCtxGetDevice) X(cuCtxPushCurrent_v2) X(cuCtxPopCurrent_v2) \
    X(cuDevicePrimaryCtxRetain) X(cuThreadExchangeStreamCaptureMode) X(cuCtxSynchronize) \
    X(cuStreamCreate) X(cuStreamDestroy_v2) X(cuStreamSynchronize) X(cuStreamIsCapturing) \
    X(cuMemsetD8Async) X(cuMemcpyDtoHAsync_v2) X(cuPointerGetAttribute) \
    X(cuKernelGetFunction) X(cuLibraryGetModule) X(cuFuncGetModule) X(cuFuncGetName) X(cuFuncLoad) \
    X(cuFuncGetParamInfo) X(cuFuncGetAttribute) X(cuModuleGetGlobal_v2) X(cuGraphGetNodes) \
    X(cuGraphNodeGetDependencies_v2) X(cuGraphNodeGetType) X(cuGraphChildGraphNodeGetGraph) \
    X(cuGraphKernelNodeGetParams_v2) X(cuGraphKernelNodeGetAttribute) \
    X(cuGraphMemcpyNodeGetParams) X(cuGraphMemsetNodeGetParams) X(cuGraphMemAllocNodeGetParams) \
    X(cuGraphMemFreeNodeGetParams) X(cuDevicePrimaryCtxRelease_v2) X(cuDevicePrimaryCtxGetState) \
    X(cuCtxSetCurrent) X(cuMemAllocAsync) X(cuMemFreeAsync) X(cuMemcpyDtoDAsync_v2) \
    X(cuEventCreate) X(cuEventRecord) X(cuEventSynchronize) X(cuEventDestroy_v2) \
    X(cuStreamGetCaptureInfo_v3)
/* clang-format on */

typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define RP_DECLARE(name) __typeof__(name) *name;
    RP_CU_CALLS(RP_DECLARE)
#undef RP_DECLARE
} rp_cu_calls;

/* driver.c */
extern rp_cu_calls rp_cu;
/* Gives the name of a call that the driver lacks, or NULL. */
const char *rp_cu_bind(void);
/* That of the current context; 0 if there is none. */
int rp_cu_device(void);

/* code.c. CUPTI hands over each cubin with a number, but never says which module it became. */
void rp_cu_cubin_loaded(const CUpti_ModuleResourceData *data, CUcontext context);
void rp_cu_cubin_unloading(const CUpti_ModuleResourceData *data, CUcontext context);
/* Whether a cubin was loaded on this thread since it last asked. */
bool rp_cu_take_loaded(void);
/* Those cubins are this module. */
void rp_cu_loaded_as(CUmodule module);
CUmodule rp_cu_module_of_kernel(void *kernel_or_function);
/* The image of a module that defines the symbol, with its variables made known; or NULL. */
rp_image *rp_cu_image(CUmodule module, const char *symbol);

/* ops.c */
extern const rp_graph_reader rp_cuda_graph_reader;
rp_stream_op rp_cu_launch(rp_arena *arena, void *kernel_or_function, rp_geometry geometry,
                          void **pointers, void **extra);
void rp_cu_apply_attribute(rp_stream_op *op, CUlaunchAttributeID id,
                           const CUlaunchAttributeValue *value);
rp_stream_op rp_cu_kernel_node(rp_arena *arena, const CUDA_KERNEL_NODE_PARAMS *node);
rp_stream_op rp_cu_copy_2d(const CUDA_MEMCPY2D *it);
rp_stream_op rp_cu_copy_3d(const CUDA_MEMCPY3D *it);
rp_stream_op rp_cu_fill_node(const CUDA_MEMSET_NODE_PARAMS *node);

#define RP_CU_GEOMETRY(it)                                                                         \
    ((rp_geometry){.grid = {(it)->gridDimX, (it)->gridDimY, (it)->gridDimZ},                       \
                   .block = {(it)->blockDimX, (it)->blockDimY, (it)->blockDimZ},                   \
                   .shared = (it)->sharedMemBytes})

/* calls.c */
typedef struct {
    const char *name;
    const void *parameters;
    bool is_captured; /* its work goes into a graph */
    CUcontext ending; /* that the call may end */
    rp_work work;     /* a handler for `before` may add ops, and set the stream */
} rp_cu_call;

typedef struct {
    const char *names; /* globs, with spaces between; without _ptds and _ptsz */
    void (*before)(rp_cu_call *call);
    void (*after)(rp_cu_call *call); /* a call that succeeded */
    const char *refusal;             /* of a call that succeeded */
} rp_cu_handler;

/* NULL for a call that changes no memory. */
const rp_cu_handler *rp_cu_find_handler(const char *name);
/* Whether work given to the stream goes into a graph instead. Sets the stream to its real one. */
bool rp_cu_is_capturing(rp_cu_call *call);

#endif
