/* One side of a comparison of two captures' calls: see against/comparison.h. */
#ifndef RP_TRIAL_PAIR_TRIAL_H
#define RP_TRIAL_PAIR_TRIAL_H

#include "trial/trial.h"

/* The baseline's result is `identical` unless it left its golden or failed. The subject's is that
 * of the comparison. */
void rp_pair_trial_run(const rp_trial *trial, rp_trial_report *report);

#endif
