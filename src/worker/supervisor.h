/* Starting a target's worker, waiting for it, and replacing it after a crash or a hang. */
#ifndef RP_WORKER_SUPERVISOR_H
#define RP_WORKER_SUPERVISOR_H

#include "worker/channel.h"
#include "worker/reply.h"

typedef struct rp_supervisor rp_supervisor;

typedef struct {
    /* Called a few times a second while a trial is waited for; may be NULL. */
    void (*see)(void *context, const rp_progress *progress, const rp_program *program);
    void *context;
} rp_progress_observer;

typedef struct {
    rp_target_options target;
    double timeout;         /* in seconds, for one step */
    rp_pairs environment;   /* over the command's own; a NULL value unsets */
    rp_rank_launcher ranks; /* without its timeout */
    rp_progress_observer observer;
    const int *first_archive; /* for a GPU's worker to read while its driver starts; or NULL */
} rp_worker_options;

/* Starts nothing yet. Freeing the arena ends the worker. */
rp_supervisor *rp_supervisor_new(rp_arena *arena, const char *target, rp_worker_options options);

/* Another for the same device, with no observer. */
rp_supervisor *rp_supervisor_beside(rp_arena *arena, const rp_supervisor *other);

/* While `sharers` cases run on the device, each is charged only its share of the time, so that
 * company makes no hang. The count must outlive the supervisor's requests. */
void rp_supervisor_share(rp_supervisor *supervisor, const _Atomic size_t *sharers);

/* Ends the worker; the next is for this target. */
void rp_supervisor_move(rp_supervisor *supervisor, const char *target);

/* Returns at once, so that several workers can run together. */
void rp_supervisor_ask(rp_supervisor *supervisor, rp_request request);

/* The reply to that request, whatever became of the worker. `program` names the step of a crash or
 * a hang, and may be NULL. Where several steps were queued, it is run again to find the step,
 * unless it has a partner or is a soak. */
rp_reply rp_supervisor_wait(rp_arena *arena, rp_supervisor *supervisor, const rp_program *program);
/* Asks, and waits. */
const rp_identity *rp_supervisor_identify(rp_arena *arena, rp_supervisor *supervisor);
/* The target failed to start several times in a row, and requests now fail at once. */
bool rp_supervisor_gave_up(const rp_supervisor *supervisor);

#endif
