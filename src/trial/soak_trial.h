/* A trial that judges no output, and repeats the program for the time that its plan gives. The
 * result has a `soak`, which is the command's to judge. */
#ifndef RP_TRIAL_SOAK_TRIAL_H
#define RP_TRIAL_SOAK_TRIAL_H

#include "trial/trial.h"

void rp_soak_trial_run(const rp_trial *trial, rp_trial_report *report);

#endif
