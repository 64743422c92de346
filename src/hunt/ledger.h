/* What the threads of a hunt share: the kinds so far, the suspects that are of none, and the
 * counts. All calls are thread-safe. */
#ifndef RP_HUNT_LEDGER_H
#define RP_HUNT_LEDGER_H

#include "hunt/suspect.h"

typedef struct rp_ledger rp_ledger;

rp_ledger *rp_ledger_new(rp_arena *arena);

/* Takes the suspect. It is counted with a kind that it fits, or else it waits. */
void rp_ledger_add_suspect(rp_ledger *ledger, rp_suspect *suspect);
/* The smallest that is still of no kind, for the caller to free; or NULL. */
rp_suspect *rp_ledger_take_suspect(rp_ledger *ledger);

/* Counts so many kernels with the kind, and gives whether it is new. */
bool rp_ledger_add_kind(rp_ledger *ledger, const char *name, uint64_t kernels);

/* An intrinsic that the toolchain does not have. */
void rp_ledger_add_lacking(rp_ledger *ledger, const char *intrinsic);
/* Whether a kernel is known to end its batch, by its kind or by an intrinsic. */
bool rp_ledger_rules_out(rp_ledger *ledger, const rp_gen_kernel *kernel);

/* Adds the counts of kernels, and the compiler's seconds. */
void rp_ledger_count(rp_ledger *ledger, rp_hunt_totals more);
rp_hunt_totals rp_ledger_totals(rp_ledger *ledger, rp_arena *arena);

#endif
