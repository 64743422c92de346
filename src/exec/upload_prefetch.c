#include "exec/upload_prefetch.h"

#include "base/parallel.h"

#include <pthread.h>
#include <string.h>

/* Bounds the memory that is ahead of the steps. */
enum { SLOTS_A_THREAD = 8 };

typedef struct {
    uint64_t step;
    size_t chunk;
    bool ready;
    rp_error *error;
} job;

struct rp_upload_prefetch {
    const rp_program *program;
    rp_store *store;
    RP_LIST(job) jobs; /* job i is unpacked into slot i % slots */
    uint8_t *memory;
    size_t slots, thread_count;
    pthread_t threads[RP_MOST_TASK_THREADS];

    pthread_mutex_t lock;
    pthread_cond_t room, ready;
    size_t started, taken;
    bool stopping;
};

static uint8_t *slot_of(const rp_upload_prefetch *self, size_t index)
{
    return self->memory + index % self->slots * RP_CHUNK_SIZE;
}

static void *unpack(void *argument)
{
    rp_upload_prefetch *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->stopping && self->started < self->jobs.count) {
        if (self->started == self->taken + self->slots) {
            pthread_cond_wait(&self->room, &self->lock);
            continue;
        }
        size_t index = self->started++;
        job *it = &self->jobs.items[index];
        pthread_mutex_unlock(&self->lock);
        it->error = rp_data_read_chunk(self->store, self->program->steps.items[it->step].data,
                                       it->chunk, slot_of(self, index));
        pthread_mutex_lock(&self->lock);
        it->ready = true;
        pthread_cond_signal(&self->ready);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void stop(void *resource)
{
    rp_upload_prefetch *self = resource;
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    pthread_cond_broadcast(&self->room);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->thread_count; i++)
        pthread_join(self->threads[i], NULL);
    RP_EACH (it, self->jobs)
        rp_error_free(it->error);
}

rp_upload_prefetch *rp_upload_prefetch_start(rp_arena *arena, const rp_program *program,
                                             rp_store *store)
{
    rp_upload_prefetch *self = RP_NEW(arena, rp_upload_prefetch, 1);
    *self =
        (rp_upload_prefetch){program, store, .lock = PTHREAD_MUTEX_INITIALIZER,
                             .room = PTHREAD_COND_INITIALIZER, .ready = PTHREAD_COND_INITIALIZER};
    for (size_t step = 0; step < program->steps.count; step++) {
        const rp_data *data = program->steps.items[step].data;
        for (size_t chunk = 0; data && chunk < data->blob.chunks.count; chunk++)
            *RP_PUSH(arena, self->jobs) = (job){.step = step, .chunk = chunk};
    }
    size_t wanted = RP_MIN(RP_MIN(rp_core_count(), RP_MOST_TASK_THREADS), self->jobs.count);
    self->slots = RP_MIN(wanted * SLOTS_A_THREAD, self->jobs.count);
    self->memory = wanted ? rp_map_memory(self->slots * RP_CHUNK_SIZE) : NULL;
    if (!self->memory) return self;
    rp_arena_own_mapping(arena, self->memory, self->slots * RP_CHUNK_SIZE);
    rp_arena_defer(arena, stop, self);
    while (self->thread_count < wanted &&
           !pthread_create(&self->threads[self->thread_count], NULL, unpack, self))
        self->thread_count++;
    return self;
}

rp_error *rp_upload_prefetch_take(rp_upload_prefetch *prefetch, uint64_t step, size_t chunk,
                                  void *out_data)
{
    const rp_data *data = prefetch->program->steps.items[step].data;
    while (prefetch->thread_count && prefetch->taken < prefetch->jobs.count) {
        job *it = &prefetch->jobs.items[prefetch->taken];
        pthread_mutex_lock(&prefetch->lock);
        while (!it->ready)
            pthread_cond_wait(&prefetch->ready, &prefetch->lock);
        pthread_mutex_unlock(&prefetch->lock);

        bool found = it->step == step && it->chunk == chunk && !it->error;
        if (found)
            memcpy(out_data, slot_of(prefetch, prefetch->taken),
                   rp_chunk_size(data->blob.size, chunk));
        pthread_mutex_lock(&prefetch->lock);
        prefetch->taken++;
        pthread_cond_signal(&prefetch->room);
        pthread_mutex_unlock(&prefetch->lock);
        if (found) return NULL;
        if (it->step == step && it->chunk == chunk) break;
    }
    /* With no threads; or to give the error. */
    return rp_data_read_chunk(prefetch->store, data, chunk, out_data);
}
