#include "capture/pack.h"

#include "archive/frame.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "inject/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(RP_PIECE_SIZE == RP_CHUNK_SIZE, "a piece becomes a chunk");

enum { FLUSHED_AT_ONCE = 64 << 20, MILLISECONDS_A_LOOK = 50 };

struct rp_pack {
    rp_arena *arena;
    const char *path;
    _Atomic int fd;
    int digests_fd, closing; /* the last is an event, for the flusher */
    rp_writer *writer;
    pthread_t flusher;
};

static uint64_t size_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) ? 0 : (uint64_t)status.st_size;
}

/* Linux would keep gigabytes in memory, and the last fsync would wait for them all. */
static void *keep_flushing(void *argument)
{
    const rp_pack *self = argument;
    for (uint64_t flushed = 0;;) {
        bool behind = size_of(self->fd) >= flushed + FLUSHED_AT_ONCE;
        if (poll(&(struct pollfd){self->closing, POLLIN, 0}, 1, behind ? 0 : MILLISECONDS_A_LOOK) >
            0)
            return NULL;
        if (!behind) continue;
        sync_file_range(self->fd, (off_t)flushed, FLUSHED_AT_ONCE, SYNC_FILE_RANGE_WRITE);
        flushed += FLUSHED_AT_ONCE;
    }
}

static void stop_flushing(void *resource)
{
    const rp_pack *self = resource;
    eventfd_write(self->closing, 1);
    pthread_join(self->flusher, NULL);
}

static rp_error *open_file(rp_arena *arena, const char *path, int flags, int *out_fd)
{
    *out_fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, 0666);
    if (*out_fd < 0) return rp_fail_errno(RP_FAILED, "%s", path);
    rp_arena_own_fd(arena, *out_fd);
    return NULL;
}

rp_error *rp_pack_open(rp_arena *arena, const char *spool, rp_pack **out_pack)
{
    rp_pack *self = RP_NEW(arena, rp_pack, 1);
    *self = (rp_pack){arena, .path = rp_format(arena, "%s.archive", spool)};
    int fd;
    RP_TRY(open_file(arena, self->path, 0, &fd));
    self->fd = fd;
    RP_TRY(open_file(arena, rp_format(arena, "%s.digests", spool), 0, &self->digests_fd));
    RP_TRY(rp_writer_resume(arena, fd, &self->writer));
    self->closing = eventfd(0, EFD_CLOEXEC);
    if (self->closing >= 0) rp_arena_own_fd(arena, self->closing);
    if (self->closing >= 0 && !pthread_create(&self->flusher, NULL, keep_flushing, self))
        rp_arena_defer(arena, stop_flushing, self);
    *out_pack = self;
    return NULL;
}

const char *rp_pack_path(const rp_pack *pack)
{
    return pack->path;
}

rp_writer *rp_pack_writer(const rp_pack *pack)
{
    return pack->writer;
}

rp_error *rp_pack_take_piece(rp_pack *pack, const char *path, uint64_t number)
{
    RP_SCRATCH(scratch);
    RP_WORKSPACE(room);
    int fd;
    uint64_t size;
    RP_TRY(rp_file_open(scratch, path, &fd, &size));
    if (size > RP_PIECE_SIZE) return rp_fail(RP_FAILED, "%s is too large for a piece", path);
    rp_space_reserve(&room->content, size);
    RP_TRY(rp_read_at(fd, room->content.data, size, 0));
    rp_digest digest = rp_sha256(room->content.data, size);
    RP_TRY(rp_writer_add_chunk(pack->writer, &digest, room->content.data, size, RP_BYTES));
    RP_TRY(rp_write_at(pack->digests_fd, &digest, sizeof digest, number * sizeof digest));
    return unlink(path) ? rp_fail_errno(RP_FAILED, "removing %s", path) : NULL;
}

rp_error *rp_pack_piece_digests(rp_arena *arena, const rp_pack *pack, rp_digests *out_digests)
{
    size_t count = size_of(pack->digests_fd) / sizeof(rp_digest);
    *out_digests = (rp_digests){RP_NEW(arena, rp_digest, count), count, count};
    RP_TRY(rp_read_at(pack->digests_fd, out_digests->items, count * sizeof(rp_digest), 0));
    rp_store *store = rp_writer_store(pack->writer);
    RP_EACH (digest, *out_digests)
        if (!store->has(store, digest)) *digest = (rp_digest){0};
    return NULL;
}

static rp_error *finish(rp_pack *self, int fd, rp_writer *writer, const rp_recording *recording,
                        rp_store *sources, rp_archive **out_archive)
{
    RP_TRY(rp_writer_finish(writer, recording, sources));
    RP_TRY(rp_archive_open_thin(self->arena, fd, out_archive));
    return rp_program_equal(&(*out_archive)->recording.program, &recording->program)
               ? NULL
               : rp_fail(RP_FAILED, "the program does not survive the round trip");
}

static rp_error *seal_copy(rp_pack *self, const rp_recording *recording, rp_store *sources,
                           rp_archive **out_archive)
{
    const char *path = rp_format(self->arena, "%s.copy", self->path);
    rp_store *own = rp_writer_store(self->writer);
    rp_writer *writer;
    int fd;
    RP_TRY(open_file(self->arena, path, O_TRUNC, &fd));
    RP_TRY(rp_writer_begin(self->arena, fd, &writer));
    own->next = sources;
    rp_error *error = finish(self, fd, writer, recording, own, out_archive);
    own->next = NULL;
    if (!error && rename(path, self->path)) error = rp_fail_errno(RP_FAILED, "%s", path);
    if (error) {
        unlink(path);
        return error;
    }
    self->fd = fd;
    self->writer = writer;
    return NULL;
}

rp_error *rp_pack_seal(rp_pack *pack, const rp_recording *recording, rp_store *sources,
                       rp_archive **out_archive)
{
    RP_SCRATCH(scratch);
    struct stat status;
    if (fstat(pack->fd, &status)) return rp_fail_errno(RP_FAILED, "%s", pack->path);
    if (status.st_nlink > 1) return seal_copy(pack, recording, sources, out_archive);

    uint64_t offset = rp_writer_reopen(pack->writer), size = (uint64_t)status.st_size - offset;
    void *end = RP_NEW(scratch, char, size);
    RP_TRY(rp_read_at(pack->fd, end, size, offset));
    rp_error *error = finish(pack, pack->fd, pack->writer, recording, sources, out_archive);
    if (!error) return NULL;
    if (ftruncate(pack->fd, status.st_size)) return error;
    return rp_error_first(error, rp_write_at(pack->fd, end, size, offset));
}

rp_error *rp_pack_flush(const rp_pack *pack, rp_phase_listener listener)
{
    uint64_t size = size_of(pack->fd);
    for (uint64_t at = 0; at + FLUSHED_AT_ONCE < size; at += FLUSHED_AT_ONCE) {
        RP_TRY(rp_interrupt_check());
        rp_phase_show(listener, "writing", (double)at / (double)size);
        /* It reports a failure to write once, so fsync would not. */
        if (sync_file_range(pack->fd, (off_t)at, FLUSHED_AT_ONCE,
                            SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE |
                                SYNC_FILE_RANGE_WAIT_AFTER) &&
            errno != ENOSYS && errno != EINVAL)
            return rp_fail_errno(RP_FAILED, "writing");
    }
    return fsync(pack->fd) ? rp_fail_errno(RP_FAILED, "writing") : NULL;
}
