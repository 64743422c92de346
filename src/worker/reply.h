/* What a worker hands back. A case's process is within reach of its kernels, so it may lie about
 * its own outcome, and about nothing else. */
#ifndef RP_WORKER_REPLY_H
#define RP_WORKER_REPLY_H

#include "trial/trial.h"

/* The answer to RP_ASK_IDENTITY. The members are those of rp_target. */
typedef struct {
    rp_result *failure; /* NULL if the target starts; else the rest is all zeros */
    const char *family, *kind, *model, *address;
    uint64_t wave, devices, memory, block_memory;
    rp_pairs stack; /* as rp_stack_facts gives it */
} rp_identity;

typedef struct {
    rp_trial_report report; /* of a question about the identity, it is undecided unless it failed */
    rp_identity identity;   /* a reply to a trial has only the model */
} rp_reply;

/* Replaces what the file holds. */
void rp_reply_write(int fd, const rp_reply *reply);
/* Takes only the members that a worker may set. A file that holds no reply gives an undecided one.
 */
rp_reply rp_reply_read(rp_arena *arena, int fd);

/* Passes a first golden of the device with this identity, and the reference if it was asked for,
 * all of which fit `program`. That becomes the archive's program. Further goldens are runs to be
 * reviewed, and are never stored. */
rp_error *rp_trial_archive_validate(rp_recording *handed_back, const rp_program *program,
                                    const rp_identity *identity, bool has_reference);

#endif
