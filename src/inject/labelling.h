/* Saying in the spool which call each step lies in. None of these needs the lock. */
#ifndef RP_INJECT_LABELLING_H
#define RP_INJECT_LABELLING_H

#include "inject/recorder.h"

/* The number of the call that this thread gives the work from, or 0. */
uint64_t rp_label_of(const rp_work *work);
/* Work of this thread's calls is left out, so that their outputs do not follow from their steps. */
void rp_labels_cut(void);
/* The next steps are those of this op; or with NULL, of no call. */
void rp_label_steps(const rp_work *work, const rp_stream_op *op);

#endif
