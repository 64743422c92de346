#include "program/blob.h"

#include "base/interrupt.h"
#include "base/parallel.h"

#include <search.h>
#include <string.h>

rp_blob rp_blob_new(rp_arena *arena, uint64_t size)
{
    size_t count = rp_chunk_count(size);
    return (rp_blob){.size = size, .chunks = {RP_NEW(arena, rp_digest, count), count, count}};
}

bool rp_blob_equal(const rp_blob *a, const rp_blob *b)
{
    return a->size == b->size && a->chunks.count == b->chunks.count &&
           (!a->chunks.count ||
            memcmp(a->chunks.items, b->chunks.items, a->chunks.count * sizeof(rp_digest)) == 0);
}

static rp_error *read_along(rp_store *store, const rp_blob *blob, size_t chunk, bool checked,
                            void *out_data)
{
    RP_TRY(rp_interrupt_check());
    const rp_digest *digest = &blob->chunks.items[chunk];
    for (; store; store = store->next)
        if (store->has(store, digest))
            return (checked || !store->read_unchecked ? store->read : store->read_unchecked)(
                store, digest, out_data, rp_chunk_size(blob->size, chunk));
    return rp_fail(RP_INVALID, "chunk %s is missing", rp_digest_hex(digest).text);
}

rp_error *rp_blob_read_chunk(rp_store *store, const rp_blob *blob, size_t chunk, void *out_data)
{
    return read_along(store, blob, chunk, true, out_data);
}

rp_error *rp_blob_read_chunk_unchecked(rp_store *store, const rp_blob *blob, size_t chunk,
                                       void *out_data)
{
    return read_along(store, blob, chunk, false, out_data);
}

typedef struct {
    rp_store *store;
    const rp_blob *blob;
    uint8_t *data;
} reading;

static rp_error *read_chunk(void *context, size_t chunk)
{
    const reading *job = context;
    return rp_blob_read_chunk(job->store, job->blob, chunk, job->data + chunk * RP_CHUNK_SIZE);
}

rp_error *rp_blob_read(rp_arena *arena, rp_store *store, const rp_blob *blob, rp_bytes *out_bytes)
{
    if (blob->size > INT32_MAX) return rp_fail(RP_INVALID, "a source or binary of over 2 GiB");
    uint8_t *data = RP_NEW(arena, uint8_t, blob->size + 1);
    RP_TRY(rp_parallel_for(blob->chunks.count, read_chunk, &(reading){store, blob, data}));
    *out_bytes = (rp_bytes){data, blob->size};
    return NULL;
}

typedef struct {
    rp_digest digest; /* first, so that a digest serves as the key of a search */
    rp_bytes bytes;
} memory_chunk;

typedef struct {
    rp_store store;
    rp_arena *arena;
    void *tree;
} memory_store;

static const memory_chunk *find(rp_store *store, const rp_digest *digest)
{
    memory_chunk **node = tfind(digest, &((memory_store *)store)->tree, rp_digest_order);
    return node ? *node : NULL;
}

static bool memory_has(rp_store *store, const rp_digest *digest)
{
    return find(store, digest) != NULL;
}

static rp_error *memory_read(rp_store *store, const rp_digest *digest, void *out_data, size_t size)
{
    const memory_chunk *chunk = find(store, digest);
    if (!chunk || chunk->bytes.size != size)
        return rp_fail(RP_INVALID, "chunk %s is missing", rp_digest_hex(digest).text);
    memcpy(out_data, chunk->bytes.data, size);
    /* The bytes may be a mapped file that somebody is writing to. */
    rp_digest now = rp_sha256(out_data, size);
    if (!rp_digest_equal(&now, digest))
        return rp_fail(RP_INVALID, "an input file changed while it was being read");
    return NULL;
}

rp_store *rp_memory_store_new(rp_arena *arena)
{
    memory_store *self = RP_NEW(arena, memory_store, 1);
    *self = (memory_store){.store = {.has = memory_has, .read = memory_read}, .arena = arena};
    rp_arena_own_tree(arena, &self->tree);
    return &self->store;
}

static rp_error *hash_chunk(void *chunks, size_t index)
{
    memory_chunk *chunk = (memory_chunk *)chunks + index;
    chunk->digest = rp_sha256(chunk->bytes.data, chunk->bytes.size);
    return NULL;
}

rp_blob rp_memory_store_add(rp_store *store, rp_bytes bytes)
{
    memory_store *self = (memory_store *)store;
    size_t count = rp_chunk_count(bytes.size);
    memory_chunk *chunks = RP_NEW(self->arena, memory_chunk, count);
    for (size_t i = 0; i < count; i++)
        chunks[i].bytes = (rp_bytes){bytes.data + i * RP_CHUNK_SIZE, rp_chunk_size(bytes.size, i)};
    rp_error_free(rp_parallel_for(count, hash_chunk, chunks));

    rp_blob blob = rp_blob_new(self->arena, bytes.size);
    for (size_t i = 0; i < count; i++) {
        blob.chunks.items[i] = chunks[i].digest;
        if (!tsearch(&chunks[i], &self->tree, rp_digest_order)) rp_out_of_memory();
    }
    return blob;
}
