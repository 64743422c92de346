/* Executable graphs, each kept as its nodes' work in an order that obeys their dependencies. */
#ifndef RP_INJECT_GRAPH_H
#define RP_INJECT_GRAPH_H

#include "inject/recorder.h"

/* The same in both drivers. */
enum {
    RP_NODE_KERNEL,
    RP_NODE_COPY,
    RP_NODE_FILL,
    RP_NODE_HOST,
    RP_NODE_GRAPH,
    RP_NODE_EMPTY,
    RP_NODE_WAIT_EVENT,
    RP_NODE_RECORD_EVENT,
    RP_NODE_ALLOCATE = 10,
    RP_NODE_FREE,
};

/* The first two count, if given no list. All but the last give the driver's status. */
typedef struct {
    int (*nodes)(void *graph, void **out_nodes, size_t *count);
    int (*dependencies)(void *node, void **out_nodes, size_t *count);
    int (*type)(void *node, int *out_type);
    int (*child)(void *node, void **out_graph);
    /* For kernels, copies, fills, allocations and frees. */
    rp_stream_op (*describe)(rp_arena *arena, void *node, int type);
} rp_graph_reader;

/* These order structs that start with a handle, and find one in a tree of tsearch, or give NULL. */
int rp_compare_handles(const void *a, const void *b);
void *rp_find_by_handle(void *const *tree, const void *handle);

/* A stream that is capturing made the work this node; NULL if the driver does not say which. */
void rp_graph_node_captured(const rp_work *work, void *node);

void rp_graph_instantiated(const rp_graph_reader *reader, void *executable, void *graph);
/* From another graph of the same shape: all of it, or the part that is the child node `node`. */
void rp_graph_updated(const rp_graph_reader *reader, void *executable, void *node, void *graph);
/* Takes the arena in which the op lives, or NULL. */
void rp_graph_node_set(void *executable, void *node, rp_arena *arena, rp_stream_op op);
void rp_graph_node_enabled(void *executable, void *node, bool enabled);
void rp_graph_destroyed(void *executable);

/* Gives the work a copy of the graph's ops. */
void rp_graph_add_work(void *executable, rp_work *work);

#endif
