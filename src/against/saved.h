/* Copies of some of a run's memory, kept on its device. */
#ifndef RP_AGAINST_SAVED_H
#define RP_AGAINST_SAVED_H

#include "exec/run.h"

typedef RP_LIST(rp_range) rp_ranges;
typedef struct rp_saved rp_saved;

/* Its memory grows to the most that it has held, and goes with the arena. */
rp_saved *rp_saved_new(rp_arena *arena, rp_target *target, const rp_run *run);

/* In place of what it held. Buffers that do not exist are left out, here and when it is put back.
 */
rp_error *rp_saved_take(rp_saved *saved, rp_ranges ranges);
rp_error *rp_saved_put_back(const rp_saved *saved);

/* Where the copy of a range lies; 0 if it holds none. */
uint64_t rp_saved_address(const rp_saved *saved, rp_range range);

#endif
