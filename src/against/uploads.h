/* The uploads that a stage with no pair reads, which no pair of inputs would show to differ. */
#ifndef RP_AGAINST_UPLOADS_H
#define RP_AGAINST_UPLOADS_H

#include "against/comparison.h"

/* A fault if each side reads floats of one shape that the other does not, before the hosts can
 * differ. */
rp_error *rp_judge_uploads(rp_comparison *self, const rp_stage *stage, rp_fault *out_fault);

#endif
