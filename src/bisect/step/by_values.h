/* Finding the step by values. The subject runs the first steps, an oracle runs the rest, and the
 * outputs are judged as ever. So a step is blamed only for what it does to them, and the buffers
 * in between need no tolerance. */
#ifndef RP_BISECT_STEP_BY_VALUES_H
#define RP_BISECT_STEP_BY_VALUES_H

#include "bisect/step/suspect.h"

/* The first of the candidates that runs the whole program and passes the checks, or NULL. */
rp_error *rp_find_oracle(rp_lab *lab, rp_runners candidates, rp_checks checks,
                         const rp_runner **out_oracle);

/* `stop` is the step at which the subject's run ended, or RP_NONE. With `exact`, the checks ask
 * for the golden's bits. The suspect stays as it is if the fault does not show again. */
rp_error *rp_search_hybrids(rp_lab *lab, const rp_runner *oracle, rp_checks checks, uint64_t stop,
                            bool exact, rp_suspect *suspect);

#endif
