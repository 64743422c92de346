/* Drawing one batch of kernels, testing it, and entering what fails in the ledger. */
#ifndef RP_HUNT_SEARCH_H
#define RP_HUNT_SEARCH_H

#include "hunt/ledger.h"

/* Kernels [first, end) of the seed. Gives what ended the batch, if no one kernel does that by
 * itself; else RP_RIGHT. */
rp_observation rp_search_batch(rp_arena *arena, rp_tester *tester, rp_ledger *ledger, uint64_t seed,
                               uint64_t first, uint64_t end);

#endif
