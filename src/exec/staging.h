/* A program's uploads, held in a GPU's spare memory ahead of their steps. An upload is then a copy
 * that nobody waits for, and if all fit, later runs read nothing from the archive. */
#ifndef RP_EXEC_STAGING_H
#define RP_EXEC_STAGING_H

#include "exec/placement.h"
#include "exec/queue.h"

typedef struct rp_staging rp_staging;

/* Takes no memory of the device until it is first asked. */
rp_staging *rp_staging_new(rp_arena *arena, const rp_build *build, const rp_placement *placement);

/* Where a chunk of an upload step lies now. 0 if it must come from the host: it has pointers to
 * rewrite, or the device has no memory to spare. */
rp_error *rp_staging_find(rp_staging *staging, rp_queue *queue, uint64_t step, size_t chunk,
                          uint64_t *out_address);

#endif
