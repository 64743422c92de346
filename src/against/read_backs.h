/* The read-backs of the two recorded runs, which a harmless change must explain if they differ. */
#ifndef RP_AGAINST_READ_BACKS_H
#define RP_AGAINST_READ_BACKS_H

#include "against/comparison.h"

/* For a stage that is a pair of them. */
rp_error *rp_judge_read_back(rp_comparison *self, const rp_stage *stage, rp_fault *out_fault);

/* For a stage that is no pair. */
void rp_judge_lone_read_backs(rp_comparison *self, const rp_stage *stage, rp_fault *out_fault);

#endif
