/* A test double of the C library, preloaded into the command and its workers.
 *
 * DOUBLE_FAULT is "KIND N": the Nth call of that kind, counted over all those processes in the file
 * DOUBLE_COUNTER, goes wrong. An `allocation` or a `write` fails; with `full`, so do all later
 * writes; with `kill`, the command is killed just before a call that changes the disk or starts a
 * process. DOUBLE_NFS takes away files with no name, and makes flock fail; with "local_lock",
 * flock succeeds and keeps nobody out, as if each process were on a machine of its own.
 * A command that is about to put an archive in place creates the file DOUBLE_GATE, and waits until
 * that is gone. A worker's result is replaced by the file DOUBLE_RESULT, and a case's product by
 * DOUBLE_PRODUCT. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "worker/channel.h"

#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size),
    *__libc_realloc(void *memory, size_t size);

static struct {
    _Atomic long calls, command;
} * shared;
static char kind[16];
static long fatal;
static pid_t unconfined;
static bool is_nfs, has_local_lock;

typedef struct {
    char bytes[1 << 16];
    size_t size;
} forgery;
static forgery result, product;

static void read_forgery(const char *path, forgery *out)
{
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file) return;
    out->size = fread(out->bytes, 1, sizeof out->bytes, file);
    fclose(file);
}

__attribute__((constructor)) static void read_settings(void)
{
    if (strcmp(program_invocation_short_name, "reprise") != 0) return;
    unconfined = getpid();
    const char *mount = getenv("DOUBLE_NFS");
    is_nfs = mount;
    has_local_lock = mount && strcmp(mount, "local_lock") == 0;
    read_forgery(getenv("DOUBLE_RESULT"), &result);
    read_forgery(getenv("DOUBLE_PRODUCT"), &product);
    const char *fault = getenv("DOUBLE_FAULT"), *counter = getenv("DOUBLE_COUNTER");
    if (!fault || !counter) return;
    memcpy(kind, fault, strcspn(fault, " "));
    fatal = strtol(fault + strlen(kind), NULL, 10);
    int fd = open(counter, O_RDWR);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (!shared->command) shared->command = getpid();
}

static bool is_due(const char *of_kind)
{
    return shared && strcmp(kind, of_kind) == 0 && ++shared->calls == fatal;
}

static void may_kill(void)
{
    if (getpid() == unconfined && is_due("kill")) kill((pid_t)shared->command, SIGKILL);
}

static bool write_fails(void)
{
    may_kill();
    bool fails = is_due("write") || is_due("full") ||
                 (shared && strcmp(kind, "full") == 0 && fatal && shared->calls > fatal);
    if (fails) errno = ENOSPC;
    return fails;
}

/* libseccomp may corrupt its heap when one fails. */
static bool is_spared(const void *caller)
{
    struct dl_find_object object;
    if (_dl_find_object((void *)caller, &object)) return false;
    const char *name = object.dlfo_link_map->l_name;
    return strstr(name, "libseccomp");
}

static bool allocation_fails(const void *caller)
{
    if (strcmp(kind, "allocation") != 0 || is_spared(caller)) return false;
    bool fails = is_due("allocation");
    if (fails) errno = ENOMEM;
    return fails;
}

void *malloc(size_t size)
{
    return allocation_fails(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return allocation_fails(__builtin_return_address(0)) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return allocation_fails(__builtin_return_address(0)) ? NULL : __libc_realloc(memory, size);
}

static ssize_t replace(int fd, const forgery *with)
{
    if (REAL(ftruncate)(fd, 0)) return -1;
    return REAL(pwrite)(fd, with->bytes, with->size, 0);
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset)
{
    static int product_fd;
    if (write_fails()) return -1;
    if (getpid() != unconfined && fd != RP_WORKER_RESULT && !product_fd) product_fd = fd;
    if (getpid() != unconfined && fd == RP_WORKER_RESULT) {
        if (product.size) replace(product_fd, &product);
        if (result.size) return replace(fd, &result) < 0 ? -1 : (ssize_t)size;
    }
    return REAL(pwrite)(fd, data, size, offset);
}

int ftruncate(int fd, off_t size)
{
    return write_fails() ? -1 : REAL(ftruncate)(fd, size);
}

int fsync(int fd)
{
    (void)fd;
    return write_fails() ? -1 : 0;
}

int mkdir(const char *path, mode_t mode)
{
    return write_fails() ? -1 : REAL(mkdir)(path, mode);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return write_fails() ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

static void wait_at_gate(const char *destination)
{
    const char *gate = getenv("DOUBLE_GATE"), *suffix = strrchr(destination, '.');
    if (!gate || !suffix || strcmp(suffix, ".reprise") != 0) return;
    close(creat(gate, 0600));
    while (access(gate, F_OK) == 0)
        usleep(10000);
}

int rename(const char *from, const char *to)
{
    wait_at_gate(to);
    return write_fails() ? -1 : REAL(rename)(from, to);
}

int open(const char *path, int flags, ...)
{
    bool nameless = (flags & O_TMPFILE) == O_TMPFILE, creates = nameless || flags & O_CREAT;
    va_list rest;
    va_start(rest, flags);
    mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    errno = EOPNOTSUPP;
    if ((nameless && is_nfs) || (creates && write_fails())) return -1;
    return openat(AT_FDCWD, path, flags, mode);
}

int flock(int fd, int operation)
{
    if (has_local_lock) return 0;
    errno = ENOLCK;
    return is_nfs ? -1 : REAL(flock)(fd, operation);
}

int unlink(const char *path)
{
    may_kill();
    return unlinkat(AT_FDCWD, path, 0);
}

int remove(const char *path)
{
    may_kill();
    return REAL(remove)(path);
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[],
                char *const variables[])
{
    may_kill();
    return REAL(posix_spawn)(pid, path, actions, attributes, arguments, variables);
}
