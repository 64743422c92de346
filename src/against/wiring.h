/* A pair's inputs. All that came before has been made equal, so one that differs has another
 * origin. */
#ifndef RP_AGAINST_WIRING_H
#define RP_AGAINST_WIRING_H

#include "against/comparison.h"

typedef struct {
    rp_distances others; /* the inputs that are other tensors than the baseline's */
    /* Whether those are a fault: */
    enum { RP_IF_ANY_EFFECT, RP_IF_BEYOND_NOISE, RP_WHATEVER_EFFECT } counts;
} rp_wiring;

/* Where inputs differ only for harmless reasons, the call is run again on the baseline's.
 * `old_hashes` are the baseline's. */
rp_error *rp_check_wiring(rp_comparison *self, const uint64_t *old_hashes, rp_wiring *out_wiring);

/* A call that writes a part of a tensor passes the rest on, for a later call to read or not. Those
 * elements are taken out of the comparison, and keep the subject's values. */
void rp_excuse_passed_on(const rp_wiring *wiring, rp_distances outputs);

/* The fault of an earlier stage that made one of those inputs; it has no reason if there is none.
 */
rp_fault rp_suspicion_of(const rp_comparison *self, const rp_wiring *wiring);
/* That, or else the fault of having the first of them. */
rp_fault rp_wiring_fault(const rp_comparison *self, const rp_wiring *wiring);

#endif
