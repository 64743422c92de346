/* Starting this program on the ranks of mpirun, srun or the like, and hearing from them. They share
 * a folder with their starter, in which each adds to a log of its own, a line of JSON at a time. */
#ifndef RP_BASE_RANK_LAUNCH_H
#define RP_BASE_RANK_LAUNCH_H

#include "base/cleanup.h"
#include "base/json.h"

#include <sys/types.h>

enum { RP_MOST_RANKS = 1 << 20 };

typedef struct {
    const char *path; /* the real one */
    rp_cleanup *cleanup;
} rp_ranks_folder;

/* A scratch folder in `parent`, or with NULL in the current folder. */
rp_error *rp_ranks_folder_new(rp_arena *arena, const char *parent, rp_ranks_folder *out_folder);

/* Each rank gets `argument` and the folder. The launcher leads a group of its own, so that Ctrl-C
 * reaches it once, and as the SIGTERM that all launchers take to mean "end the ranks". It gets that
 * too if this process dies. A second one would keep mpirun from clearing up. */
rp_error *rp_ranks_launch(rp_strings launcher, const char *argument, rp_ranks_folder folder,
                          pid_t *out_pid);
/* "exited with status 1", "died: Killed" */
const char *rp_ending_text(rp_arena *arena, int status);

/* With `first`, it fails if the file is there already. */
rp_error *rp_log_append(const char *path, const json_t *line, bool first);
/* The next whole line, after which it leaves the offset; NULL if there is none yet. */
const json_t *rp_log_next(rp_arena *arena, const char *path, off_t *offset);

const char *rp_rank_log_path(rp_arena *arena, const char *folder, size_t rank);

/* Gives how many ranks the line says that there are, or 0. */
typedef uint64_t rp_rank_hearer(void *context, size_t rank, const json_t *line);

typedef struct rp_rank_logs rp_rank_logs;
rp_rank_logs *rp_rank_logs_new(rp_arena *arena, const char *folder);
/* Gives each whole line that it has not given yet. With `unlisted`, it also tries the logs that the
 * folder does not show: NFS remembers a listing for a while. */
void rp_rank_logs_read(rp_rank_logs *logs, bool unlisted, rp_rank_hearer *hear, void *context);

#endif
