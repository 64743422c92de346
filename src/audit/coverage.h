/* How much of a program the checked calls are. */
#ifndef RP_AUDIT_COVERAGE_H
#define RP_AUDIT_COVERAGE_H

#include "audit/examiner.h"
#include "result/calls.h"

/* `seconds` has the time of each step. Transfers to and from the host do not count. */
rp_call_counts *rp_count_calls(rp_arena *arena, const rp_program *program,
                               const rp_call_outcome *outcomes, const double *seconds);

#endif
