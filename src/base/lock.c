/* flock is missing on some cluster file systems, and on others holds on one machine only. This
 * rests on rename(2) alone, which puts a folder in the place of another only if that is empty.
 *
 * The lock is a folder beside the file, and is held while it has a holder's folder in it. That has
 * a name which is never used again, so removing a dead holder's cannot harm the next. */
#include "base/lock.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MILLISECONDS_A_LOOK = 20, MILLISECONDS_A_TOUCH = 500, SECONDS_OF_SILENCE = 10 };

typedef struct {
    const char *folder, *own;
    pthread_t toucher;
    int released; /* an event, for that thread */
} lock;

/* A holder as a waiter last saw it. Machines' clocks may differ, so only a change counts. */
typedef struct {
    char name[256];
    struct timespec touched;
    double seen_at;
} holder;

static rp_error *remove_if_silent(const char *folder, const char *name, holder *last)
{
    RP_SCRATCH(scratch);
    const char *path = rp_format(scratch, "%s/%s", folder, name);
    /* Opening makes NFS ask its server, where stat would answer from its cache. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT || errno == ESTALE ? NULL : rp_fail_errno(RP_FAILED, "%s", path);
    struct stat status = {0};
    fstat(fd, &status);
    close(fd);
    if (strcmp(name, last->name) != 0 || status.st_mtim.tv_sec != last->touched.tv_sec ||
        status.st_mtim.tv_nsec != last->touched.tv_nsec) {
        *last = (holder){.touched = status.st_mtim, .seen_at = rp_now()};
        snprintf(last->name, sizeof last->name, "%s", name);
    }
    if (rp_now() - last->seen_at < SECONDS_OF_SILENCE) return NULL;
    if (access(folder, W_OK) && errno == EACCES)
        return rp_fail_errno(RP_FAILED, "removing the abandoned lock %s", folder);
    rp_remove_folder(path);
    return NULL;
}

static rp_error *wait_a_little(const lock *self, holder *last)
{
    RP_SCRATCH(scratch);
    rp_strings names = {0};
    rp_error *error = rp_folder_names(scratch, self->folder, &names);
    if (error && errno != ENOENT && errno != ESTALE) return error;
    rp_error_free(error);
    if (names.count) RP_TRY(remove_if_silent(self->folder, names.items[0], last));
    rmdir(self->folder);
    poll(&(struct pollfd){rp_interrupt_fd(), POLLIN, 0}, 1, MILLISECONDS_A_LOOK);
    return rp_interrupt_check();
}

static rp_error *move_in(const lock *self, const char *prepared)
{
    holder last = {0};
    while (rename(prepared, self->folder)) {
        int cause = errno;
        /* NFS may report a failure for a rename that it made. */
        if (access(self->own, F_OK) == 0) break;
        errno = cause;
        if (cause != ENOTEMPTY && cause != EEXIST)
            return rp_fail_errno(RP_FAILED, "%s", self->folder);
        RP_TRY(wait_a_little(self, &last));
    }
    return NULL;
}

static void *keep_touching(void *argument)
{
    const lock *self = argument;
    while (poll(&(struct pollfd){self->released, POLLIN, 0}, 1, MILLISECONDS_A_TOUCH) <= 0)
        utimensat(AT_FDCWD, self->own, NULL, 0);
    return NULL;
}

static void stop_touching(void *resource)
{
    const lock *self = resource;
    eventfd_write(self->released, 1);
    pthread_join(self->toucher, NULL);
}

static rp_error *start_touching(rp_arena *arena, lock *self)
{
    self->released = eventfd(0, EFD_CLOEXEC);
    if (self->released < 0) return rp_fail_errno(RP_FAILED, "making an event");
    rp_arena_own_fd(arena, self->released);
    errno = pthread_create(&self->toucher, NULL, keep_touching, self);
    if (errno) return rp_fail_errno(RP_FAILED, "starting a thread");
    rp_arena_defer(arena, stop_touching, self);
    return NULL;
}

static void release(void *resource)
{
    const lock *self = resource;
    rp_remove_folder(self->own);
    rmdir(self->folder);
}

static rp_error *take(rp_arena *arena, const char *path, lock *self)
{
    RP_SCRATCH(scratch);
    const char *parent = rp_path_folder(scratch, path), *prepared;
    rp_digest name = rp_sha256(basename(path), strlen(basename(path)));
    RP_TRY(rp_scratch_folder(scratch, parent, &prepared));
    self->folder = rp_format(arena, "%s/.reprise-lock-%.16s", parent, rp_digest_hex(&name).text);
    self->own = rp_format(arena, "%s/%s", self->folder, basename(prepared));

    const char *inner = rp_format(scratch, "%s/%s", prepared, basename(prepared));
    struct stat shared;
    if (stat(parent, &shared) || mkdir(inner, S_IRWXU))
        return rp_fail_errno(RP_FAILED, "making a folder in %s", parent);
    /* Whoever may replace the file may remove a dead holder. */
    chmod(inner, shared.st_mode | S_IRWXU);
    chmod(prepared, shared.st_mode | S_IRWXU);
    rp_cleanup_start(arena, self->own, self->folder);
    rp_arena_defer(arena, release, self);
    RP_TRY(move_in(self, prepared));
    return start_touching(arena, self);
}

rp_error *rp_lock_take(rp_arena *arena, const char *path, const char **out_folder)
{
    lock *self = RP_NEW(arena, lock, 1);
    RP_TRY(rp_wrap(take(arena, rp_path_resolve(arena, path), self), "locking %s", path));
    *out_folder = self->own;
    return NULL;
}
