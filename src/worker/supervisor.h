/* Starting a target's worker, waiting for it, and replacing it after a crash or a hang. */
#ifndef RP_WORKER_SUPERVISOR_H
#define RP_WORKER_SUPERVISOR_H

#include "worker/channel.h"

typedef struct rp_supervisor rp_supervisor;

/* Starts nothing yet. Freeing the arena ends the worker. `timeout` is in seconds, for one step. */
rp_supervisor *rp_supervisor_new(rp_arena *arena, const char *target, rp_target_options options,
                                 double timeout);

/* While `sharers` cases run on the device, each is charged only its share of the time, so that
 * company makes no hang. The count must outlive the supervisor's requests. */
void rp_supervisor_share(rp_supervisor *supervisor, const _Atomic size_t *sharers);

/* Ends the worker; the next is for this target. */
void rp_supervisor_move(rp_supervisor *supervisor, const char *target);

/* Returns at once, so that several workers can run together. */
void rp_supervisor_ask(rp_supervisor *supervisor, rp_request request);

/* The answer to that request, as a new result, whatever became of the worker. `program` names the
 * step of a crash or a hang, and may be NULL. */
json_t *rp_supervisor_wait(rp_supervisor *supervisor, const rp_program *program);

/* The target failed to start several times in a row, and requests now fail at once. */
bool rp_supervisor_gave_up(const rp_supervisor *supervisor);

#endif
