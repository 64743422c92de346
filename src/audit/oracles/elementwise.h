/* For other oracles, of which a part is a copy. */
#ifndef RP_AUDIT_ORACLES_ELEMENTWISE_H
#define RP_AUDIT_ORACLES_ELEMENTWISE_H

#include "audit/exam.h"

/* False if the tensors do not fit. */
bool rp_exam_add_copy(rp_exam *exam, const rp_strided *from, const rp_strided *to);

#endif
