/* HIP's graphs. */
#include "inject/hip/runtime.h"

#include <pthread.h>

static int first_type;

static rp_stream_op kernel_op(rp_arena *arena, const rp_hip_kernel_node *it)
{
    return rp_hip_launch(arena, it->function,
                         rp_hip_geometry(it->grid, it->block, it->shared, false), it->pointers,
                         it->extra);
}

static rp_stream_op fill_op(const rp_hip_fill_node *it)
{
    rp_stream_op op = rp_stream_fill((uintptr_t)it->to, it->value, it->element_size, it->width);
    op.height = RP_MAX(it->height, 1);
    op.to.row_pitch = it->pitch;
    return op;
}

static rp_stream_op describe(rp_arena *arena, void *node, int type)
{
    rp_hip_kernel_node kernel = {0};
    rp_hip_fill_node fill = {0};
    if (type == RP_NODE_COPY) return rp_hip_noted_copy(node);
    if (type == RP_NODE_KERNEL &&
        !RP_HIP_REAL(hipGraphKernelNodeGetParams, (void *, void *))(node, &kernel))
        return kernel_op(arena, &kernel);
    if (type == RP_NODE_FILL &&
        !RP_HIP_REAL(hipGraphMemsetNodeGetParams, (void *, void *))(node, &fill))
        return fill_op(&fill);
    return rp_stream_refused(type > RP_NODE_FILL ? "HIP graphs that allocate are not captured"
                                                 : "a node of the graph cannot be read");
}

static int nodes(void *graph, void **out_nodes, size_t *count)
{
    return RP_HIP_REAL(hipGraphGetNodes, (void *, void **, size_t *))(graph, out_nodes, count);
}

static int dependencies(void *node, void **out_nodes, size_t *count)
{
    return RP_HIP_REAL(hipGraphNodeGetDependencies, (void *, void **, size_t *))(node, out_nodes,
                                                                                 count);
}

static int real_type_of(void *node, int *out_type)
{
    return RP_HIP_REAL(hipGraphNodeGetType, (void *, int *))(node, out_type);
}

/* Early releases of ROCm 5 count the types from 1. An empty node shows which this is. */
static void find_first_type(void)
{
    void *graph, *node;
    int type = RP_NODE_EMPTY;
    if (RP_HIP_REAL(hipGraphCreate, (void **, unsigned))(&graph, 0)) return;
    if (!RP_HIP_REAL(hipGraphAddEmptyNode, (void **, void *, void *, size_t))(&node, graph, NULL,
                                                                              0))
        real_type_of(node, &type);
    RP_HIP_REAL(hipGraphDestroy, (void *))(graph);
    first_type = type - RP_NODE_EMPTY;
}

static int type_of(void *node, int *out_type)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_first_type);
    int status = real_type_of(node, out_type);
    *out_type -= first_type;
    /* Copies of one row and to or from symbols have types of their own. */
    if (first_type ? *out_type > RP_NODE_RECORD_EVENT : *out_type == 12 || *out_type == 13)
        *out_type = RP_NODE_COPY;
    return status;
}

static int child(void *node, void **out_graph)
{
    return RP_HIP_REAL(hipGraphChildGraphNodeGetGraph, (void *, void **))(node, out_graph);
}

static const rp_graph_reader READER = {nodes, dependencies, type_of, child, describe};

#define ADDING void **node, void *graph, void *after, size_t count
#define ROW uint64_t to, uint64_t from, size_t size, int kind
RP_HIP_AFTER(hipGraphAddMemcpyNode, (ADDING, const rp_hip_copy_3d *copy),
             (node, graph, after, count, copy), rp_hip_note_node(*node, rp_hip_copy_box(copy)))
RP_HIP_AFTER(hipGraphAddMemcpyNode1D, (ADDING, ROW),
             (node, graph, after, count, to, from, size, kind),
             rp_hip_note_node(*node, rp_stream_copy(to, from, size)))
RP_HIP_AFTER(hipGraphAddMemcpyNodeToSymbol,
             (ADDING, const void *symbol, uint64_t from, size_t size, size_t offset, int kind),
             (node, graph, after, count, symbol, from, size, offset, kind),
             rp_hip_note_node(*node,
                              rp_stream_copy(rp_hip_symbol_address(symbol) + offset, from, size)))
RP_HIP_AFTER(hipGraphAddMemcpyNodeFromSymbol,
             (ADDING, uint64_t to, const void *symbol, size_t size, size_t offset, int kind),
             (node, graph, after, count, to, symbol, size, offset, kind),
             rp_hip_note_node(*node,
                              rp_stream_copy(to, rp_hip_symbol_address(symbol) + offset, size)))
RP_HIP_AFTER(hipGraphMemcpyNodeSetParams, (void *node, const rp_hip_copy_3d *copy), (node, copy),
             rp_hip_note_node(node, rp_hip_copy_box(copy)))
RP_HIP_AFTER(hipGraphMemcpyNodeSetParams1D, (void *node, ROW), (node, to, from, size, kind),
             rp_hip_note_node(node, rp_stream_copy(to, from, size)))

RP_HIP_AFTER(hipGraphNodeSetParams, (void *node, void *any), (node, any), rp_hip_forget_node(node))
RP_HIP_AFTER(hipDrvGraphMemcpyNodeSetParams, (void *node, void *copy), (node, copy),
             rp_hip_forget_node(node))

/* The runtime gives their handles out again, also to nodes that get no note. */
static void forget_graph(void *graph)
{
    RP_SCRATCH(scratch);
    size_t count = 0;
    if (nodes(graph, NULL, &count) || !count) return;
    void **handles = RP_NEW(scratch, void *, count);
    if (nodes(graph, handles, &count)) return;
    for (size_t i = 0; i < count; i++)
        rp_hip_forget_node(handles[i]);
}

RP_HIP_BEFORE(hipGraphDestroy, (void *graph), (graph), forget_graph(graph))
RP_HIP_BEFORE(hipGraphDestroyNode, (void *node), (node), rp_hip_forget_node(node))

/* Those with fewer parameters ignore the rest. */
#define INSTANTIATOR(name)                                                                         \
    RP_HIP_AFTER(name, (void **out, void *graph, void *a, void *b, size_t c),                      \
                 (out, graph, a, b, c), rp_graph_instantiated(&READER, *out, graph))
INSTANTIATOR(hipGraphInstantiate)
INSTANTIATOR(hipGraphInstantiateWithFlags)
INSTANTIATOR(hipGraphInstantiateWithParams)

RP_HIP_AFTER(hipGraphExecUpdate, (void *executable, void *graph, void *node, void *outcome),
             (executable, graph, node, outcome), rp_graph_updated(&READER, executable, NULL, graph))
RP_HIP_AFTER(hipGraphExecChildGraphNodeSetParams, (void *executable, void *node, void *graph),
             (executable, node, graph), rp_graph_updated(&READER, executable, node, graph))
RP_HIP_AFTER(hipGraphNodeSetEnabled, (void *executable, void *node, unsigned enabled),
             (executable, node, enabled), rp_graph_node_enabled(executable, node, enabled))
RP_HIP_BEFORE(hipGraphExecDestroy, (void *executable), (executable), rp_graph_destroyed(executable))

static void set_kernel(void *executable, void *node, const rp_hip_kernel_node *kernel)
{
    rp_arena *arena = rp_arena_new();
    rp_graph_node_set(executable, node, arena, kernel_op(arena, kernel));
}

#define SETTING void *executable, void *node
RP_HIP_AFTER(hipGraphExecKernelNodeSetParams, (SETTING, const rp_hip_kernel_node *kernel),
             (executable, node, kernel), set_kernel(executable, node, kernel))
RP_HIP_AFTER(hipGraphExecMemsetNodeSetParams, (SETTING, const rp_hip_fill_node *fill),
             (executable, node, fill), rp_graph_node_set(executable, node, NULL, fill_op(fill)))
RP_HIP_AFTER(hipGraphExecMemcpyNodeSetParams, (SETTING, const rp_hip_copy_3d *copy),
             (executable, node, copy),
             rp_graph_node_set(executable, node, NULL, rp_hip_copy_box(copy)))
RP_HIP_AFTER(hipGraphExecMemcpyNodeSetParams1D, (SETTING, ROW),
             (executable, node, to, from, size, kind),
             rp_graph_node_set(executable, node, NULL, rp_stream_copy(to, from, size)))

#define LAUNCHER(name)                                                                             \
    RP_HIP_HOOK(name, (void *executable, void *stream), (executable, stream), stream,              \
                rp_graph_add_work(executable, &call.work), (void)0)
LAUNCHER(hipGraphLaunch)
LAUNCHER(hipGraphLaunch_spt)
