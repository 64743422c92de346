/* The trial of `check` on a program's calls. */
#ifndef RP_TRIAL_CALL_TRIAL_H
#define RP_TRIAL_CALL_TRIAL_H

#include "trial/trial.h"

/* Runs the program once, and holds each call that has an oracle to it. If an output has a NaN or
 * an infinity, it runs again to find the call that made it. */
void rp_call_trial_run(const rp_trial *trial, rp_trial_report *report);

#endif
