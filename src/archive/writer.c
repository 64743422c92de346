#include "archive/writer.h"

#include "archive/bounds.h"
#include "archive/chunk.h"
#include "archive/chunk_store.h"
#include "archive/codec/cursor.h"
#include "archive/salvage.h"
#include "archive/schema.h"
#include "base/file.h"
#include "base/parallel.h"

#include <inttypes.h>

struct rp_writer {
    rp_arena *arena;
    rp_chunk_store *chunk_store;
    pthread_mutex_t lock; /* over the end of the file, and all below */
    rp_arena *own;        /* the caller may be using its arena on another thread */
    RP_LIST(const rp_frame *) frames;
    uint64_t size;
    bool sealed;
};

static void list_frame(rp_writer *writer, rp_frame frame)
{
    writer->size += frame.size;
    const rp_frame *kept = rp_copy(writer->own, &frame, sizeof frame);
    *RP_PUSH(writer->own, writer->frames) = kept;
    if (frame.chunk_size) rp_chunk_store_add(writer->chunk_store, kept);
}

static rp_error *append_locked(rp_writer *writer, rp_frame frame, const void *data)
{
    if (writer->sealed) return rp_fail(RP_FAILED, "the archive is sealed already");
    if (frame.chunk_size && rp_chunk_store_find(writer->chunk_store, &frame.chunk)) return NULL;
    frame.offset = writer->size;
    RP_TRY(rp_write_at(writer->chunk_store->fd, data, frame.size, frame.offset));
    list_frame(writer, frame);
    return NULL;
}

static rp_error *append(rp_writer *writer, rp_frame frame, const void *data)
{
    pthread_mutex_lock(&writer->lock);
    rp_error *error = append_locked(writer, frame, data);
    pthread_mutex_unlock(&writer->lock);
    return error;
}

/* Appends the frame that was just compressed. */
static rp_error *append_new(rp_writer *writer, rp_frame frame, const rp_workspace *workspace)
{
    frame.size = workspace->frame.size;
    frame.sha256 = rp_sha256(workspace->frame.data, frame.size);
    return append(writer, frame, workspace->frame.data);
}

rp_error *rp_writer_begin(rp_arena *arena, int fd, rp_writer **out_writer)
{
    rp_writer *writer = RP_NEW(arena, rp_writer, 1);
    *writer = (rp_writer){.arena = arena,
                          .chunk_store = rp_chunk_store_new(arena, fd),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .own = rp_arena_child(arena)};
    RP_WORKSPACE(workspace);
    rp_header_encode(workspace);
    RP_TRY(append_new(writer, (rp_frame){0}, workspace));
    *out_writer = writer;
    return NULL;
}

rp_error *rp_writer_resume(rp_arena *arena, int fd, rp_writer **out_writer)
{
    RP_SCRATCH(scratch);
    rp_index found;
    RP_TRY(rp_writer_begin(arena, fd, out_writer));
    RP_TRY(rp_salvage_chunks(scratch, fd, (*out_writer)->size, &found));
    RP_EACH (frame, found.frames)
        list_frame(*out_writer, *frame);
    return NULL;
}

uint64_t rp_writer_reopen(rp_writer *writer)
{
    if (writer->sealed) writer->size -= writer->frames.items[--writer->frames.count]->size;
    writer->sealed = false;
    return writer->size;
}

rp_store *rp_writer_store(rp_writer *writer)
{
    return &writer->chunk_store->store;
}

rp_error *rp_writer_add_chunk(rp_writer *writer, const rp_digest *digest, const void *data,
                              size_t size, rp_type type)
{
    if (size > RP_CHUNK_SIZE) return rp_fail(RP_FAILED, "a chunk of %zu bytes is too large", size);
    if (!size || rp_chunk_store_find(writer->chunk_store, digest)) return NULL;
    RP_WORKSPACE(workspace);
    rp_chunk_encode(workspace, digest, (rp_bytes){data, size}, type);
    return append_new(writer, (rp_frame){.chunk = *digest, .chunk_size = size}, workspace);
}

typedef struct {
    rp_writer *writer;
    rp_bytes bytes;
    rp_digest *digests;
} cutting;

static rp_error *cut_chunk(void *context, size_t index)
{
    const cutting *job = context;
    const uint8_t *data = job->bytes.data + index * RP_CHUNK_SIZE;
    size_t size = rp_chunk_size(job->bytes.size, index);
    job->digests[index] = rp_sha256(data, size);
    return rp_writer_add_chunk(job->writer, &job->digests[index], data, size, RP_BYTES);
}

rp_error *rp_writer_add_blob(rp_writer *writer, rp_bytes bytes, rp_blob *out_blob)
{
    rp_blob blob = rp_blob_new(writer->arena, bytes.size);
    RP_TRY(rp_parallel_for(blob.chunks.count, cut_chunk,
                           &(cutting){writer, bytes, blob.chunks.items}));
    *out_blob = blob;
    return NULL;
}

/* A chunk to bring from another store. */
typedef struct {
    const rp_digest *digest;
    size_t size;
    rp_store *source;
} transfer;

typedef struct {
    rp_arena *arena;
    rp_writer *writer;
    rp_store *sources;
    RP_LIST(transfer) transfers;
} gathering;

static rp_error *transfer_chunk(void *context, size_t index)
{
    const gathering *job = context;
    const transfer *chunk = &job->transfers.items[index];
    if (rp_chunk_store_find(job->writer->chunk_store, chunk->digest)) return NULL;
    RP_WORKSPACE(workspace);
    rp_chunk_store *chunk_store = rp_chunk_store_of(chunk->source);
    if (chunk_store) {
        rp_frame frame = *rp_chunk_store_find(chunk_store, chunk->digest);
        RP_TRY(rp_wrap(rp_frame_read(workspace, chunk_store->fd, &frame, true), "copying a chunk"));
        frame.unknown = (rp_bytes){0}; /* it describes the other file */
        return append(job->writer, frame, workspace->frame.data);
    }
    rp_space_reserve(&workspace->content, chunk->size);
    RP_TRY(chunk->source->read(chunk->source, chunk->digest, workspace->content.data, chunk->size));
    return rp_writer_add_chunk(job->writer, chunk->digest, workspace->content.data, chunk->size,
                               RP_BYTES);
}

rp_error *rp_writer_add_archive(rp_writer *writer, rp_store *archive_store)
{
    RP_SCRATCH(scratch);
    const rp_chunk_store *chunk_store = rp_chunk_store_of(archive_store);
    if (!chunk_store || !chunk_store->index.frames.count)
        return rp_fail(RP_FAILED, "not the store of a finished archive");
    gathering job = {.writer = writer};
    RP_EACH (frame, chunk_store->index.frames)
        if (frame->chunk_size)
            *RP_PUSH(scratch, job.transfers) =
                (transfer){&frame->chunk, frame->chunk_size, archive_store};
    return rp_parallel_for(job.transfers.count, transfer_chunk, &job);
}

/* Plans to fetch a chunk, if a source has it. Only an archive can give one of unknown size, 0. */
static void want(gathering *job, const rp_digest *digest, size_t size)
{
    for (rp_store *source = job->sources; source; source = source->next)
        if ((size || rp_chunk_store_of(source)) && source->has(source, digest)) {
            *RP_PUSH(job->arena, job->transfers) = (transfer){digest, size, source};
            return;
        }
}

static rp_error *want_blob(void *job, const rp_blob *blob, bool stored)
{
    for (size_t i = 0; stored && i < blob->chunks.count; i++)
        want(job, &blob->chunks.items[i], rp_chunk_size(blob->size, i));
    return NULL;
}

/* Any 32 bytes in a field of a later release may be the digest of a chunk that it needs. */
static rp_error *want_unknown(void *job, const rp_schema *schema, const void *object)
{
    for (rp_cursor cursor = rp_cursor_over(rp_codec_unknown(schema, object));
         cursor.at != cursor.end;) {
        msgpack_object value;
        RP_TRY(rp_cursor_next(&cursor, &value));
        if (value.type == MSGPACK_OBJECT_BIN && value.via.bin.size == sizeof(rp_digest))
            want(job, (const rp_digest *)value.via.bin.ptr, 0);
    }
    return NULL;
}

static rp_error *seal(rp_writer *writer, rp_workspace *workspace)
{
    size_t size = workspace->content.size;
    if (size <= RP_LIMIT_RECORDING) rp_frame_compress(workspace, ZSTD_CLEVEL_DEFAULT, 1);
    if (size > RP_LIMIT_RECORDING || workspace->frame.size > RP_LIMIT_RECORDING)
        return rp_fail(RP_INVALID, "a recording of %zu bytes is past the limit of %" PRIu64, size,
                       RP_LIMIT_RECORDING);
    /* A long unrolled loop compresses better than a reader allows. A block takes at least 4 bytes.
     */
    if (size > rp_recording_size_limit(workspace->frame.size))
        rp_frame_compress(workspace, ZSTD_CLEVEL_DEFAULT, size / 4 / RP_LIMIT_EXPANSION);
    RP_TRY(append_new(writer, (rp_frame){0}, workspace));
    writer->sealed = true;

    RP_SCRATCH(scratch);
    size_t count = writer->frames.count;
    rp_index index = {.frames = {RP_NEW(scratch, rp_frame, count), count, count}};
    for (size_t i = 0; i < count; i++)
        index.frames.items[i] = *writer->frames.items[i];
    return rp_index_write(writer->chunk_store->fd, writer->size, &index);
}

rp_error *rp_writer_finish_thin(rp_writer *writer, const rp_recording *recording)
{
    RP_WORKSPACE(workspace);
    rp_codec_save(&rp_recording_schema, recording, &workspace->content);
    return seal(writer, workspace);
}

/* What no reader would take must not replace a good file. */
static rp_error *check_loads(rp_bytes saved)
{
    RP_SCRATCH(scratch);
    rp_recording loaded = {0};
    RP_TRY(rp_codec_load(scratch, &rp_recording_schema, saved, true, &loaded));
    return rp_recording_check(&loaded);
}

/* Adds chunks that do not compress, and that nothing refers to, until the file has this size. */
static rp_error *pad(rp_writer *writer, uint64_t size)
{
    rp_digest noise[512];
    for (uint64_t count = 0; writer->size < size;) {
        for (size_t i = 0; i < RP_COUNT(noise); i++, count++)
            noise[i] = rp_sha256(&count, sizeof count);
        rp_digest digest = rp_sha256(noise, sizeof noise);
        RP_TRY(rp_writer_add_chunk(writer, &digest, noise, sizeof noise, RP_U8));
    }
    return NULL;
}

rp_error *rp_writer_finish(rp_writer *writer, const rp_recording *recording, rp_store *sources)
{
    RP_SCRATCH(scratch);
    RP_WORKSPACE(workspace);
    rp_codec_save(&rp_recording_schema, recording, &workspace->content);
    RP_TRY(rp_wrap(check_loads(rp_space_bytes(workspace->content)), "the recording"));

    gathering job = {.arena = scratch, .writer = writer, .sources = sources};
    RP_TRY(rp_recording_each_blob(recording, want_blob, &job));
    RP_TRY(rp_codec_walk(&rp_recording_schema, recording, want_unknown, &job));
    RP_TRY(rp_parallel_for(job.transfers.count, transfer_chunk, &job));
    RP_TRY(rp_chunk_store_check_holds(writer->chunk_store, recording));
    RP_TRY(pad(writer, rp_least_file_size(rp_recording_data_size(recording))));
    return seal(writer, workspace);
}
