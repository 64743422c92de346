/* Saying how a call is wrong. */
#ifndef RP_AUDIT_EXPLAIN_H
#define RP_AUDIT_EXPLAIN_H

#include "audit/oracles/oracles.h"

/* One line, and another about its worst element. */
const char *rp_explain_wrong(rp_arena *arena, const rp_exam *exam, const rp_call_oracle *oracle,
                             const rp_exam_tally *tally, bool passes_as_tf32);

#endif
