/* Drawing one batch of kernels, testing it, and entering what fails in the ledger. */
#ifndef RP_HUNT_SEARCH_H
#define RP_HUNT_SEARCH_H

#include "hunt/ledger.h"

/* Kernels [first, end) of the seed. Gives why they were lost for a reason that lies with none of
 * them; else NULL. */
const char *rp_search_batch(rp_arena *arena, rp_tester *tester, rp_ledger *ledger, uint64_t seed,
                            uint64_t first, uint64_t end);

#endif
