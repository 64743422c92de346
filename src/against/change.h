/* A stage whose outputs differ although its inputs do not: whether that matters, and whom to name.
 */
#ifndef RP_AGAINST_CHANGE_H
#define RP_AGAINST_CHANGE_H

#include "against/comparison.h"

/* These take outputs that rp_measure_by_noise has measured. */

/* Notes a harmless change, if any number differs. */
void rp_note_change(rp_comparison *self, rp_distances outputs);

/* Notes what it finds, or gives a fault. Outputs that are at no fault take the baseline's values.
 */
rp_error *rp_judge_change(rp_comparison *self, rp_distances outputs, rp_fault *out_fault);

#endif
