/* Running a batch on the ranks that mpirun, srun or the like starts. They and the command share a
 * folder that all can reach: it holds the command and its plan, and each rank adds its events to a
 * file of its own, a line each. */
#ifndef RP_CLI_BATCH_LAUNCHER_H
#define RP_CLI_BATCH_LAUNCHER_H

#include "cli/batch/batch.h"
#include "collect/rank_event.h"

/* The command's first argument when it is a rank; the second is the folder. */
#define RP_RANK_ARGUMENT "--internal-rank"

rp_error *rp_launcher_check_target(const rp_arguments *arguments);

/* Runs the `chosen` of `all` jobs, until the launcher ends. `out_failure` says how it did, unless
 * that was with status 0. */
rp_error *rp_launcher_run(rp_arena *arena, const rp_arguments *arguments, rp_jobs all,
                          rp_jobs chosen, const rp_result_file *earlier, rp_listener listener,
                          const char **out_failure);

/* The whole of a rank's work. `dispatch` runs the command's words, with `folder` as their
 * rank_folder. The status is 0 once the rank has reported, since launchers end all ranks when one
 * fails. */
typedef rp_error *rp_dispatch(rp_arena *arena, rp_strings words, const char *folder,
                              int *out_status);
rp_error *rp_launcher_join(rp_arena *arena, const char *folder, rp_dispatch *dispatch);

/* The batch, in a rank. */
rp_error *rp_launcher_serve(rp_arena *arena, const rp_arguments *arguments, rp_batch batch);

#endif
