/* Running one process's part of a batch: all of it, or that of one rank. */
#ifndef RP_CLI_BATCH_LOCAL_RUN_H
#define RP_CLI_BATCH_LOCAL_RUN_H

#include "base/rank.h"
#include "cli/batch/batch.h"
#include "collect/rank_event.h"

/* Runs the batch's jobs on this rank's devices, but for those whose results in `earlier`, which may
 * be NULL, still hold. */
void rp_local_run(const rp_arguments *arguments, const rp_batch *batch, rp_rank rank,
                  const rp_result_file *earlier, rp_listener listener);

#endif
