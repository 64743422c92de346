/* On `ref`, the probes that look for races and for reads of unwritten memory. */
#ifndef RP_TRIAL_REFERENCE_PROBES_H
#define RP_TRIAL_REFERENCE_PROBES_H

#include "trial/trial_runs.h"

/* After the plain runs. What it finds is in the checks; an error is a run that stopped. */
rp_error *rp_probe_reference(rp_trial_state *self);

#endif
