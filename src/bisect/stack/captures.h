/* The folder of one stack's captures. A list in it says which archives bisect wrote there. */
#ifndef RP_BISECT_STACK_CAPTURES_H
#define RP_BISECT_STACK_CAPTURES_H

#include "result/result.h"

/* RP_INVALID if it has an archive that bisect did not write, or that has changed since. */
rp_error *rp_captures_check(const char *folder);
/* After that check, removes the archives, so that none is taken for a new capture. */
rp_error *rp_captures_clear(const char *folder);
/* Lists the archives that the results of `record` name. */
rp_error *rp_captures_claim(const char *folder, rp_results results);

/* Whether any of its archives has calls with tensors. */
bool rp_captures_have_tensors(const char *folder);

/* See rp_application_runtime_keep. */
void rp_captures_keep_runtime(rp_arena *arena, const char *folder, rp_pairs *environment);

/* A text that changes when any of its archives does. */
const char *rp_captures_stamp(rp_arena *arena, const char *folder);

#endif
