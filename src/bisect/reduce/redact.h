/* A reproducer goes to strangers, so what the fault does not need is taken out of it. */
#ifndef RP_BISECT_REDUCE_REDACT_H
#define RP_BISECT_REDUCE_REDACT_H

#include "bisect/step/experiment.h"

/* Takes host code out of the sources, the user's paths and macros out of the golden's stack, and
 * any stored binary that has those in it. `*out_store` has the new sources, and then the search's.
 */
rp_error *rp_redact(rp_step_search *search, rp_arena *arena, rp_recording *recording,
                    rp_store **out_store);

#endif
