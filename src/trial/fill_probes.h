/* Runs on `ref` with other bytes in the values that are not defined, to see whether an output
 * depends on one, and on which. */
#ifndef RP_TRIAL_FILL_PROBES_H
#define RP_TRIAL_FILL_PROBES_H

#include "trial/trial_runs.h"

rp_error *rp_probe_fills(rp_trial_state *self);

#endif
