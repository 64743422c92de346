/* One process's share of a batch: all of it, or that of one rank. */
#ifndef RP_CLI_BATCH_SHARE_H
#define RP_CLI_BATCH_SHARE_H

#include "cli/batch/batch.h"
#include "collect/history.h"
#include "schedule/rank.h"

/* Called from any thread, one call at a time. The events are those of collect/collector.h. */
typedef struct {
    void (*hear)(void *context, size_t rank, json_t *event);
    void (*tick)(void *context);
    void *context;
} rp_listener;

/* A rank's first event. */
json_t *rp_share_greeting(rp_rank rank);

/* Runs the batch's jobs on this rank's devices, but for those that `earlier`, a document or NULL,
 * still answers for. */
void rp_share_run(const rp_arguments *arguments, const rp_batch *batch, rp_rank rank,
                  const json_t *earlier, rp_listener listener);

#endif
