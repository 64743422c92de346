/* The read-backs of the two recorded runs, which a harmless change must explain if they differ. */
#ifndef RP_AGAINST_READ_BACKS_H
#define RP_AGAINST_READ_BACKS_H

#include "against/comparison.h"

/* Launches hold the sizes that the host worked out from a count that it read back, and could
 * overrun on the baseline's data. Gives whether the stage's calls read other counts, and notes why.
 */
bool rp_reads_other_counts(rp_comparison *self, const rp_stage *stage);

/* After the stage has been compared. Does nothing if that found a fault. */
rp_error *rp_judge_read_backs(rp_comparison *self, const rp_stage *stage, rp_fault *out_fault);

#endif
