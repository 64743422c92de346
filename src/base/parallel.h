/* A loop over all cores. No thread outlives a call, so a process may fork between calls. */
#ifndef RP_BASE_PARALLEL_H
#define RP_BASE_PARALLEL_H

#include "base/arena.h"

/* The cores that this process may use. */
unsigned rp_core_count(void);

/* Bounds the memory of each thread's buffers; hashing saturates memory well before this. */
enum { RP_MOST_TASK_THREADS = 16 };

typedef rp_error *rp_task(void *context, size_t index);

/* Starts tasks in order of index, stops after a failure, and returns that of the lowest index.
 * A request to stop is a failure too. */
rp_error *rp_parallel_for(size_t count, rp_task *task, void *context);

/* Below RP_MOST_TASK_THREADS, and different in any two tasks of one loop that run at once. */
unsigned rp_task_thread(void);

/* `size` bytes for each thread of a loop, made when that thread first asks for its own. */
typedef struct rp_task_buffers rp_task_buffers;
rp_task_buffers *rp_task_buffers_new(rp_arena *arena, size_t size);
void *rp_task_buffer(rp_task_buffers *buffers);

#endif
