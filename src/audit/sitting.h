/* Finding a call's oracle, and running the exams of several calls on all cores. */
#ifndef RP_AUDIT_SITTING_H
#define RP_AUDIT_SITTING_H

#include "audit/oracles/oracles.h"
#include "exec/progress.h"

typedef struct {
    rp_exam exam;
    const rp_call_oracle *oracle;
    rp_exam_tally tally;
} rp_sitting;

/* By the name that rp_call_operator gives; NULL if there is none. */
const rp_call_oracle *rp_find_oracle(const char *name);
bool rp_call_has_oracle(const rp_call *call);

/* Adds to their tallies. One that its oracle cannot judge has nothing checked. */
rp_error *rp_run_oracles(rp_progress *progress, rp_sitting **sittings, size_t count);

#endif
