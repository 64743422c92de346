/* Reading files, and writing them so that a failure leaves what was there. */
#ifndef RP_BASE_FILE_H
#define RP_BASE_FILE_H

#include "base/cleanup.h"

/* Opens a regular file for the arena's life. Failure is RP_INVALID, and names the path. */
rp_error *rp_file_open(rp_arena *arena, const char *path, int *out_fd, uint64_t *out_size);
/* RP_INVALID if the file is past the limit for its `kind`, such as "a source". Reads nothing. */
rp_error *rp_file_check_size(const char *path, unsigned most_mib, const char *kind);
/* The whole file, with a NUL after it. */
rp_error *rp_file_read(rp_arena *arena, const char *path, rp_bytes *out_bytes);
/* The whole file, mapped read-only for the arena's life. */
rp_error *rp_file_map(rp_arena *arena, const char *path, rp_bytes *out_bytes);

/* All `size` bytes or an error; thread-safe. A file that ends early is RP_INVALID. */
rp_error *rp_read_at(int fd, void *data, size_t size, uint64_t offset);
rp_error *rp_write_at(int fd, const void *data, size_t size, uint64_t offset);

/* Appends the names in a folder, in any order, without "." and "..". */
rp_error *rp_folder_names(rp_arena *arena, const char *folder, rp_strings *names);
/* mkdir -p */
rp_error *rp_make_folders(const char *path);
/* The same, and shuts everyone else out of the last, even if it was there. */
rp_error *rp_make_private_folder(const char *path);
/* rm -rf */
void rp_remove_folder(const char *path);
/* With one slash between, whether or not the folder ends in one. */
char *rp_path_join(rp_arena *arena, const char *folder, const char *name);
const char *rp_path_folder(rp_arena *arena, const char *path);
/* With no symbolic link in it; as it is if there is no such file. */
const char *rp_path_resolve(rp_arena *arena, const char *path);
/* The last component, without its extension. */
const char *rp_path_stem(rp_arena *arena, const char *path);
/* Its size and the time of its last change; empty if there is no such file. */
const char *rp_file_stamp(rp_arena *arena, const char *path);

/* Whether two paths lead to one file, or would once it is written. NULL leads nowhere. */
bool rp_same_file(const char *a, const char *b);

/* TMPDIR, or the system's. */
const char *rp_temporary_root(void);
/* A private folder in `parent`, removed with its contents when the arena is freed or the process
 * dies. */
rp_error *rp_scratch_folder(rp_arena *arena, const char *parent, const char **out_folder);
/* The same, with its cleanup process, which is there even if the folder could not be made. */
rp_error *rp_scratch_folder_with_cleanup(rp_arena *arena, const char *parent,
                                         const char **out_folder, rp_cleanup **out_cleanup);
/* A file with no name in TMPDIR, gone when the arena is freed or the process dies. */
rp_error *rp_scratch_file(rp_arena *arena, int *out_fd);

/* For the arena's life, this thread's drafts and new folders are closed to whoever may not read the
 * file at `path`, which may be NULL. */
void rp_derive_from(rp_arena *arena, const char *path);

/* The next contents of `path`. Nobody sees them until the commit, which replaces the file
 * atomically and keeps its mode; freeing the arena first discards them. Follows a symbolic link. */
typedef struct {
    int fd;
    const char *path;
    char *temporary_path;
    rp_arena *naming; /* lives while the file may have its temporary name */
    bool named;
} rp_draft;

rp_error *rp_draft_begin(rp_arena *arena, const char *path, rp_draft **out_draft);
/* One that is kept in `folder`, which somebody else clears up, and is lost if that is removed. */
rp_error *rp_draft_begin_in(rp_arena *arena, const char *path, const char *folder,
                            rp_draft **out_draft);
/* One that is a second name, in `folder`, for a file that is written already. NULL where the file
 * system cannot give it one. */
rp_draft *rp_draft_of_file(rp_arena *arena, const char *path, const char *file, const char *folder);
/* `durable` waits for the disk: for files that cannot be made again. */
rp_error *rp_draft_commit(rp_draft *draft, bool durable);

/* Begin, write and commit, without waiting for the disk. */
rp_error *rp_file_write(const char *path, const void *data, size_t size);

#endif
