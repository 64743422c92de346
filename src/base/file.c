#include "base/file.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

rp_error *rp_file_open(rp_arena *arena, const char *path, int *out_fd, uint64_t *out_size)
{
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return rp_fail_errno(RP_INVALID, "%s", path);
    rp_arena_own_fd(arena, fd);
    struct stat status;
    if (fstat(fd, &status)) return rp_fail_errno(RP_INVALID, "%s", path);
    if (!S_ISREG(status.st_mode))
        return rp_fail(RP_INVALID, "%s: %s", path,
                       S_ISDIR(status.st_mode) ? "is a folder, not a file" : "not a regular file");
    *out_fd = fd;
    *out_size = (uint64_t)status.st_size;
    return NULL;
}

rp_error *rp_file_check_size(const char *path, unsigned most_mib, const char *kind)
{
    struct stat status;
    if (stat(path, &status) || status.st_size <= (off_t)most_mib << 20) return NULL;
    return rp_fail(RP_INVALID, "%s is larger than %u MiB, the limit for %s", path, most_mib, kind);
}

rp_error *rp_file_read(rp_arena *arena, const char *path, rp_bytes *out_bytes)
{
    RP_SCRATCH(scratch);
    int fd;
    uint64_t size;
    RP_TRY(rp_file_open(scratch, path, &fd, &size));
    uint8_t *data = calloc(size + 1, 1);
    if (!data) return rp_fail_errno(RP_FAILED, "reading the %" PRIu64 " bytes of %s", size, path);
    rp_arena_defer(arena, free, data);
    RP_TRY(rp_wrap(rp_read_at(fd, data, size, 0), "%s", path));
    *out_bytes = (rp_bytes){data, size};
    return NULL;
}

rp_error *rp_file_map(rp_arena *arena, const char *path, rp_bytes *out_bytes)
{
    RP_SCRATCH(scratch);
    int fd;
    uint64_t size;
    RP_TRY(rp_file_open(scratch, path, &fd, &size));
    if (size == 0) {
        *out_bytes = (rp_bytes){(const uint8_t *)"", 0};
        return NULL;
    }
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED) return rp_fail_errno(RP_FAILED, "mapping %s", path);
    *out_bytes = (rp_bytes){data, size};
    rp_arena_own_mapping(arena, data, size);
    return NULL;
}

rp_error *rp_read_at(int fd, void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));
        if (got == 0) return rp_fail(RP_INVALID, "the file ends early");
        if (got < 0 && errno != EINTR) return rp_fail_errno(RP_INVALID, "reading");
        if (got > 0) done += (size_t)got;
    }
    return NULL;
}

rp_error *rp_write_at(int fd, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done));
        if (put < 0 && errno != EINTR) return rp_fail_errno(RP_FAILED, "writing");
        if (put > 0) done += (size_t)put;
    }
    return NULL;
}

char *rp_path_join(rp_arena *arena, const char *folder, const char *name)
{
    return rp_format(arena, "%s%s%s", folder, rp_ends_with(folder, "/") ? "" : "/", name);
}

const char *rp_path_folder(rp_arena *arena, const char *path)
{
    return dirname(rp_copy(arena, path, strlen(path)));
}

const char *rp_path_resolve(rp_arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    if (!resolved && errno == ENOMEM) rp_out_of_memory();
    const char *copy = rp_format(arena, "%s", resolved ? resolved : path);
    free(resolved);
    return copy;
}

const char *rp_path_stem(rp_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return rp_copy(arena, name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
}

const char *rp_file_stamp(rp_arena *arena, const char *path)
{
    struct stat status;
    if (stat(path, &status)) return "";
    return rp_format(arena, "%jd %jd.%ld", (intmax_t)status.st_size,
                     (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/* Where a chain of links ends, even if nothing is there yet. */
static const char *follow_links(rp_arena *arena, const char *path)
{
    enum { MOST_LINKS = 40 };
    for (int i = 0; i < MOST_LINKS; i++) {
        char *next = RP_NEW(arena, char, PATH_MAX + 1);
        if (readlink(path, next, PATH_MAX) < 0) break;
        path = *next == '/' ? next : rp_format(arena, "%s/%s", rp_path_folder(arena, path), next);
    }
    return path;
}

static bool same_inode(const char *a, const char *b)
{
    struct stat left, right;
    return stat(a, &left) == 0 && stat(b, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

bool rp_same_file(const char *a, const char *b)
{
    if (!a || !b) return false;
    if (same_inode(a, b)) return true;
    RP_SCRATCH(scratch);
    a = follow_links(scratch, a);
    b = follow_links(scratch, b);
    return strcmp(basename(rp_copy(scratch, a, strlen(a))),
                  basename(rp_copy(scratch, b, strlen(b)))) == 0 &&
           same_inode(rp_path_folder(scratch, a), rp_path_folder(scratch, b));
}

typedef struct {
    mode_t withheld; /* from the group, from others, or both */
    gid_t group;     /* where others are shut out, the only group that may be let in */
} privacy;

static _Thread_local privacy derived;

static void restore_privacy(void *earlier)
{
    derived = *(const privacy *)earlier;
}

static mode_t withheld_in_group(gid_t group)
{
    return derived.withheld | (derived.withheld & S_IRWXO && group != derived.group ? S_IRWXG : 0);
}

void rp_derive_from(rp_arena *arena, const char *path)
{
    const mode_t shared = S_IRGRP | S_IROTH;
    struct stat status;
    if (!path || stat(path, &status) || (status.st_mode & shared) == shared) return;
    rp_arena_defer(arena, restore_privacy, rp_copy(arena, &derived, sizeof derived));
    mode_t withheld = S_IRWXO | (status.st_mode & S_IRGRP ? 0 : S_IRWXG);
    derived = (privacy){withheld | withheld_in_group(status.st_gid), status.st_gid};
}

rp_error *rp_make_folders(const char *path)
{
    RP_SCRATCH(scratch);
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? NULL : rp_fail(RP_INVALID, "%s: not a folder", path);
    const char *parent = rp_path_folder(scratch, path);
    if (strcmp(parent, path) != 0) RP_TRY(rp_make_folders(parent));
    if (mkdir(path, 0777 & ~derived.withheld) && errno != EEXIST)
        return rp_fail_errno(RP_INVALID, "creating %s", path);
    return NULL;
}

rp_error *rp_make_private_folder(const char *path)
{
    RP_TRY(rp_make_folders(path));
    struct stat status;
    if (stat(path, &status) || (status.st_mode & (S_IRWXG | S_IRWXO) && chmod(path, S_IRWXU)))
        return rp_fail_errno(RP_INVALID, "making %s private", path);
    return NULL;
}

const char *rp_temporary_root(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

rp_error *rp_folder_names(rp_arena *arena, const char *folder, rp_strings *names)
{
    DIR *listing = opendir(folder);
    if (!listing) return rp_fail_errno(RP_FAILED, "%s", folder);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            *RP_PUSH(arena, *names) = rp_format(arena, "%s", entry->d_name);
    closedir(listing);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void rp_remove_folder(const char *path)
{
    remove_folder((void *)path);
}

/* Known before the file is made, so that its cleanup process can be there first. */
static char *new_name(rp_arena *arena, const char *folder)
{
    uint64_t number = (uint64_t)getpid();
    getrandom(&number, sizeof number, 0);
    return rp_format(arena, "%s/.reprise-%016" PRIx64, folder, number);
}

rp_error *rp_scratch_folder_with_cleanup(rp_arena *arena, const char *parent,
                                         const char **out_folder, rp_cleanup **out_cleanup)
{
    char *folder = new_name(arena, parent);
    *out_cleanup = rp_cleanup_start(arena, folder, NULL);
    if (mkdir(folder, 0700)) return rp_fail_errno(RP_FAILED, "making a folder in %s", parent);
    rp_arena_defer(arena, remove_folder, folder);
    *out_folder = folder;
    return NULL;
}

rp_error *rp_scratch_folder(rp_arena *arena, const char *parent, const char **out_folder)
{
    rp_cleanup *cleanup;
    return rp_scratch_folder_with_cleanup(arena, parent, out_folder, &cleanup);
}

static int create_named(const char *name, mode_t mode)
{
    return open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
}

/* A file with no name leaves nothing behind a kill, but NFS and Lustre do not offer one. There it
 * has a name, and a cleanup process, until `naming` is freed. */
static int create(rp_arena *naming, const char *folder, const char *name, mode_t mode,
                  bool *out_named)
{
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    *out_named = fd < 0;
    if (fd >= 0) return fd;
    rp_cleanup_start(naming, name, NULL);
    return create_named(name, mode);
}

rp_error *rp_scratch_file(rp_arena *arena, int *out_fd)
{
    const char *folder = rp_temporary_root();
    RP_SCRATCH(naming);
    const char *name = new_name(naming, folder);
    bool named;
    int fd = create(naming, folder, name, 0600, &named);
    if (fd < 0) return rp_fail_errno(RP_FAILED, "creating a temporary file in %s", folder);
    if (named) unlink(name);
    rp_arena_own_fd(arena, fd);
    *out_fd = fd;
    return NULL;
}

static void discard(void *resource)
{
    rp_draft *draft = resource;
    if (draft->named) unlink(draft->temporary_path);
    close(draft->fd);
}

static void set_mode(int fd, const struct stat *replaced)
{
    struct stat made;
    if ((replaced || derived.withheld) && fstat(fd, &made) == 0)
        fchmod(fd, (replaced ? replaced : &made)->st_mode & 0777 & ~withheld_in_group(made.st_gid));
}

rp_error *rp_draft_begin_in(rp_arena *arena, const char *path, const char *folder,
                            rp_draft **out_draft)
{
    rp_draft *draft = RP_NEW(arena, rp_draft, 1);
    draft->path = rp_path_resolve(arena, path);
    struct stat old;
    bool replaces = stat(draft->path, &old) == 0;
    if (replaces && !S_ISREG(old.st_mode))
        return rp_fail(RP_INVALID, "cannot write %s: not a regular file", path);

    const char *beside = rp_path_folder(arena, draft->path);
    draft->temporary_path = new_name(arena, folder ? folder : beside);
    draft->naming = rp_arena_child(arena);
    draft->named = true;
    mode_t mode = 0666 & ~derived.withheld;
    draft->fd = folder ? create_named(draft->temporary_path, mode)
                       : create(draft->naming, beside, draft->temporary_path, mode, &draft->named);
    if (draft->fd < 0) return rp_fail_errno(RP_INVALID, "cannot write %s", path);
    rp_arena_defer(arena, discard, draft);
    set_mode(draft->fd, replaces ? &old : NULL);
    *out_draft = draft;
    return NULL;
}

rp_error *rp_draft_begin(rp_arena *arena, const char *path, rp_draft **out_draft)
{
    return rp_draft_begin_in(arena, path, NULL, out_draft);
}

rp_draft *rp_draft_of_file(rp_arena *arena, const char *path, const char *file, const char *folder)
{
    rp_draft *draft = RP_NEW(arena, rp_draft, 1);
    *draft = (rp_draft){.path = rp_path_resolve(arena, path),
                        .temporary_path = new_name(arena, folder),
                        .named = true};
    struct stat old;
    bool replaces = stat(draft->path, &old) == 0;
    if ((replaces && !S_ISREG(old.st_mode)) || link(file, draft->temporary_path)) return NULL;
    draft->fd = open(file, O_RDWR | O_CLOEXEC);
    rp_arena_defer(arena, discard, draft);
    if (draft->fd < 0) return NULL;
    set_mode(draft->fd, replaces ? &old : NULL);
    return draft;
}

static rp_error *put_in_place(rp_draft *draft)
{
    RP_SCRATCH(scratch);
    if (!draft->named) {
        const char *self = rp_format(scratch, "/proc/self/fd/%d", draft->fd);
        if (linkat(AT_FDCWD, self, AT_FDCWD, draft->path, AT_SYMLINK_FOLLOW) == 0) return NULL;
        rp_cleanup_start(draft->naming, draft->temporary_path, NULL);
        if (linkat(AT_FDCWD, self, AT_FDCWD, draft->temporary_path, AT_SYMLINK_FOLLOW))
            return rp_fail_errno(RP_FAILED, "writing %s", draft->path);
        draft->named = true;
    }
    if (rename(draft->temporary_path, draft->path))
        return rp_fail_errno(RP_FAILED, "replacing %s", draft->path);
    draft->named = false;
    return NULL;
}

rp_error *rp_draft_commit(rp_draft *draft, bool durable)
{
    RP_SCRATCH(scratch);
    /* A network file system tells of a full disk only when a descriptor is closed. */
    if (durable ? fsync(draft->fd) : close(fcntl(draft->fd, F_DUPFD_CLOEXEC, 0)))
        return rp_fail_errno(RP_FAILED, "writing %s", draft->path);
    RP_TRY(put_in_place(draft));

    int folder = durable ? open(rp_path_folder(scratch, draft->path), O_RDONLY | O_CLOEXEC) : -1;
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return NULL;
}

rp_error *rp_file_write(const char *path, const void *data, size_t size)
{
    RP_SCRATCH(scratch);
    rp_draft *draft;
    RP_TRY(rp_draft_begin(scratch, path, &draft));
    RP_TRY(rp_wrap(rp_write_at(draft->fd, data, size, 0), "%s", path));
    return rp_draft_commit(draft, false);
}
