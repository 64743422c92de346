/* Whether kernels and operators take longer than they did for the golden. Other steps mostly
 * measure reprise itself, and are left out. */
#ifndef RP_JUDGE_SLOWDOWN_H
#define RP_JUDGE_SLOWDOWN_H

#include "exec/timing.h"
#include "result/result.h"
#include "target/target.h"

/* Gives the result the golden's time if the golden is of this model. With a `ratio` above 0, it
 * adds a slowdown where a step, or all of them together, are beyond that ratio and the noise, and
 * returns why if there is nothing to compare with. The verdict is left alone. */
const char *rp_slowdown_measure(const rp_timings *timings, const rp_program *program,
                                const rp_golden *golden, const rp_target *target, double ratio,
                                rp_result *result);

/* Makes a result that has a slowdown `slower`, and one that was `untimed` `unchecked`. */
void rp_slowdown_confirm(const rp_program *program, const char *untimed, rp_result *result);

#endif
