#include "archive/reader.h"

#include "archive/bounds.h"
#include "archive/chunk_store.h"
#include "archive/schema.h"
#include "base/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a recording needs of its file. */
typedef struct {
    rp_arena *arena;
    uint64_t size; /* of all its data, expanded */
    RP_LIST(const rp_blob *) stored;
} data_needs;

static rp_error *note_blob(void *context, const rp_blob *blob, bool stored)
{
    data_needs *needs = context;
    if (stored) *RP_PUSH(needs->arena, needs->stored) = blob;
    return NULL;
}

static data_needs *needs_of(rp_arena *arena, const rp_recording *recording)
{
    data_needs *needs = RP_NEW(arena, data_needs, 1);
    *needs = (data_needs){arena, .size = rp_recording_data_size(recording)};
    rp_recording_each_blob(recording, note_blob, needs);
    return needs;
}

/* The recording that a thread is loading before it is asked for. */
static struct {
    atomic_bool begun, waiting;
    pthread_t thread;
    int fd;
    rp_arena *arena;
    rp_digest frame; /* its digest, once it is loaded */
    rp_recording recording;
    const data_needs *needs;
} ahead;

static rp_error *load_recording(rp_arena *arena, int fd, const rp_frame *frame,
                                rp_recording *out_recording)
{
    RP_WORKSPACE(workspace);
    RP_TRY(rp_frame_read(workspace, fd, frame, true));
    RP_TRY(rp_frame_decompress(workspace, rp_recording_size_limit(frame->size)));
    rp_bytes bytes = rp_space_bytes(workspace->content);
    RP_TRY(rp_codec_load(arena, &rp_recording_schema, bytes, false, out_recording));
    size_t at;
    if (!rp_codec_saves_as(&rp_recording_schema, out_recording, bytes, &at))
        return rp_fail(RP_INVALID, "the round trip fails: saved again, it differs from byte %zu",
                       at);
    return rp_recording_check(out_recording);
}

static void *load_ahead(void *unused)
{
    rp_index index = {0};
    off_t size = lseek(ahead.fd, 0, SEEK_END);
    rp_error *error = rp_index_read(ahead.arena, ahead.fd, (uint64_t)RP_MAX(size, 0), &index);
    const rp_frame *frame = error ? NULL : &index.frames.items[index.frames.count - 1];
    if (frame) error = load_recording(ahead.arena, ahead.fd, frame, &ahead.recording);
    if (frame && !error) {
        ahead.frame = frame->sha256;
        ahead.needs = needs_of(ahead.arena, &ahead.recording);
    }
    rp_error_free(error);
    close(ahead.fd);
    return unused;
}

void rp_archive_read_ahead(int fd)
{
    if (atomic_exchange(&ahead.begun, true)) return;
    ahead.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (ahead.fd < 0) return;
    ahead.arena = rp_arena_new();
    ahead.waiting = !pthread_create(&ahead.thread, NULL, load_ahead, NULL);
}

/* `out_needs` is set only if they are known already. */
static rp_error *read_recording(rp_arena *arena, int fd, const rp_frame *frame,
                                rp_recording *out_recording, const data_needs **out_needs)
{
    if (atomic_exchange(&ahead.waiting, false)) {
        pthread_join(ahead.thread, NULL);
        rp_arena_own_arena(arena, ahead.arena);
        if (ahead.needs && rp_digest_equal(&ahead.frame, &frame->sha256)) {
            RP_WORKSPACE(workspace);
            *out_recording = ahead.recording;
            *out_needs = ahead.needs;
            return rp_frame_read(workspace, fd, frame, true);
        }
    }
    return load_recording(arena, fd, frame, out_recording);
}

static rp_error *check_header(int fd, const rp_frame *frame, uint64_t size)
{
    if (frame->size != size)
        return rp_fail(RP_INVALID, "damaged: not the size that the index lists");
    RP_WORKSPACE(workspace);
    return rp_frame_read(workspace, fd, frame, true);
}

static rp_error *open_frames(rp_arena *arena, int fd, rp_archive **out_archive,
                             const data_needs **out_needs)
{
    struct stat status;
    if (fstat(fd, &status)) return rp_fail_errno(RP_INVALID, "reading");
    rp_chunk_store *chunk_store = rp_chunk_store_new(arena, fd);
    rp_archive *archive = RP_NEW(arena, rp_archive, 1);
    *archive =
        (rp_archive){.store = &chunk_store->store, .fd = fd, .file_size = (uint64_t)status.st_size};

    /* The version comes first: a newer format may end in another way. */
    uint64_t header_size = 0;
    RP_TRY(rp_header_read(fd, archive->file_size, &archive->version, &header_size));
    RP_TRY(rp_index_read(arena, fd, archive->file_size, &chunk_store->index));
    const rp_frame *first = chunk_store->index.frames.items,
                   *last = first + chunk_store->index.frames.count - 1;
    RP_TRY(rp_wrap(check_header(fd, first, header_size), "the header"));
    for (const rp_frame *frame = first + 1; frame < last; frame++) {
        if (!rp_chunk_store_add(chunk_store, frame))
            return rp_fail(RP_INVALID, "the index: chunk %s is listed twice",
                           rp_digest_hex(&frame->chunk).text);
        archive->chunk_count++;
        archive->chunk_bytes += frame->chunk_size;
    }
    RP_TRY(
        rp_wrap(read_recording(arena, fd, last, &archive->recording, out_needs), "the recording"));
    *out_archive = archive;
    return NULL;
}

rp_error *rp_archive_open_thin(rp_arena *arena, int fd, rp_archive **out_archive)
{
    const data_needs *unused;
    return open_frames(arena, fd, out_archive, &unused);
}

static rp_error *check_data(const rp_archive *archive, const data_needs *needs)
{
    if (archive->file_size < rp_least_file_size(needs->size))
        return rp_fail(RP_INVALID,
                       "its data expands to %" PRIu64
                       " bytes, past the limit for a file of %" PRIu64,
                       needs->size, archive->file_size);
    rp_chunk_store *chunks = rp_chunk_store_of(archive->store);
    RP_EACH (blob, needs->stored)
        if (!rp_chunk_store_holds(chunks, *blob))
            return rp_chunk_store_check_holds(chunks, &archive->recording);
    return NULL;
}

rp_error *rp_archive_open(rp_arena *arena, const char *path, rp_archive **out_archive)
{
    int fd;
    uint64_t size;
    RP_TRY(rp_file_open(arena, path, &fd, &size));
    rp_archive *archive = NULL;
    const data_needs *needs = NULL;
    rp_error *error = open_frames(arena, fd, &archive, &needs);
    if (archive) error = check_data(archive, needs ? needs : needs_of(arena, &archive->recording));
    if (!error) *out_archive = archive;
    return rp_wrap(error, "%s", path);
}
