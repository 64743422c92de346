/* What a supervisor and its worker say to each other. The reply itself goes into a file. */
#ifndef RP_WORKER_CHANNEL_H
#define RP_WORKER_CHANNEL_H

#include "trial/trial.h"

/* The command's first argument when it is a worker, and the descriptors that it then finds open. */
#define RP_WORKER_ARGUMENT "--internal-worker"
enum { RP_WORKER_SOCKET = 3, RP_WORKER_PROGRESS, RP_WORKER_RESULT, RP_WORKER_FDS_END };

typedef enum {
    RP_ASK_IDENTITY,
    RP_ASK_TRIAL,
} rp_question;

enum { RP_MOST_REQUEST_FDS = 32 };

typedef struct {
    rp_question question;
    rp_target_options options; /* read at the first request */
    double timeout;            /* likewise */
    rp_trial_plan plan;
    rp_launch_rules launch_rules;
    /* Those that it may write: the trial archive's file if it has one, or the ends of the link to
     * its partner. Then the archive to run; and archives with its chunks, or the partner's. */
    int fds[RP_MOST_REQUEST_FDS];
    size_t written_count, fd_count;
} rp_request;

/* Sent when the reply is in its file. */
typedef struct {
    int status; /* of the child that ran the case, as from waitpid; else 0 */
} rp_completion;

/* False if the other end has gone. */
bool rp_request_send(int socket, const rp_request *request);
/* The descriptors that come with it belong to the arena. */
bool rp_request_receive(rp_arena *arena, int socket, rp_request *out_request);

#endif
