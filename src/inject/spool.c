#include "inject/spool.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct rp_spool {
    int fd;
    uint64_t written, quota;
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

void rp_spool_flush(rp_spool *spool)
{
    if (!rp_spool_is_open(spool) || !spool->held) return;
    rp_error *error = rp_write_at(spool->fd, spool->buffer, spool->held, spool->written);
    spool->written += spool->held;
    spool->held = 0;
    if (!error) return;
    fprintf(stderr, "reprise: the capture stops here: %s\n", error->text);
    rp_error_free(error);
    /* A file cut inside a record tells its reader that something is missing. */
    off_t size = lseek(spool->fd, 0, SEEK_END);
    if (size > 0 && ftruncate(spool->fd, size - 1)) perror("reprise");
    rp_spool_abandon(spool);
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

void rp_spool_add(rp_spool *spool, rp_spool_record record, const void *payload, size_t size)
{
    if (!rp_spool_is_open(spool)) return;
    if (spool->written + spool->held + sizeof record + size > spool->quota)
        rp_spool_close(spool, RP_SPOOL_FULL, "it reached --max-size");
    else
        put_record(spool, record, payload, size);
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
    spool->quota = quota;
    put_record(spool, (rp_spool_record){.kind = RP_SPOOL_BEGIN}, origin, sizeof *origin);
    rp_spool_flush(spool);
    return spool;
}
