/* From the driver's descriptions of launches, copies and graph nodes to ops. */
#include "inject/cuda/driver.h"

rp_stream_op rp_cu_launch(rp_arena *arena, void *kernel_or_function, rp_geometry geometry,
                          void **pointers, void **extra)
{
    CUfunction function;
    CUmodule module;
    const char *name;
    if (rp_cu.cuKernelGetFunction(&function, kernel_or_function)) function = kernel_or_function;
    rp_cu.cuFuncLoad(function);
    if (rp_cu.cuFuncGetName(&name, function) || rp_cu.cuFuncGetModule(&module, function))
        return rp_stream_refused("the driver does not say which kernel it launches");
    rp_stream_op op = {RP_STREAM_LAUNCH, .image = rp_cu_image(module, name),
                       .kernel = rp_format(arena, "%s", name), .geometry = geometry};
    if (!op.image) return rp_stream_refused(rp_format(arena, "the code of %s was not seen", name));

    for (int i = 0, size = 1; i < 3 && size; i++) {
        if (rp_cu.cuFuncGetAttribute(&size, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH + i, function))
            size = 0;
        op.geometry.cluster[i] = (uint32_t)size;
    }
    for (size_t offset, size;
         !rp_cu.cuFuncGetParamInfo(function, op.arguments.count, &offset, &size);)
        rp_stream_op_add_argument(arena, &op, pointers, extra, offset, size);
    return op;
}

/* The others are hints, or let a kernel start early, which it need not. */
void rp_cu_apply_attribute(rp_stream_op *op, CUlaunchAttributeID id,
                           const CUlaunchAttributeValue *value)
{
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) op->geometry.cooperative = value->cooperative != 0;
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && value->clusterDim.x) {
        op->geometry.cluster[0] = value->clusterDim.x;
        op->geometry.cluster[1] = value->clusterDim.y;
        op->geometry.cluster[2] = value->clusterDim.z;
    }
    if (id == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE &&
        value->deviceUpdatableKernelNode.deviceUpdatable)
        *op = rp_stream_refused("a launch that the device can change is not captured");
}

rp_stream_op rp_cu_kernel_node(rp_arena *arena, const CUDA_KERNEL_NODE_PARAMS *node)
{
    return rp_cu_launch(arena, node->func ? (void *)node->func : (void *)node->kern,
                        RP_CU_GEOMETRY(node), node->kernelParams, node->extra);
}

static uint64_t base_of(CUmemorytype type, const void *host, CUdeviceptr device)
{
    return type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device;
}

rp_stream_op rp_cu_copy_3d(const CUDA_MEMCPY3D *it)
{
    if (it->srcMemoryType == CU_MEMORYTYPE_ARRAY || it->dstMemoryType == CU_MEMORYTYPE_ARRAY)
        return rp_stream_refused(RP_NO_ARRAYS);
    return (rp_stream_op){
        RP_STREAM_COPY,
        rp_pitched_at(base_of(it->dstMemoryType, it->dstHost, it->dstDevice), it->dstPitch,
                      it->dstHeight, it->dstXInBytes, it->dstY, it->dstZ),
        rp_pitched_at(base_of(it->srcMemoryType, it->srcHost, it->srcDevice), it->srcPitch,
                      it->srcHeight, it->srcXInBytes, it->srcY, it->srcZ),
        .width = it->WidthInBytes,
        .height = it->Height,
        .depth = it->Depth,
    };
}

rp_stream_op rp_cu_copy_2d(const CUDA_MEMCPY2D *it)
{
#define SAME(field) .field = it->field
    return rp_cu_copy_3d(&(CUDA_MEMCPY3D){
        SAME(srcXInBytes), SAME(srcY), SAME(srcMemoryType), SAME(srcHost), SAME(srcDevice),
        SAME(srcPitch), SAME(dstXInBytes), SAME(dstY), SAME(dstMemoryType), SAME(dstHost),
        SAME(dstDevice), SAME(dstPitch), SAME(WidthInBytes), SAME(Height), .Depth = 1});
}

rp_stream_op rp_cu_fill_node(const CUDA_MEMSET_NODE_PARAMS *node)
{
    rp_stream_op op = rp_stream_fill(node->dst, node->value, node->elementSize, node->width);
    op.height = node->height;
    op.to.row_pitch = node->pitch;
    return op;
}

static rp_stream_op describe_kernel(rp_arena *arena, CUgraphNode node,
                                    const CUDA_KERNEL_NODE_PARAMS *it)
{
    static const CUlaunchAttributeID ids[] = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                              CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                              CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE};
    rp_stream_op op = rp_cu_kernel_node(arena, it);
    for (size_t i = 0; i < RP_COUNT(ids); i++) {
        CUlaunchAttributeValue value = {0};
        if (!rp_cu.cuGraphKernelNodeGetAttribute(node, ids[i], &value))
            rp_cu_apply_attribute(&op, ids[i], &value);
    }
    return op;
}

static rp_stream_op describe(rp_arena *arena, void *node, int type)
{
    CUDA_KERNEL_NODE_PARAMS kernel = {0};
    CUDA_MEMCPY3D copy = {0};
    CUDA_MEMSET_NODE_PARAMS fill = {0};
    CUDA_MEM_ALLOC_NODE_PARAMS memory = {0};
    if (type == RP_NODE_KERNEL && !rp_cu.cuGraphKernelNodeGetParams_v2(node, &kernel))
        return describe_kernel(arena, node, &kernel);
    if (type == RP_NODE_COPY && !rp_cu.cuGraphMemcpyNodeGetParams(node, &copy))
        return rp_cu_copy_3d(&copy);
    if (type == RP_NODE_FILL && !rp_cu.cuGraphMemsetNodeGetParams(node, &fill))
        return rp_cu_fill_node(&fill);
    if (type == RP_NODE_ALLOCATE && !rp_cu.cuGraphMemAllocNodeGetParams(node, &memory))
        return (rp_stream_op){
            RP_STREAM_ALLOCATE, {.address = memory.dptr}, .width = memory.bytesize};
    if (type == RP_NODE_FREE && !rp_cu.cuGraphMemFreeNodeGetParams(node, &memory.dptr))
        return (rp_stream_op){RP_STREAM_FREE, .to = {.address = memory.dptr}};
    return rp_stream_refused("a node of the graph cannot be read");
}

static int nodes(void *graph, void **out_nodes, size_t *count)
{
    return (int)rp_cu.cuGraphGetNodes(graph, (CUgraphNode *)out_nodes, count);
}

/* The driver will not give the nodes of some edges without their data. */
static int dependencies(void *node, void **out_nodes, size_t *count)
{
    RP_SCRATCH(scratch);
    CUgraphEdgeData *edges = out_nodes ? RP_NEW(scratch, CUgraphEdgeData, *count) : NULL;
    return (int)rp_cu.cuGraphNodeGetDependencies_v2(node, (CUgraphNode *)out_nodes, edges, count);
}

static int type_of(void *node, int *out_type)
{
    CUgraphNodeType type = 0;
    CUresult status = rp_cu.cuGraphNodeGetType(node, &type);
    *out_type = (int)type;
    return (int)status;
}

static int child(void *node, void **out_graph)
{
    return (int)rp_cu.cuGraphChildGraphNodeGetGraph(node, (CUgraph *)out_graph);
}

const rp_graph_reader rp_cuda_graph_reader = {nodes, dependencies, type_of, child, describe};
