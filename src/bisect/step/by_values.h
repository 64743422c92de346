/* Finding the step by values. The subject runs the first steps, a known good configuration runs the
 * rest, and the outputs are judged as ever. So a step is blamed only for what it does to them, and
 * the buffers in between need no tolerance. */
#ifndef RP_BISECT_STEP_BY_VALUES_H
#define RP_BISECT_STEP_BY_VALUES_H

#include "bisect/step/suspect.h"

/* The first candidate that gives the outputs is the known good one. `stop` is the step at which the
 * subject's run ended, or RP_NONE. With `exact`, the outputs ask for the golden's bits. The suspect
 * stays as it is if no candidate is good, or if the fault does not show again. */
rp_error *rp_find_by_values(rp_step_search *search, rp_expectations outputs, uint64_t stop,
                            bool exact, rp_suspect *suspect);

#endif
