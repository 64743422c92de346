/* For other oracles, of which one output is a sum. */
#ifndef RP_AUDIT_ORACLES_REDUCTIONS_H
#define RP_AUDIT_ORACLES_REDUCTIONS_H

#include "audit/exam.h"

/* Over all but the second axis. Each image's sum, and the total after it, may be kept in the
 * result's type, as PyTorch's dilated convolution does. False if the tensors do not fit. */
bool rp_exam_add_channel_sums(rp_exam *exam, const rp_strided *input, const rp_strided *result);

#endif
