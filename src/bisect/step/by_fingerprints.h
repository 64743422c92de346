/* Finding the first step that changed, by the golden's fingerprints. */
#ifndef RP_BISECT_STEP_BY_FINGERPRINTS_H
#define RP_BISECT_STEP_BY_FINGERPRINTS_H

#include "bisect/step/suspect.h"

typedef struct {
    rp_expectations failed; /* if any, a change that reaches none of them is passed over */
    uint64_t stop;          /* the step at which the run ends, or RP_NONE; likewise */
    bool variation;         /* look for runs that differ from each other, and not from the golden */
} rp_symptom;

/* The suspect stays as it is if the golden has no fingerprints, or if no step changed. */
rp_error *rp_find_by_fingerprints(rp_step_search *search, rp_symptom symptom, rp_suspect *suspect);

bool rp_has_fingerprints(const rp_step_search *search);

/* Runs the suspect alone from the subject's own inputs, which must be the golden's, and holds it
 * to the golden's fingerprints. A candidate may give the bytes behind those. */
rp_error *rp_isolate_by_fingerprints(rp_step_search *search, rp_suspect *suspect);

#endif
