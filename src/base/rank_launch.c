#include "base/rank_launch.h"

#include "base/file.h"
#include "base/process.h"
#include "base/rank.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define RANK_PREFIX "rank-"

rp_error *rp_ranks_folder_new(rp_arena *arena, const char *parent, rp_ranks_folder *out_folder)
{
    return rp_wrap(rp_scratch_folder_with_cleanup(arena,
                                                  rp_path_resolve(arena, parent ? parent : "."),
                                                  &out_folder->path, &out_folder->cleanup),
                   "the ranks need a folder that they all can write to, which --work-dir names");
}

rp_error *rp_ranks_launch(rp_strings launcher, const char *argument, rp_ranks_folder folder,
                          pid_t *out_pid)
{
    RP_SCRATCH(scratch);
    rp_process process = {.may_be_script = true,
                          .variables = rp_rank_unsettings(scratch),
                          .descriptors = {RP_NO_INPUT, STDERR_FILENO},
                          .descriptor_count = 2,
                          .group = RP_NEW_GROUP,
                          .ignored_signal = SIGTTOU};
    const char *rest[] = {rp_path_resolve(scratch, "/proc/self/exe"), argument, folder.path};
    rp_strings_extend(scratch, &process.words, launcher);
    rp_strings_extend(scratch, &process.words, (rp_strings){rest, RP_COUNT(rest), 0});
    errno = rp_process_start(&process, out_pid);
    if (errno) return rp_fail_errno(RP_FAILED, "%s", launcher.items[0]);
    rp_cleanup_add_group(folder.cleanup, *out_pid, SIGTERM);
    return NULL;
}

const char *rp_ending_text(rp_arena *arena, int status)
{
    return WIFSIGNALED(status) ? rp_format(arena, "died: %s", strsignal(WTERMSIG(status)))
                               : rp_format(arena, "exited with status %d", WEXITSTATUS(status));
}

/* In one write, so that two processes may share a log. On NFS, other machines see it once the file
 * is closed. */
rp_error *rp_log_append(const char *path, const json_t *line, bool first)
{
    RP_SCRATCH(scratch);
    size_t size = json_dumpb(line, NULL, 0, JSON_COMPACT);
    char *text = RP_NEW(scratch, char, size + 1);
    json_dumpb(line, text, size, JSON_COMPACT);
    text[size++] = '\n';
    FILE *file = fopen(path, first ? "wxe" : "ae");
    if (!file) return rp_fail_errno(RP_FAILED, "%s", path);
    setbuf(file, NULL);
    bool failed = fwrite(text, 1, size, file) != size;
    return fclose(file) || failed ? rp_fail_errno(RP_FAILED, "writing %s", path) : NULL;
}

static const json_t *read_line(rp_arena *arena, FILE *file, off_t *offset)
{
    char *text = NULL;
    ssize_t size = fseeko(file, *offset, SEEK_SET) ? 0 : getline(&text, &(size_t){0}, file);
    /* NFS may show the end of a line before its middle, which then is no JSON. */
    json_t *line =
        size > 0 && text[size - 1] == '\n' ? json_loadb(text, (size_t)size, 0, NULL) : NULL;
    free(text);
    if (line) *offset += size;
    return rp_json_own(arena, line);
}

const json_t *rp_log_next(rp_arena *arena, const char *path, off_t *offset)
{
    FILE *file = fopen(path, "re");
    if (!file) return NULL;
    const json_t *line = read_line(arena, file, offset);
    fclose(file);
    return line;
}

const char *rp_rank_log_path(rp_arena *arena, const char *folder, size_t rank)
{
    return rp_format(arena, "%s/" RANK_PREFIX "%zu", folder, rank);
}

struct rp_rank_logs {
    rp_arena *arena;
    const char *folder;
    RP_LIST(off_t) offsets; /* for each rank */
};

rp_rank_logs *rp_rank_logs_new(rp_arena *arena, const char *folder)
{
    rp_rank_logs *self = RP_NEW(arena, rp_rank_logs, 1);
    *self = (rp_rank_logs){.arena = arena, .folder = folder};
    return self;
}

static void make_room(rp_rank_logs *self, uint64_t ranks)
{
    while (self->offsets.count < ranks && ranks <= RP_MOST_RANKS)
        *RP_PUSH(self->arena, self->offsets) = 0;
}

static void read_rank(rp_rank_logs *self, size_t rank, rp_rank_hearer *hear, void *context)
{
    make_room(self, rank + 1);
    if (rank >= self->offsets.count) return;
    RP_SCRATCH(scratch);
    FILE *file = fopen(rp_rank_log_path(scratch, self->folder, rank), "re");
    if (!file) return;
    for (;;) {
        RP_SCRATCH(of_line);
        const json_t *line = read_line(of_line, file, &self->offsets.items[rank]);
        if (!line) break;
        make_room(self, hear(context, rank, line));
    }
    fclose(file);
}

void rp_rank_logs_read(rp_rank_logs *logs, bool unlisted, rp_rank_hearer *hear, void *context)
{
    RP_SCRATCH(scratch);
    rp_strings names = {0};
    rp_error_free(rp_folder_names(scratch, logs->folder, &names));
    RP_EACH (name, names)
        if (rp_starts_with(*name, RANK_PREFIX))
            read_rank(logs, strtoul(*name + strlen(RANK_PREFIX), NULL, 10), hear, context);
    for (size_t rank = 0; unlisted && rank < RP_MAX(logs->offsets.count, 1); rank++)
        read_rank(logs, rank, hear, context);
}
