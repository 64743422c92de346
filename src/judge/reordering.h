/* Outputs whose runs hold the same elements in other places, as after atomic appends. */
#ifndef RP_JUDGE_REORDERING_H
#define RP_JUDGE_REORDERING_H

#include "exec/contents.h"

rp_error *rp_are_reorderings(rp_store *store, rp_type type, const rp_values *base, rp_runs others,
                             bool *out_are);

/* Gives the variation its `ends`. The runs must swap every two elements that can change places,
 * as reversing threads and blocks does. */
rp_error *rp_find_lists(rp_arena *arena, rp_store *store, const rp_values *base, rp_runs others,
                        rp_variation *variation);

/* Adds to `memory` the same elements, with each of the variation's lists in ascending order. */
rp_error *rp_sort_lists(rp_arena *arena, rp_store *memory, rp_type type,
                        const rp_variation *variation, const rp_values *values,
                        rp_values *out_sorted);

#endif
