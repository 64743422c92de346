/* Finding the first step that changed, by the golden's fingerprints. */
#ifndef RP_BISECT_STEP_BY_FINGERPRINTS_H
#define RP_BISECT_STEP_BY_FINGERPRINTS_H

#include "bisect/step/suspect.h"

typedef struct {
    rp_checks failed; /* a change that cannot reach one of these is passed over; may be none */
    uint64_t stop;    /* the step at which the run ends, or RP_NONE; likewise */
    bool variation;   /* look for runs that differ from each other, and not from the golden */
} rp_symptom;

/* The suspect stays as it is if no step changed. `oracles` may know the bytes behind the
 * fingerprints. */
rp_error *rp_search_fingerprints(rp_lab *lab, rp_symptom symptom, rp_runners oracles,
                                 rp_suspect *suspect);

/* Runs the suspect alone from the subject's own inputs, which must be the golden's, and holds it
 * to the golden's fingerprints. */
rp_error *rp_isolate_by_fingerprints(rp_lab *lab, rp_runners oracles, rp_suspect *suspect);

#endif
