/* Which result of an earlier run stands for the same case as a later result. */
#ifndef RP_COLLECT_PAIRING_H
#define RP_COLLECT_PAIRING_H

#include "base/json.h"

typedef struct {
    const json_t **before; /* for each later result, its partner or NULL */
    bool *has_partner;     /* for each earlier result */
} rp_pairing;

/* Whether `now` says nothing that `before` did not. */
typedef bool rp_same_outcome(const json_t *before, const json_t *now, const void *context);

/* One to one, by case and kind of target. Where several devices ran a case, the same device is
 * preferred, then the same model; among equals, a partner with the same outcome. */
rp_pairing rp_pair_results(rp_arena *arena, const json_t *earlier, const json_t *later,
                           rp_same_outcome *same_outcome, const void *context);

/* False for a result about the run or its files, such as a missing shard. */
bool rp_result_is_of_a_case(const json_t *result);

#endif
