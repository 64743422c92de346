#include "base/parallel.h"

#include "base/interrupt.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    rp_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
} loop;

typedef struct {
    loop *loop;
    unsigned number;
    pthread_t thread;
    rp_error *error;
    size_t failed_index;
} task_thread;

static _Thread_local unsigned thread_number;

unsigned rp_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

static void *run_tasks(void *argument)
{
    task_thread *self = argument;
    loop *shared = self->loop;
    unsigned outer = thread_number; /* a task may run a loop of its own */
    thread_number = self->number;
    /* A task may wait for those before it, so an index that is taken must run. */
    for (size_t index;
         !rp_interrupted() && (index = atomic_fetch_add(&shared->next, 1)) < shared->count;) {
        self->error = shared->task(shared->context, index);
        if (self->error) {
            self->failed_index = index;
            atomic_store(&shared->next, shared->count);
            break;
        }
    }
    thread_number = outer;
    return NULL;
}

rp_error *rp_parallel_for(size_t count, rp_task *task, void *context)
{
    loop shared = {task, context, count, 0};
    task_thread threads[RP_MOST_TASK_THREADS] = {{.loop = &shared}};
    size_t cores = count > 1 ? rp_core_count() : 1;
    size_t wanted = RP_MIN(RP_MIN(cores, count), RP_MOST_TASK_THREADS);

    unsigned started = 1;
    for (; started < wanted; started++) {
        threads[started] = (task_thread){.loop = &shared, .number = started};
        if (pthread_create(&threads[started].thread, NULL, run_tasks, &threads[started])) break;
    }
    run_tasks(&threads[0]);

    task_thread *first = &threads[0];
    for (task_thread *other = threads + 1; other < threads + started; other++) {
        pthread_join(other->thread, NULL);
        if (other->error && (!first->error || other->failed_index < first->failed_index)) {
            rp_error_free(first->error);
            first = other;
        } else {
            rp_error_free(other->error);
        }
    }
    return first->error || shared.next >= count ? first->error : rp_interrupt_check();
}

unsigned rp_task_thread(void)
{
    return thread_number;
}

struct rp_task_buffers {
    size_t size;
    void *of[RP_MOST_TASK_THREADS];
};

static void free_buffers(void *buffers)
{
    for (size_t i = 0; i < RP_MOST_TASK_THREADS; i++)
        free(((rp_task_buffers *)buffers)->of[i]);
}

rp_task_buffers *rp_task_buffers_new(rp_arena *arena, size_t size)
{
    rp_task_buffers *buffers = RP_NEW(arena, rp_task_buffers, 1);
    buffers->size = size;
    rp_arena_defer(arena, free_buffers, buffers);
    return buffers;
}

void *rp_task_buffer(rp_task_buffers *buffers)
{
    void **own = &buffers->of[thread_number];
    return *own ? *own : (*own = rp_allocate(buffers->size, 1));
}
