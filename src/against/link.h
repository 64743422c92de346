/* What the workers of the two sides say to each other. The subject asks, and the baseline answers
 * in memory that they share. They are two processes, since both want the same addresses. */
#ifndef RP_AGAINST_LINK_H
#define RP_AGAINST_LINK_H

#include "align/stages.h"
#include "exec/progress.h"

/* A read of the socket must time out now and then, and the file be empty at first. */
typedef struct {
    int socket, memory;
} rp_link_ends;

typedef enum {
    /* The stage of this number, or past the last all that is left; for its hashes. */
    RP_ASK_TO_PLAY,
    RP_ASK_FOR_INPUT,  /* of this number */
    RP_ASK_FOR_OUTPUT, /* as the last run of the stage left it */
    /* The inputs, by this seed and precision, and run the stage again; 0 moves none. */
    RP_ASK_TO_NUDGE,
    /* The bits of its outputs, and run it again, to show what it does not write. */
    RP_ASK_TO_INVERT,
} rp_link_question;

typedef struct {
    uint64_t question, number, precision;
} rp_link_message;

typedef struct {
    int socket;
    rp_progress *progress;
    uint8_t *answer;
    uint64_t size; /* a tensor that is larger cannot cross */
} rp_link;

rp_error *rp_link_open(rp_arena *arena, rp_link_ends ends, const rp_stages *stages,
                       uint64_t most_bytes, rp_progress *progress, rp_link *out_link);

/* Each is RP_ABSENT if the other side has ended. An answer is the question, sent back. */
rp_error *rp_link_send(const rp_link *link, rp_link_message message);
rp_error *rp_link_receive(const rp_link *link, rp_link_message *out_message);
rp_error *rp_link_ask(const rp_link *link, rp_link_message message);

#endif
