/* A trial on `ref` that only measures noise. */
#ifndef RP_TRIAL_NOISE_TRIAL_H
#define RP_TRIAL_NOISE_TRIAL_H

#include "trial/trial.h"

/* The recording's reference has the expected values of the outputs that are wanted, and its goldens
 * have the runs to be judged. The trial archive's reference has their bounds. */
void rp_noise_trial_run(const rp_trial *trial, rp_trial_report *report);

#endif
