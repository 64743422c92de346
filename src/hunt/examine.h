/* From a suspect to a find, or to the reason why it is none. */
#ifndef RP_HUNT_EXAMINE_H
#define RP_HUNT_EXAMINE_H

#include "hunt/ledger.h"

typedef struct {
    rp_tester *tester;
    rp_ledger *ledger;
    const char *folder;
    rp_strings earlier; /* its archives at the start */
} rp_examiner;

/* Reduces it, enters it in the ledger, and stores it if its kind is new. `out_result` is NULL where
 * there is nothing new to tell. */
rp_error *rp_examine(rp_arena *arena, const rp_examiner *examiner, rp_suspect *suspect,
                     rp_result **out_result);

/* For one that there is no time for: keeps its program, and says so. */
rp_error *rp_leave_unexamined(rp_arena *arena, const rp_examiner *examiner,
                              const rp_suspect *suspect, rp_result **out_result);

/* What there is to tell of kernels [first, end), whose batch ended with no kernel to blame. */
rp_result *rp_lost_batch(rp_arena *arena, const rp_examiner *examiner, rp_observation seen,
                         uint64_t first, uint64_t end);

#endif
