/* Checks every byte of an archive, on all cores. Each thread holds one chunk and its frame. */
#include "archive/chunk_store.h"
#include "archive/reader.h"
#include "archive/schema.h"
#include "base/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

static rp_error *check_frame(void *context, size_t index)
{
    const rp_chunk_store *chunk_store = context;
    RP_WORKSPACE(workspace);
    return rp_frame_read(workspace, chunk_store->fd, &chunk_store->index.frames.items[index], true);
}

/* Threads cost more than they save on a small file. */
static rp_error *run_tasks(bool parallel, size_t count, rp_task *task, void *context)
{
    if (parallel) return rp_parallel_for(count, task, context);
    for (size_t i = 0; i < count; i++)
        RP_TRY(task(context, i));
    return NULL;
}

enum { WORTH_THREADS = 1 << 20 };

rp_error *rp_archive_check_frames(const rp_archive *archive)
{
    rp_chunk_store *chunk_store = rp_chunk_store_of(archive->store);
    return run_tasks(archive->file_size > WORTH_THREADS, chunk_store->index.frames.count,
                     check_frame, chunk_store);
}

/* An output's SHA-256 is serial: threads decode its chunks at once, and take turns to hash them. */
typedef struct {
    const rp_values *values;
    const char *owner, *name;
    rp_hasher *hasher;
    size_t turn;
} output_job;

typedef struct {
    output_job *output; /* one or the other */
    const rp_data *generated;
    size_t chunk;
} chunk_job;

typedef struct {
    rp_arena *arena;
    rp_chunk_store *chunk_store;
    RP_LIST(output_job) outputs;
    RP_LIST(chunk_job) chunks;
    uint64_t bytes;
    atomic_bool *decoded; /* for each frame */
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
} verifier;

static rp_error *check_sha256(const output_job *output, rp_digest actual)
{
    if (rp_digest_equal(&actual, &output->values->sha256)) return NULL;
    return rp_fail(RP_INVALID, "output %s of %s does not have its SHA-256", output->name,
                   output->owner);
}

static rp_error *hash_in_turn(verifier *self, const chunk_job *job, rp_workspace *workspace)
{
    output_job *output = job->output;
    const rp_blob *blob = &output->values->blob;
    const rp_frame *frame = rp_chunk_store_find(self->chunk_store, &blob->chunks.items[job->chunk]);
    rp_error *error = rp_chunk_store_read(self->chunk_store, frame, workspace, NULL);
    self->decoded[frame - self->chunk_store->index.frames.items] = true;

    /* Even after a failure, since later chunks wait. The earliest failure is the one reported. */
    pthread_mutex_lock(&self->lock);
    while (output->turn != job->chunk)
        pthread_cond_wait(&self->turn_passed, &self->lock);
    pthread_mutex_unlock(&self->lock);
    if (!output->hasher) output->hasher = rp_hasher_begin();
    if (!error) rp_hasher_add(output->hasher, workspace->frame.data, frame->chunk_size);
    if (job->chunk == blob->chunks.count - 1) {
        error = rp_error_first(error, check_sha256(output, rp_hasher_end(output->hasher)));
        output->hasher = NULL;
    }
    pthread_mutex_lock(&self->lock);
    output->turn++;
    pthread_cond_broadcast(&self->turn_passed);
    pthread_mutex_unlock(&self->lock);
    return error;
}

static rp_error *run_chunk_job(void *context, size_t index)
{
    verifier *self = context;
    const chunk_job *job = &self->chunks.items[index];
    RP_WORKSPACE(workspace);
    if (job->output) return hash_in_turn(self, job, workspace);
    rp_space_reserve(&workspace->content, rp_chunk_size(job->generated->blob.size, job->chunk));
    return rp_data_read_chunk(NULL, job->generated, job->chunk, workspace->content.data);
}

static rp_error *decode_remaining(void *context, size_t index)
{
    verifier *self = context;
    const rp_frame *frame = &self->chunk_store->index.frames.items[index];
    if (!frame->chunk_size || self->decoded[index]) return NULL;
    RP_WORKSPACE(workspace);
    return rp_chunk_store_read(self->chunk_store, frame, workspace, NULL);
}

static void plan_chunks(verifier *self, const rp_blob *blob, chunk_job job)
{
    for (; job.chunk < blob->chunks.count; job.chunk++)
        *RP_PUSH(self->arena, self->chunks) = job;
    self->bytes += blob->size;
}

static rp_error *plan_recipe(void *context, const rp_schema *schema, const void *object)
{
    const rp_data *data = schema == &rp_data_schema ? object : NULL;
    if (data && data->recipe) plan_chunks(context, &data->blob, (chunk_job){.generated = data});
    return NULL;
}

static rp_error *plan_output(verifier *self, const rp_values *values, const char *owner,
                             const rp_output *output)
{
    if (!values) return NULL;
    output_job job = {.values = values, .owner = owner, .name = output->name};
    const rp_blob *blob = &values->blob;
    if (blob->chunks.count <= 1)
        return check_sha256(&job, blob->size ? blob->chunks.items[0] : rp_sha256("", 0));
    if (!values->omitted) *RP_PUSH(self->arena, self->outputs) = job;
    return NULL;
}

static int order_outputs(const void *a, const void *b)
{
    const output_job *left = a, *right = b;
    return rp_digest_order(&left->values->sha256, &right->values->sha256);
}

static rp_error *plan_outputs(verifier *self, const rp_recording *recording)
{
    const rp_output *outputs = recording->program.outputs.items;
    for (size_t i = 0; i < recording->reference.count; i++)
        RP_TRY(
            plan_output(self, recording->reference.items[i].values, "the reference", &outputs[i]));
    RP_EACH (golden, recording->goldens) {
        const char *owner = rp_format(self->arena, "golden %td", golden - recording->goldens.items);
        for (size_t i = 0; i < golden->outputs.count; i++)
            RP_TRY(plan_output(self, &golden->outputs.items[i], owner, &outputs[i]));
    }

    /* Goldens mostly agree, and what they share is hashed once. */
    if (self->outputs.count)
        qsort(self->outputs.items, self->outputs.count, sizeof(output_job), order_outputs);
    RP_EACH (job, self->outputs)
        if (job == self->outputs.items || order_outputs(job - 1, job) != 0 ||
            !rp_blob_equal(&job[-1].values->blob, &job->values->blob))
            plan_chunks(self, &job->values->blob, (chunk_job){.output = job});
    return NULL;
}

rp_error *rp_archive_verify(const rp_archive *archive)
{
    RP_SCRATCH(scratch);
    rp_chunk_store *chunk_store = rp_chunk_store_of(archive->store);
    size_t frame_count = chunk_store->index.frames.count;
    verifier self = {.arena = scratch,
                     .chunk_store = chunk_store,
                     .decoded = RP_NEW(scratch, atomic_bool, frame_count),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .turn_passed = PTHREAD_COND_INITIALIZER};
    RP_TRY(rp_chunk_store_check_holds(chunk_store, &archive->recording));
    RP_TRY(rp_archive_check_frames(archive));
    RP_TRY(plan_outputs(&self, &archive->recording));
    RP_TRY(rp_codec_walk(&rp_recording_schema, &archive->recording, plan_recipe, &self));

    rp_error *error =
        run_tasks(self.bytes > WORTH_THREADS, self.chunks.count, run_chunk_job, &self);
    RP_EACH (output, self.outputs)
        if (output->hasher) rp_hasher_end(output->hasher);
    if (error) return error;
    return run_tasks(archive->chunk_bytes > WORTH_THREADS, frame_count, decode_remaining, &self);
}
