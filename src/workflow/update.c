#include "workflow/update.h"

#include "archive/writer.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/lock.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* That of the lock which this thread holds, or NULL. */
static _Thread_local const char *own_folder;

static void forget_folder(void *unused)
{
    (void)unused;
    own_folder = NULL;
}

rp_error *rp_update_lock(rp_arena *arena, const char *path)
{
    if (access(path, W_OK) && errno != ENOENT)
        return rp_fail_errno(RP_INVALID, "cannot write %s", path);
    RP_TRY(rp_lock_take(arena, path, &own_folder));
    rp_arena_defer(arena, forget_folder, NULL);
    return NULL;
}

static rp_error *write_and_check(rp_arena *arena, int fd, const rp_recording *recording,
                                 rp_store *sources, const rp_archive *kept)
{
    rp_writer *writer;
    RP_TRY(rp_writer_begin(arena, fd, &writer));
    if (kept) RP_TRY(rp_writer_add_archive(writer, kept->store));
    RP_TRY(rp_writer_finish(writer, recording, sources));

    rp_archive *written;
    RP_TRY(rp_archive_open_thin(arena, fd, &written));
    if (!rp_program_equal(&written->recording.program, &recording->program))
        return rp_fail(RP_FAILED, "the program does not survive the round trip");
    return rp_archive_verify(written);
}

static bool was_replaced(const char *path, const rp_archive *archive)
{
    struct stat then, now;
    return fstat(archive->fd, &then) || stat(path, &now) || then.st_ino != now.st_ino;
}

static rp_error *replace(const char *path, const rp_recording *recording, rp_store *sources,
                         const rp_archive *kept)
{
    RP_SCRATCH(scratch);
    rp_draft *draft;
    RP_TRY(rp_draft_begin_in(scratch, path, own_folder, &draft));
    RP_TRY(rp_wrap(write_and_check(scratch, draft->fd, recording, sources, kept), "%s", path));
    /* The slow part comes before the last look. */
    if (fsync(draft->fd)) return rp_fail_errno(RP_FAILED, "writing %s", path);
    /* Other programs, such as git and mv, take no lock. */
    if (kept && was_replaced(path, kept))
        return rp_fail(RP_FAILED, "%s: another command replaced it meanwhile; run this one again",
                       path);
    /* What a run that was cut short leaves is no recording. */
    RP_TRY(rp_interrupt_check());
    return rp_draft_commit(draft, true);
}

rp_error *rp_update_write(const char *path, const rp_recording *recording, rp_store *sources,
                          const rp_archive *kept)
{
    RP_SCRATCH(lock);
    if (!own_folder) RP_TRY(rp_update_lock(lock, path));
    rp_error *error = replace(path, recording, sources, kept);
    if (!error || access(own_folder, F_OK) == 0) return error;
    rp_error_free(error);
    return rp_fail(RP_FAILED,
                   "%s: this command stood still for so long that another took its turn to write; "
                   "run this one again",
                   path);
}

rp_error *rp_update_link(const char *path, const char *archive, bool durable, bool *out_linked)
{
    RP_SCRATCH(scratch);
    rp_draft *draft = rp_draft_of_file(scratch, path, archive, own_folder);
    *out_linked = draft;
    return draft ? rp_draft_commit(draft, durable) : NULL;
}
