/* Runs on `ref` with other bytes in the values that are not defined, to see whether an output
 * depends on one, and on which. */
#ifndef RP_TRIAL_FILL_PROBES_H
#define RP_TRIAL_FILL_PROBES_H

#include "trial/trial_runs.h"

/* Whether a kernel has read something that is worth every fill. */
bool rp_has_doubtful_reads(const rp_trial_state *self);
rp_error *rp_probe_fills(rp_trial_state *self);

#endif
