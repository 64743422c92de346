#include "archive/shelf.h"

#include "archive/chunk.h"

#include <inttypes.h>
#include <search.h>
#include <string.h>

_Static_assert(offsetof(rp_frame, chunk) == 0, "a digest serves as the key of a search");

/* A tree, not a hash table: a file chooses the digests that its index lists. */
static int order_frames(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(rp_digest));
}

bool rp_shelf_add(rp_shelf *shelf, const rp_frame *frame)
{
    pthread_mutex_lock(&shelf->tree_lock);
    const rp_frame **node = tsearch(frame, &shelf->tree, order_frames);
    if (!node) rp_out_of_memory();
    bool added = *node == frame;
    pthread_mutex_unlock(&shelf->tree_lock);
    return added;
}

const rp_frame *rp_shelf_find(rp_shelf *shelf, const rp_digest *chunk)
{
    pthread_mutex_lock(&shelf->tree_lock);
    const rp_frame **node = tfind(chunk, &shelf->tree, order_frames), *frame = node ? *node : NULL;
    pthread_mutex_unlock(&shelf->tree_lock);
    return frame;
}

rp_error *rp_shelf_read(rp_shelf *shelf, const rp_frame *frame, rp_workspace *workspace,
                        void *out_data)
{
    if (!out_data) {
        rp_space_reserve(&workspace->frame, RP_MAX(frame->size, frame->chunk_size));
        out_data = workspace->frame.data;
    }
    /* The chunk's own digest is enough, and hashing is most of the cost. */
    rp_error *error = rp_frame_read(workspace, shelf->fd, frame, false);
    if (!error) error = rp_chunk_decode(workspace, &frame->chunk, out_data, frame->chunk_size);
    return rp_wrap(error, "the chunk at offset %" PRIu64, frame->offset);
}

static rp_error *check_listed(const rp_frame *frame, const rp_digest *chunk, size_t size)
{
    if (frame && frame->chunk_size == size) return NULL;
    return rp_fail(RP_INVALID, "chunk %s %s", rp_digest_hex(chunk).text,
                   frame ? "has the wrong size" : "is missing");
}

static bool store_has(rp_store *store, const rp_digest *digest)
{
    return rp_shelf_find((rp_shelf *)store, digest) != NULL;
}

static rp_error *store_read(rp_store *store, const rp_digest *digest, void *out_data, size_t size)
{
    const rp_frame *frame = rp_shelf_find((rp_shelf *)store, digest);
    rp_error *error = check_listed(frame, digest, size);
    if (error || !frame) return error;
    RP_WORKSPACE(workspace);
    return rp_shelf_read((rp_shelf *)store, frame, workspace, out_data);
}

static rp_error *check_blob(void *shelf, const rp_blob *blob, bool stored)
{
    for (size_t i = 0; stored && i < blob->chunks.count; i++) {
        const rp_digest *chunk = &blob->chunks.items[i];
        RP_TRY(check_listed(rp_shelf_find(shelf, chunk), chunk, rp_chunk_size(blob->size, i)));
    }
    return NULL;
}

rp_error *rp_shelf_check_holds(rp_shelf *shelf, const rp_recording *recording)
{
    return rp_recording_each_blob(recording, check_blob, shelf);
}

static void leave_frame(void *frame)
{
    (void)frame;
}

static void release(void *shelf)
{
    tdestroy(((rp_shelf *)shelf)->tree, leave_frame);
}

rp_shelf *rp_shelf_new(rp_arena *arena, int fd)
{
    rp_shelf *shelf = RP_NEW(arena, rp_shelf, 1);
    *shelf = (rp_shelf){.store = {.has = store_has, .read = store_read},
                        .fd = fd,
                        .tree_lock = PTHREAD_MUTEX_INITIALIZER};
    rp_arena_defer(arena, release, shelf);
    return shelf;
}

rp_shelf *rp_shelf_of(rp_store *store)
{
    return store->read == store_read ? (rp_shelf *)store : NULL;
}
