#include "inject/spool.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/rounding.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { LEAST_IN_PIECES = 256 << 10 };

struct rp_spool {
    int fd;
    const char *path;
    uint64_t written, quota, pieces, in_pieces;
    size_t held;
    uint8_t buffer[256 << 10];
};

bool rp_spool_is_open(const rp_spool *spool)
{
    return spool && spool->fd >= 0;
}

void rp_spool_abandon(rp_spool *spool)
{
    if (!rp_spool_is_open(spool)) return;
    close(spool->fd);
    spool->fd = -1;
}

static void give_up(rp_spool *spool, rp_error *error)
{
    fprintf(stderr, "reprise: the capture stops here: %s\n", error->text);
    rp_error_free(error);
    /* A file cut inside a record tells its reader that something is missing. */
    off_t size = lseek(spool->fd, 0, SEEK_END);
    if (size > 0 && ftruncate(spool->fd, size - 1)) perror("reprise");
    rp_spool_abandon(spool);
}

void rp_spool_flush(rp_spool *spool)
{
    if (!rp_spool_is_open(spool) || !spool->held) return;
    rp_error *error = rp_write_at(spool->fd, spool->buffer, spool->held, spool->written);
    spool->written += spool->held;
    spool->held = 0;
    if (error) give_up(spool, error);
}

static void put(rp_spool *spool, const void *data, size_t size)
{
    for (size_t done = 0, part; done < size && rp_spool_is_open(spool); done += part) {
        part = RP_MIN(size - done, sizeof spool->buffer - spool->held);
        memcpy(spool->buffer + spool->held, (const uint8_t *)data + done, part);
        spool->held += part;
        if (spool->held == sizeof spool->buffer) rp_spool_flush(spool);
    }
}

static void put_record(rp_spool *spool, rp_spool_record record, const void *payload, size_t size)
{
    record.payload_size = size;
    put(spool, &record, sizeof record);
    put(spool, payload, size);
    put(spool, &(uint64_t){0}, -size % sizeof(uint64_t));
}

void rp_spool_close(rp_spool *spool, rp_spool_kind kind, const char *reason)
{
    put_record(spool, (rp_spool_record){.kind = kind}, reason, strlen(reason));
    rp_spool_flush(spool);
    rp_spool_abandon(spool);
}

static bool has_room(rp_spool *spool, uint64_t size)
{
    if (rp_spool_is_open(spool) &&
        spool->written + spool->held + spool->in_pieces + sizeof(rp_spool_record) + size >
            spool->quota)
        rp_spool_close(spool, RP_SPOOL_FULL, "it reached --max-size");
    return rp_spool_is_open(spool);
}

rp_pieces rp_spool_promise(rp_spool *spool, rp_spool_record record)
{
    if (!has_room(spool, record.size)) return (rp_pieces){0};
    rp_pieces pieces = {spool->path, spool->pieces};
    spool->pieces += rp_divide_up(record.size, RP_PIECE_SIZE);
    spool->in_pieces += record.size;
    record.kind += RP_SPOOL_IN_PIECES;
    put_record(spool, record, &pieces.first, sizeof pieces.first);
    return pieces;
}

typedef struct {
    rp_pieces pieces;
    rp_bytes bytes;
} cutting;

static rp_error *write_piece(void *context, size_t index)
{
    RP_SCRATCH(scratch);
    const cutting *self = context;
    const char *part =
        rp_format(scratch, "%s.%" PRIu64, self->pieces.spool, self->pieces.first + index);
    int fd = open(part, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0) return rp_fail_errno(RP_FAILED, "writing");
    size_t at = index * RP_PIECE_SIZE;
    rp_error *error =
        rp_write_at(fd, self->bytes.data + at, RP_MIN(self->bytes.size - at, RP_PIECE_SIZE), 0);
    if (close(fd) || (!error && rename(part, rp_format(scratch, "%s" RP_PIECE_SUFFIX, part))))
        error = rp_error_first(error, rp_fail_errno(RP_FAILED, "writing"));
    if (error) unlink(part);
    return error;
}

rp_error *rp_pieces_write(rp_pieces pieces, uint64_t offset, const void *data, size_t size)
{
    if (!pieces.spool) return NULL;
    pieces.first += offset / RP_PIECE_SIZE;
    return rp_parallel_for(rp_divide_up(size, RP_PIECE_SIZE), write_piece,
                           &(cutting){pieces, {data, size}});
}

void rp_spool_add(rp_spool *spool, rp_spool_record record, const void *payload, size_t size)
{
    bool is_bulk = record.kind == RP_SPOOL_IMAGE || record.kind == RP_SPOOL_UPLOAD ||
                   record.kind == RP_SPOOL_READ || record.kind == RP_SPOOL_STATE;
    if (!is_bulk || size < LEAST_IN_PIECES) {
        if (has_room(spool, size)) put_record(spool, record, payload, size);
        return;
    }
    record.size = size;
    rp_error *error = rp_pieces_write(rp_spool_promise(spool, record), 0, payload, size);
    if (!error) return;
    rp_spool_flush(spool);
    if (rp_spool_is_open(spool))
        give_up(spool, error);
    else
        rp_error_free(error);
}

rp_spool *rp_spool_create(const char *folder, const rp_spool_origin *origin, uint64_t quota)
{
    RP_SCRATCH(scratch);
    char *path = rp_format(scratch, "%s/XXXXXX" RP_SPOOL_SUFFIX, folder);
    int fd = mkostemps(path, sizeof RP_SPOOL_SUFFIX - 1, O_CLOEXEC);
    if (fd < 0) {
        fprintf(stderr, "reprise: this process is not captured: %s: %s\n", folder, strerror(errno));
        return NULL;
    }
    flock(fd, LOCK_EX); /* shows that the process is still writing */
    rp_spool *spool = rp_allocate(1, sizeof *spool);
    spool->fd = fd;
    spool->path = memcpy(rp_allocate(strlen(path) + 1, 1), path, strlen(path));
    spool->quota = quota;
    put_record(spool, (rp_spool_record){.kind = RP_SPOOL_BEGIN}, origin, sizeof *origin);
    rp_spool_flush(spool);
    return spool;
}
