#include "archive/chunk_store.h"

#include "archive/bounds.h"
#include "archive/chunk.h"

#include <inttypes.h>
#include <search.h>

_Static_assert(offsetof(rp_frame, chunk) == 0, "a digest serves as the key of a search");

/* A tree, not a hash table: a file chooses the digests that its index lists. */
bool rp_chunk_store_add(rp_chunk_store *chunk_store, const rp_frame *frame)
{
    pthread_mutex_lock(&chunk_store->tree_lock);
    const rp_frame **node = tsearch(frame, &chunk_store->tree, rp_digest_order);
    if (!node) rp_out_of_memory();
    bool added = *node == frame;
    pthread_mutex_unlock(&chunk_store->tree_lock);
    return added;
}

const rp_frame *rp_chunk_store_find(rp_chunk_store *chunk_store, const rp_digest *chunk)
{
    pthread_mutex_lock(&chunk_store->tree_lock);
    const rp_frame **node = tfind(chunk, &chunk_store->tree, rp_digest_order),
                   *frame = node ? *node : NULL;
    pthread_mutex_unlock(&chunk_store->tree_lock);
    return frame;
}

static rp_error *decode(const rp_chunk_store *chunk_store, const rp_frame *frame, bool checked,
                        rp_workspace *workspace, void *out_data)
{
    /* The chunk's own digest is enough, and hashing is most of the cost. */
    rp_error *error =
        rp_frame_decompress_from(workspace, chunk_store->fd, frame->offset, frame->size,
                                 frame->chunk_size + RP_LIMIT_CHUNK_EXTRA);
    if (!error)
        error = rp_chunk_decode(workspace, &frame->chunk, checked, out_data, frame->chunk_size);
    return rp_wrap(error, "the chunk at offset %" PRIu64, frame->offset);
}

rp_error *rp_chunk_store_read(rp_chunk_store *chunk_store, const rp_frame *frame,
                              rp_workspace *workspace, void *out_data)
{
    if (!out_data) {
        rp_space_reserve(&workspace->frame, RP_MAX(frame->size, frame->chunk_size));
        out_data = workspace->frame.data;
    }
    return decode(chunk_store, frame, true, workspace, out_data);
}

static rp_error *check_listed(const rp_frame *frame, const rp_digest *chunk, size_t size)
{
    if (frame && frame->chunk_size == size) return NULL;
    return rp_fail(RP_INVALID, "chunk %s %s", rp_digest_hex(chunk).text,
                   frame ? "has the wrong size" : "is missing");
}

static bool store_has(rp_store *store, const rp_digest *digest)
{
    return rp_chunk_store_find((rp_chunk_store *)store, digest) != NULL;
}

static rp_error *find_and_decode(rp_store *store, const rp_digest *digest, bool checked,
                                 void *out_data, size_t size)
{
    const rp_frame *frame = rp_chunk_store_find((rp_chunk_store *)store, digest);
    rp_error *error = check_listed(frame, digest, size);
    if (error || !frame) return error;
    RP_WORKSPACE(workspace);
    return decode((rp_chunk_store *)store, frame, checked, workspace, out_data);
}

static rp_error *store_read(rp_store *store, const rp_digest *digest, void *out_data, size_t size)
{
    return find_and_decode(store, digest, true, out_data, size);
}

static rp_error *store_read_unchecked(rp_store *store, const rp_digest *digest, void *out_data,
                                      size_t size)
{
    return find_and_decode(store, digest, false, out_data, size);
}

static rp_error *check_blob(void *chunk_store, const rp_blob *blob, bool stored)
{
    for (size_t i = 0; stored && i < blob->chunks.count; i++) {
        const rp_digest *chunk = &blob->chunks.items[i];
        RP_TRY(check_listed(rp_chunk_store_find(chunk_store, chunk), chunk,
                            rp_chunk_size(blob->size, i)));
    }
    return NULL;
}

bool rp_chunk_store_holds(rp_chunk_store *chunk_store, const rp_blob *blob)
{
    rp_error *error = check_blob(chunk_store, blob, true);
    bool holds = !error;
    rp_error_free(error);
    return holds;
}

rp_error *rp_chunk_store_check_holds(rp_chunk_store *chunk_store, const rp_recording *recording)
{
    return rp_recording_each_blob(recording, check_blob, chunk_store);
}

rp_chunk_store *rp_chunk_store_new(rp_arena *arena, int fd)
{
    rp_chunk_store *chunk_store = RP_NEW(arena, rp_chunk_store, 1);
    *chunk_store = (rp_chunk_store){.store = {store_has, store_read, store_read_unchecked, NULL},
                                    .fd = fd,
                                    .tree_lock = PTHREAD_MUTEX_INITIALIZER};
    rp_arena_own_tree(arena, &chunk_store->tree);
    return chunk_store;
}

rp_chunk_store *rp_chunk_store_of(rp_store *store)
{
    return store->read == store_read ? (rp_chunk_store *)store : NULL;
}
