/* The runtime cannot give back the parameters of every copy node, so they are noted. */
#include "inject/hip/runtime.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

typedef struct {
    void *node;
    rp_stream_op copy;
} note;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *notes;

void rp_hip_note_node(void *node, rp_stream_op copy)
{
    pthread_mutex_lock(&lock);
    note *it = rp_find_by_handle(&notes, node);
    if (!it) it = rp_allocate(1, sizeof *it);
    *it = (note){node, copy};
    if (!tsearch(it, &notes, rp_compare_handles)) rp_out_of_memory();
    pthread_mutex_unlock(&lock);
}

void rp_hip_forget_node(void *node)
{
    pthread_mutex_lock(&lock);
    note *it = rp_find_by_handle(&notes, node);
    tdelete(&node, &notes, rp_compare_handles);
    pthread_mutex_unlock(&lock);
    free(it);
}

rp_stream_op rp_hip_noted_copy(void *node)
{
    pthread_mutex_lock(&lock);
    const note *it = rp_find_by_handle(&notes, node);
    rp_stream_op op =
        it ? it->copy
           : rp_stream_refused("a copy in a cloned or child graph, or one set by a general "
                               "call, is not captured");
    pthread_mutex_unlock(&lock);
    return op;
}
