/* What `diff` and `bisect` add to a result, for people. */
#ifndef RP_REPORT_FINDING_H
#define RP_REPORT_FINDING_H

#include "base/json.h"

/* A line each; none for the result of another command. */
rp_strings rp_finding_lines(rp_arena *arena, const json_t *result);

#endif
