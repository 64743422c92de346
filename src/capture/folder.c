#include "capture/folder.h"

#include "base/file.h"
#include "base/lock.h"
#include "base/text.h"
#include "inject/spool.h"
#include "workflow/planned_cases.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A folder's name is its archive's, or FOR_FOLDER, and then SUFFIX with other letters for the Xs.
 */
#define FOR_FOLDER "unfinished"
#define SUFFIX ".capture-XXXXXX"
enum { SUFFIX_SIZE = sizeof SUFFIX - 1, RANDOM_LETTERS = 6 };

/* The file `settings` is this, and then each rule with a NUL after it. It is there for as long as
 * the capture is whole. */
typedef struct {
    char layout[8];
    uint64_t force;
} settings;

static const char *file_in(rp_arena *arena, const char *folder, const char *name)
{
    return rp_format(arena, "%s/%s", folder, name);
}

bool rp_output_is_folder(const char *output)
{
    return rp_is_folder(output) || !rp_has_archive_suffix(output);
}

/* flock tells others at once that it is in use, but not on every file system; the lock does. */
static rp_error *take(rp_arena *arena, const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) return rp_fail_errno(RP_FAILED, "%s", folder);
    rp_arena_own_fd(arena, fd);
    flock(fd, LOCK_EX);
    const char *own;
    return rp_lock_take(arena, file_in(arena, folder, "settings"), &own);
}

static rp_error *write_settings(const rp_capture_folder *folder)
{
    RP_SCRATCH(scratch);
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fwrite(&(settings){RP_SPOOL_LAYOUT, folder->force}, sizeof(settings), 1, out);
    RP_EACH (rule, folder->rules)
        fwrite(rule->text, strlen(rule->text) + 1, 1, out);
    const char *bytes = rp_text_end(scratch, &builder);
    static const rp_application_exit unknown;
    RP_TRY(rp_file_write(file_in(scratch, folder->path, "exit"), &unknown, sizeof unknown));
    return rp_file_write(file_in(scratch, folder->path, "settings"), bytes, builder.size);
}

rp_error *rp_capture_folder_create(rp_arena *arena, rp_capture_folder *folder)
{
    const char *output = folder->output;
    char *path = folder->into_folder ? rp_path_join(arena, output, FOR_FOLDER SUFFIX)
                                     : rp_format(arena, "%s" SUFFIX, output);
    /* An archive's name may leave no room for more. */
    if (strlen(basename(path)) > NAME_MAX)
        path = rp_format(arena, "%s/" FOR_FOLDER SUFFIX, rp_path_folder(arena, output));
    if (!mkdtemp(path)) return rp_fail_errno(RP_FAILED, "making a folder for %s", output);
    folder->path = path;
    rp_error *error = take(arena, path);
    if (!error) error = write_settings(folder);
    if (error) rp_remove_folder(path);
    return error;
}

void rp_capture_folder_note_exit(rp_capture_folder *folder, rp_application_exit exit)
{
    RP_SCRATCH(scratch);
    folder->exit = exit;
    int fd = open(file_in(scratch, folder->path, "exit"), O_WRONLY | O_CLOEXEC);
    if (fd < 0) return;
    rp_arena_own_fd(scratch, fd);
    rp_error_free(rp_write_at(fd, &exit, sizeof exit, 0));
}

/* What comes before the suffix, or NULL if the name is no such folder's. */
static const char *owner_of(rp_arena *arena, const char *name)
{
    size_t size = strlen(name);
    if (size <= SUFFIX_SIZE ||
        strncmp(name + size - SUFFIX_SIZE, SUFFIX, SUFFIX_SIZE - RANDOM_LETTERS) != 0)
        return NULL;
    return rp_copy(arena, name, size - SUFFIX_SIZE);
}

static bool was_left(const char *path)
{
    RP_SCRATCH(scratch);
    struct stat status;
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0) return false;
    rp_arena_own_fd(scratch, fd);
    /* One that came with somebody's files was not made as these are: private, and by this user. */
    return !fstat(fd, &status) && status.st_uid == geteuid() && !(status.st_mode & S_IWOTH) &&
           !faccessat(fd, "settings", F_OK, 0) &&
           (!flock(fd, LOCK_SH | LOCK_NB) || errno != EWOULDBLOCK);
}

static void add_if_left(rp_arena *arena, const char *path, rp_strings *paths)
{
    RP_EACH (known, *paths)
        if (rp_same_file(*known, path)) return;
    if (was_left(path)) *RP_PUSH(arena, *paths) = rp_format(arena, "%s", path);
}

/* It goes where the search for archives does, which reports what cannot be read. */
static rp_strings left_beneath(rp_arena *arena, const char *folder)
{
    rp_strings paths = {0};
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_D || !entry->fts_level) continue;
        if (owner_of(arena, entry->fts_name)) add_if_left(arena, entry->fts_path, &paths);
        if (entry->fts_name[0] == '.') fts_set(walk, entry, FTS_SKIP);
    }
    if (walk) fts_close(walk);
    return paths;
}

rp_strings rp_capture_folders_left(rp_arena *arena, const char *output)
{
    if (rp_is_folder(output)) return left_beneath(arena, output);
    rp_strings names = {0}, paths = {0};
    rp_error_free(rp_folder_names(arena, rp_path_folder(arena, output), &names));
    RP_EACH (name, names) {
        const char *owner = owner_of(arena, *name);
        if (rp_same_text(owner, basename(output)))
            add_if_left(arena, rp_format(arena, "%s%s", output, *name + strlen(owner)), &paths);
    }
    return paths;
}

rp_error *rp_capture_folder_open(rp_arena *arena, const char *path, rp_capture_folder *out_folder)
{
    rp_bytes file, exit;
    settings head = {0};
    RP_TRY(take(arena, path));
    RP_TRY(rp_file_read(arena, file_in(arena, path, "settings"), &file));
    RP_TRY(rp_file_read(arena, file_in(arena, path, "exit"), &exit));
    memcpy(&head, file.data, RP_MIN(file.size, sizeof head));
    if (strncmp(head.layout, RP_SPOOL_LAYOUT, sizeof head.layout) != 0 ||
        exit.size != sizeof out_folder->exit)
        return rp_fail(RP_INVALID, "%s: another release of reprise began this capture", path);

    const char *owner = owner_of(arena, path);
    bool into_folder = !rp_has_archive_suffix(owner);
    *out_folder = (rp_capture_folder){path, into_folder ? rp_path_folder(arena, path) : owner,
                                      into_folder, head.force, .was_left = true};
    memcpy(&out_folder->exit, exit.data, exit.size);
    for (size_t at = sizeof head; at < file.size; at += strlen((const char *)file.data + at) + 1)
        RP_TRY(rp_rule_change_parse(arena, (const char *)file.data + at,
                                    RP_PUSH(arena, out_folder->rules)));
    return NULL;
}

bool rp_capture_folder_replaces(const rp_capture_folder *folder, const char *archive)
{
    RP_SCRATCH(scratch);
    struct stat ended, written;
    if (!folder->force) return false;
    if (stat(file_in(scratch, folder->path, "exit"), &ended) || stat(archive, &written))
        return true;
    return !folder->was_left || written.st_mtim.tv_sec <= ended.st_mtim.tv_sec;
}

void rp_capture_folder_remove(const char *path)
{
    RP_SCRATCH(scratch);
    /* From here on it is no capture, and is removed even if this process dies. */
    rp_cleanup_start(scratch, path, NULL);
    unlink(file_in(scratch, path, "settings"));
    rp_remove_folder(path);
}

void rp_capture_folder_remove_older(const rp_capture_folder *folder)
{
    RP_SCRATCH(scratch);
    rp_strings left = rp_capture_folders_left(scratch, folder->output);
    RP_EACH (path, left) {
        int fd = open(*path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd < 0) continue;
        rp_arena_own_fd(scratch, fd);
        /* Without flock, one that is in use looks the same. */
        if (!rp_same_file(*path, folder->path) && !flock(fd, LOCK_EX | LOCK_NB))
            rp_capture_folder_remove(*path);
    }
}
