/* Choosing this shard's cases of a batch, running them here or through a launcher, and reporting
 * them in order. */
#ifndef RP_CLI_BATCH_COORDINATOR_H
#define RP_CLI_BATCH_COORDINATOR_H

#include "cli/batch/batch.h"

rp_error *rp_batch_run(rp_arena *arena, const rp_arguments *arguments, rp_batch batch,
                       int *out_status);

#endif
