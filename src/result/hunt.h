/* What `hunt` says of a find, and of its whole search. format/result.schema.json explains each
 * member. */
#ifndef RP_RESULT_HUNT_H
#define RP_RESULT_HUNT_H

#include "base/arena.h"

typedef enum { RP_FIND_UNCONFIRMED, RP_FIND_NEW, RP_FIND_REMAINS, RP_FIND_MENDED } rp_find_state;
static const char *const RP_FIND_STATE_NAMES[] = {"unconfirmed", "new", "remains", "mended"};

typedef struct {
    rp_find_state state;
    uint64_t kernels;
    const char *program; /* of one that is unconfirmed */
    /* The rest is known only of those that this hunt reduced. */
    const char *source, *goes_away_at;
    uint64_t statements;
} rp_find;

typedef struct {
    const char *name;
    uint64_t kernels;
} rp_kind_count;

typedef struct {
    uint64_t seed;
    uint64_t right, failed, left_out, lost; /* kernels */
    double seconds, compiler_seconds, processor_seconds;
    rp_strings lacking;
    RP_LIST(rp_kind_count) kinds; /* only on the way from a rank */
} rp_hunt_totals;

/* Not the time that has passed, nor the lists. */
static inline void rp_hunt_totals_add(rp_hunt_totals *totals, const rp_hunt_totals *more)
{
    totals->right += more->right;
    totals->failed += more->failed;
    totals->left_out += more->left_out;
    totals->lost += more->lost;
    totals->compiler_seconds += more->compiler_seconds;
    totals->processor_seconds += more->processor_seconds;
}

#endif
