#include "exec/contents.h"

#include "base/parallel.h"
#include "compare/scale.h"
#include "tensor/fingerprint.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    const rp_contents *contents;
    rp_chunk_visitor *visit;
    void *context;
    rp_task_buffers *buffers;
} walk;

static walk new_walk(rp_arena *arena, const rp_contents *contents, rp_chunk_visitor *visit,
                     void *context)
{
    return (walk){contents, visit, context,
                  rp_task_buffers_new(arena, rp_chunk_size(contents->size, 0))};
}

static rp_error *visit_chunk(void *context, size_t chunk)
{
    const walk *self = context;
    const rp_contents *contents = self->contents;
    size_t size = rp_chunk_size(contents->size, chunk);
    rp_target *target = contents->target;
    if (!target) {
        void *data = rp_task_buffer(self->buffers);
        RP_TRY(rp_blob_read_chunk(contents->store, contents->blob, chunk, data));
        return self->visit(self->context, chunk, data, size);
    }
    uint64_t address = contents->address + chunk * RP_CHUNK_SIZE;
    void *mapped;
    RP_TRY(target->calls->map(target, address, size, RP_READ, &mapped));
    if (contents->placement)
        rp_placement_translate(contents->placement, true, address, mapped, size);
    rp_error *error = self->visit(self->context, chunk, mapped, size);
    return rp_error_first(error, target->calls->unmap(target, address, size, RP_READ, mapped));
}

rp_contents rp_stored_contents(rp_store *store, const rp_blob *blob, rp_type type)
{
    return (rp_contents){.type = type, .size = blob->size, .store = store, .blob = blob};
}

rp_error *rp_contents_visit(const rp_contents *contents, rp_chunk_visitor *visit, void *context)
{
    RP_SCRATCH(scratch);
    walk self = new_walk(scratch, contents, visit, context);
    return rp_parallel_for(rp_chunk_count(contents->size), visit_chunk, &self);
}

typedef struct {
    rp_store *store;
    const rp_blob *expected, *actual_blob;
    walk actual;
    rp_task_buffers *expected_buffers;
    rp_chunk_pair_visitor *visit;
    void *context;
} pair_walk;

static rp_error *visit_pair(void *context, size_t chunk, const void *actual, size_t size)
{
    const pair_walk *self = context;
    return self->visit(self->context, chunk, rp_task_buffer(self->expected_buffers), actual, size);
}

static rp_error *visit_if_differing(void *context, size_t chunk)
{
    pair_walk *self = context;
    if (rp_digest_equal(&self->expected->chunks.items[chunk],
                        &self->actual_blob->chunks.items[chunk]))
        return NULL;
    void *expected = rp_task_buffer(self->expected_buffers);
    RP_TRY(rp_blob_read_chunk(self->store, self->expected, chunk, expected));
    return visit_chunk(&self->actual, chunk);
}

/* Visits the chunks in which `actual`, whose digests are `actual_blob`, is not `expected`. */
static rp_error *visit_differing(rp_store *store, const rp_blob *expected,
                                 const rp_contents *actual, const rp_blob *actual_blob,
                                 rp_chunk_pair_visitor *visit, void *context)
{
    RP_SCRATCH(scratch);
    pair_walk self = {
        .store = store,
        .expected = expected,
        .actual_blob = actual_blob,
        .actual = new_walk(scratch, actual, visit_pair, &self),
        .expected_buffers = rp_task_buffers_new(scratch, rp_chunk_size(expected->size, 0)),
        .visit = visit,
        .context = context,
    };
    return rp_parallel_for(expected->chunks.count, visit_if_differing, &self);
}

static rp_error *copy_chunk(void *copy, size_t chunk, const void *data, size_t size)
{
    memcpy((char *)copy + chunk * RP_CHUNK_SIZE, data, size);
    return NULL;
}

rp_error *rp_contents_read(const rp_contents *contents, void *out_bytes)
{
    return rp_contents_visit(contents, copy_chunk, out_bytes);
}

static rp_error *write_chunk(void *context, size_t chunk)
{
    const walk *self = context;
    const rp_contents *contents = self->contents;
    uint64_t offset = chunk * RP_CHUNK_SIZE;
    return rp_target_transfer(contents->target, RP_WRITE, contents->address + offset,
                              (char *)self->context + offset, rp_chunk_size(contents->size, chunk));
}

rp_error *rp_contents_write(const rp_contents *contents, const void *bytes)
{
    return rp_parallel_for(rp_chunk_count(contents->size), write_chunk,
                           &(walk){contents, .context = (void *)bytes});
}

static rp_error *digest_chunk(void *blob, size_t chunk, const void *data, size_t size)
{
    ((rp_blob *)blob)->chunks.items[chunk] = rp_sha256(data, size);
    return NULL;
}

typedef struct {
    walk walk;
    const rp_blob *found, *likely;
} confirmation;

static rp_error *digest_if_unlikely(void *context, size_t chunk)
{
    confirmation *self = context;
    return rp_digest_equal(&self->found->chunks.items[chunk], &self->likely->chunks.items[chunk])
               ? NULL
               : visit_chunk(&self->walk, chunk);
}

rp_error *rp_contents_digest(rp_arena *arena, const rp_contents *contents, const rp_blob *likely,
                             rp_blob *out_blob)
{
    rp_target *target = contents->target;
    *out_blob = rp_blob_new(arena, contents->size);
    if (!likely || !target || contents->placement ||
        !rp_target_digests_quicker(target, contents->size))
        return rp_contents_visit(contents, digest_chunk, out_blob);

    RP_SCRATCH(scratch);
    size_t count = out_blob->chunks.count;
    rp_allocation *chunks = RP_NEW(scratch, rp_allocation, count);
    for (size_t i = 0; i < count; i++)
        chunks[i] = (rp_allocation){.address = contents->address + i * RP_CHUNK_SIZE,
                                    .size = rp_chunk_size(contents->size, i)};
    RP_TRY(target->calls->digest(target, chunks, count, out_blob->chunks.items));
    confirmation self = {new_walk(scratch, contents, digest_chunk, out_blob), out_blob, likely};
    return rp_parallel_for(count, digest_if_unlikely, &self);
}

static rp_error *add_to_hash(void *hasher, size_t chunk, const void *data, size_t size)
{
    (void)chunk;
    rp_hasher_add(hasher, data, size);
    return NULL;
}

rp_error *rp_contents_sha256(const rp_contents *contents, rp_digest *out_sha256)
{
    RP_SCRATCH(scratch);
    walk self = new_walk(scratch, contents, add_to_hash, rp_hasher_begin());
    rp_error *error = NULL;
    for (size_t chunk = 0; !error && chunk < rp_chunk_count(contents->size); chunk++)
        error = visit_chunk(&self, chunk);
    *out_sha256 = rp_hasher_end(self.context);
    return error;
}

static rp_error *add_to_fingerprint(void *sum, size_t chunk, const void *data, size_t size)
{
    *(_Atomic uint64_t *)sum += rp_fingerprint_part(data, size, chunk * RP_CHUNK_SIZE);
    return NULL;
}

rp_error *rp_contents_fingerprint(const rp_contents *contents, uint64_t *out_hash)
{
    _Atomic uint64_t sum = 0;
    RP_TRY(rp_contents_visit(contents, add_to_fingerprint, (void *)&sum));
    *out_hash = sum;
    return NULL;
}

rp_values rp_no_values(rp_arena *arena, uint64_t size)
{
    return (rp_values){.blob = rp_blob_new(arena, size), .omitted = true, .varies = true};
}

static rp_scale scale_of_chunks(const rp_scale_sum *sums, size_t count)
{
    rp_scale_sum sum = {0};
    for (size_t chunk = 0; chunk < count; chunk++)
        rp_scale_merge(&sum, &sums[chunk]);
    return rp_scale_finish(&sum);
}

typedef struct {
    rp_type type;
    rp_scale_sum *sums;
} scaling;

static rp_error *scale_chunk(void *context, size_t chunk, const void *data, size_t size)
{
    const scaling *self = context;
    self->sums[chunk] = rp_scale_measure(self->type, data, size / rp_type_size(self->type));
    return NULL;
}

rp_error *rp_contents_scale(const rp_contents *contents, rp_scale *out_scale)
{
    RP_SCRATCH(scratch);
    size_t count = rp_chunk_count(contents->size);
    scaling self = {contents->type, RP_NEW(scratch, rp_scale_sum, count)};
    RP_TRY(rp_contents_visit(contents, scale_chunk, &self));
    *out_scale = scale_of_chunks(self.sums, count);
    return NULL;
}

typedef struct {
    walk walk;
    rp_writer *writer;
    rp_store *known;
    rp_values *values;
    rp_scale_sum *sums;
} measurement;

static rp_error *measure_chunk(void *context, size_t chunk, const void *data, size_t size)
{
    const measurement *self = context;
    rp_type type = self->walk.contents->type;
    rp_digest *digest = &self->values->blob.chunks.items[chunk];
    *digest = rp_sha256(data, size);
    self->sums[chunk] = rp_scale_measure(type, data, size / rp_type_size(type));
    for (rp_store *store = self->known; store; store = store->next)
        if (store->has(store, digest)) return NULL;
    return self->writer ? rp_writer_add_chunk(self->writer, digest, data, size, type) : NULL;
}

/* The serial hash is the longest task, so it starts first. */
static rp_error *measure_task(void *context, size_t task)
{
    measurement *self = context;
    return task == 0 ? rp_contents_sha256(self->walk.contents, &self->values->sha256)
                     : visit_chunk(&self->walk, task - 1);
}

rp_error *rp_contents_measure(rp_arena *arena, const rp_contents *contents, rp_writer *writer,
                              rp_store *known, rp_values *out_values)
{
    RP_SCRATCH(scratch);
    size_t count = rp_chunk_count(contents->size);
    rp_values values = {.blob = rp_blob_new(arena, contents->size)};
    measurement self = {new_walk(scratch, contents, measure_chunk, &self), writer, known, &values,
                        RP_NEW(scratch, rp_scale_sum, count)};
    RP_TRY(rp_parallel_for(count + 1, measure_task, &self));
    values.scale = scale_of_chunks(self.sums, count);
    *out_values = values;
    return NULL;
}

rp_error *rp_runs_visit_differing(rp_store *store, const rp_values *expected, rp_runs runs,
                                  rp_chunk_pair_visitor *visit, void *context)
{
    RP_EACH (run, runs) {
        rp_contents actual = rp_stored_contents(store, &run->blob, RP_BYTES);
        RP_TRY(visit_differing(store, &expected->blob, &actual, &run->blob, visit, context));
    }
    return NULL;
}

void rp_runs_as_goldens(rp_arena *arena, const rp_runs *of_output, rp_golden model,
                        rp_recording *recording)
{
    const rp_program *program = &recording->program;
    size_t most = 0;
    for (size_t i = 0; i < program->outputs.count; i++)
        most = RP_MAX(most, of_output[i].count);
    for (size_t run = 0; run < most; run++) {
        rp_golden *golden = RP_PUSH(arena, recording->goldens);
        *golden = (rp_golden){.target = model.target, .kind = model.kind};
        for (size_t i = 0; i < program->outputs.count; i++)
            *RP_PUSH(arena, golden->outputs) =
                run < of_output[i].count
                    ? of_output[i].items[run]
                    : rp_no_values(arena, program->outputs.items[i].view.range.size);
    }
}

typedef struct {
    rp_type type;
    pthread_mutex_t lock;
    rp_magnitudes *total;
} counting;

static rp_error *count_chunk(void *context, size_t chunk, const void *data, size_t size)
{
    (void)chunk;
    counting *self = context;
    rp_magnitudes part = {0};
    rp_magnitudes_add(&part, self->type, data, size / rp_type_size(self->type));
    pthread_mutex_lock(&self->lock);
    rp_magnitudes_merge(self->total, &part);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

rp_error *rp_contents_magnitudes(const rp_contents *contents, rp_magnitudes *out_magnitudes)
{
    *out_magnitudes = (rp_magnitudes){0};
    counting self = {contents->type, PTHREAD_MUTEX_INITIALIZER, out_magnitudes};
    return rp_contents_visit(contents, count_chunk, &self);
}

rp_error *rp_output_criterion(rp_store *store, const rp_output *output, const rp_values *expected,
                              const rp_bound *bound, rp_criterion *out_criterion)
{
    *out_criterion = (rp_criterion){
        .type = output->view.type,
        .rule = bound && output->rule.kind == RP_RULE_DEFAULT ? bound->rule : output->rule,
        .scale = expected->scale,
        .count = rp_view_count(&output->view),
    };
    if (out_criterion->rule.kind != RP_RULE_DEFAULT || !rp_type_has_noise(output->view.type))
        return NULL;
    rp_magnitudes magnitudes;
    rp_contents contents = rp_stored_contents(store, &expected->blob, output->view.type);
    RP_TRY(rp_contents_magnitudes(&contents, &magnitudes));
    out_criterion->widest_scale = expected->scale.rms;
    out_criterion->scale.rms = rp_typical_scale(&magnitudes, expected->scale.rms);
    return NULL;
}

rp_error *rp_compare_chunk(rp_criterion criterion, const rp_bound *bound, rp_store *store,
                           size_t chunk, const void *expected, const void *actual,
                           rp_tally *out_tally)
{
    RP_SCRATCH(scratch);
    uint64_t most = RP_CHUNK_SIZE / rp_type_size(criterion.type), first = chunk * most;
    if (rp_rule_has_allowances(criterion.rule.kind)) {
        /* No element is narrower than its allowance, so one chunk of those is enough. */
        uint64_t at = first * sizeof(rp_allowance);
        size_t index = at / RP_CHUNK_SIZE;
        char *bytes = RP_NEW(scratch, char, rp_chunk_size(bound->allowances->size, index));
        RP_TRY(rp_blob_read_chunk(store, bound->allowances, index, bytes));
        criterion.allowances = (const rp_allowance *)(bytes + at % RP_CHUNK_SIZE);
    }
    *out_tally =
        rp_compare(&criterion, expected, actual, RP_MIN(most, criterion.count - first), first);
    return NULL;
}

typedef struct {
    const rp_criterion *criterion;
    const rp_bound *bound;
    rp_store *store;
    rp_tally *tallies;
} comparison;

static rp_error *compare_chunk(void *context, size_t chunk, const void *expected,
                               const void *actual, size_t size)
{
    (void)size;
    const comparison *self = context;
    return rp_compare_chunk(*self->criterion, self->bound, self->store, chunk, expected, actual,
                            &self->tallies[chunk]);
}

rp_error *rp_contents_compare(const rp_criterion *criterion, const rp_bound *bound, rp_store *store,
                              const rp_blob *expected, const rp_contents *actual,
                              const rp_blob *actual_blob, rp_tally *out_tally)
{
    RP_SCRATCH(scratch);
    size_t count = expected->chunks.count;
    comparison self = {criterion, bound, store, RP_NEW(scratch, rp_tally, count)};
    RP_TRY(visit_differing(store, expected, actual, actual_blob, compare_chunk, &self));
    *out_tally = (rp_tally){0};
    for (size_t chunk = 0; chunk < count; chunk++)
        rp_tally_merge(out_tally, &self.tallies[chunk]);
    rp_tally_finish(criterion, out_tally);
    return NULL;
}
