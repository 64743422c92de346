/* The verdict on outputs that vary from run to run, or that follow a step which does. */
#ifndef RP_JUDGE_VARYING_H
#define RP_JUDGE_VARYING_H

#include "judge/output_checks.h"

/* Gives each check that has several kept runs and no reference its `measured`. */
rp_error *rp_varying_measure(const rp_judge *judge, rp_output_checks *checks);

/* Judges the kept runs of the checks that have a variation to be held to. The rest are not `seen`.
 */
rp_error *rp_varying_judge(const rp_judge *judge, rp_output_checks *checks);

#endif
