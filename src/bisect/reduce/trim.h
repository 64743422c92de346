/* Cutting a captured step's inputs down to the memory that it uses. A framework's allocations are
 * large, and hold many tensors each. */
#ifndef RP_BISECT_REDUCE_TRIM_H
#define RP_BISECT_REDUCE_TRIM_H

#include "bisect/step/suspect.h"

/* Gives the suspect with fewer inputs, zeros in what it does not need of them, and fingerprints
 * for its outputs. It lives in the arena. */
rp_error *rp_trim(rp_step_search *search, rp_arena *arena, const rp_suspect *suspect,
                  rp_suspect *out_trimmed);

#endif
