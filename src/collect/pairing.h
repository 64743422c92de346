/* Which result of an earlier run stands for the same case as a later result. */
#ifndef RP_COLLECT_PAIRING_H
#define RP_COLLECT_PAIRING_H

#include "result/result.h"

typedef struct {
    const rp_result **before; /* for each later result, its partner or NULL */
    bool *has_partner;        /* for each earlier result */
} rp_pairing;

/* Whether `now` says nothing that `before` did not. */
typedef bool rp_same_outcome(const rp_result *before, const rp_result *now, const void *context);

/* One to one, by case and kind of target. Where several devices ran a case, the same device is
 * preferred, then the same model; among equals, a partner with the same outcome. */
rp_pairing rp_pair_results(rp_arena *arena, rp_results earlier, rp_results later,
                           rp_same_outcome *same_outcome, const void *context);

/* What a result's case goes by: its archive, or else its name. */
const char *rp_result_case(const rp_result *result);
/* False for a result about the run or its files, such as a missing shard. */
bool rp_result_is_of_a_case(const rp_result *result);

/* A result's path without the "./" at its start, by which one case could have two. */
const char *rp_without_current_folder(const char *path);

#endif
