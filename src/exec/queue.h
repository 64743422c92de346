/* The launches that a GPU has been given and has not been seen to finish. Marks among them are
 * waited for in turn, so that a long wait for many steps is never taken for the hang of one. */
#ifndef RP_EXEC_QUEUE_H
#define RP_EXEC_QUEUE_H

#include "exec/build.h"

typedef struct rp_queue rp_queue;

rp_queue *rp_queue_new(rp_arena *arena, const rp_build *build);

/* Notes that the step's kernel was queued. Waits if many are. */
rp_error *rp_queue_add(rp_queue *queue, uint64_t step);

/* Waits for all work on the target. After a failure, the progress says which steps are in doubt. */
rp_error *rp_queue_drain(rp_queue *queue);

/* A fault shows in whichever call comes next. Gives the fault, if that is what the error was. */
rp_error *rp_queue_explain(rp_queue *queue, rp_error *error);

#endif
