/* Unpacks a program's uploads ahead of its steps, on all cores. A capture has hundreds of them,
 * each too small to share out by itself. */
#ifndef RP_EXEC_UPLOAD_PREFETCH_H
#define RP_EXEC_UPLOAD_PREFETCH_H

#include "program/program.h"

typedef struct rp_upload_prefetch rp_upload_prefetch;

/* Its threads end when the arena is freed. */
rp_upload_prefetch *rp_upload_prefetch_start(rp_arena *arena, const rp_program *program,
                                             rp_store *store);

/* Gives a chunk of an upload step. Calls come in order, and may leave some out. */
rp_error *rp_upload_prefetch_take(rp_upload_prefetch *prefetch, uint64_t step, size_t chunk,
                                  void *out_data);

#endif
