/* What a result says of calls. format/result.schema.json explains each member. */
#ifndef RP_RESULT_CALLS_H
#define RP_RESULT_CALLS_H

#include "base/arena.h"

typedef struct {
    uint64_t index;
    const char *name, *scope, *source;
} rp_named_call;

/* The calls of one name. */
typedef struct {
    const char *name;
    uint64_t checked, wrong;
    double unchecked_share, allowance_used;
} rp_call_kind;

typedef struct {
    uint64_t total, checked, changed, wrong;
    bool is_timed;
    double checked_share;        /* of the device's time */
    RP_LIST(rp_call_kind) kinds; /* those with most time unchecked first */
} rp_call_counts;

#endif
