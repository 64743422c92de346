/* For other oracles, of which one output is a sum. */
#ifndef RP_AUDIT_ORACLES_REDUCTIONS_H
#define RP_AUDIT_ORACLES_REDUCTIONS_H

#include "audit/exam.h"

/* Along the axes whose bits are set. False if the tensors do not fit. */
bool rp_exam_add_sums(rp_exam *exam, const rp_strided *input, uint32_t axes,
                      const rp_strided *result);

#endif
