/* What reprise prints with --json, as far as a search over stacks reads it. */
#ifndef RP_BISECT_STACK_CHILD_OUTPUT_H
#define RP_BISECT_STACK_CHILD_OUTPUT_H

#include "result/result.h"

typedef struct {
    const char *name, *reason; /* the last may be NULL */
    enum { RP_LISTED_ABSENT, RP_LISTED_BROKEN, RP_LISTED_READY } state;
    rp_pairs facts; /* of the stack that it loaded */
} rp_listed_target;

typedef struct {
    int status;            /* or -1 */
    const char *complaint; /* its last line of errors, or how it ended */
    bool has_output;
    rp_results results;
    RP_LIST(rp_listed_target) targets;
} rp_child;

/* Sets the last three members. Skips what a launcher printed around the JSON. */
void rp_child_read_output(rp_arena *arena, const char *text, rp_child *child);

#endif
