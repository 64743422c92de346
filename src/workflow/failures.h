/* What an archive remembers of a `record` that failed, so that it does not pass later. */
#ifndef RP_WORKFLOW_FAILURES_H
#define RP_WORKFLOW_FAILURES_H

#include "engine/engine.h"

/* Sets or, with no reason, removes the entry of this name. */
void rp_failures_set(rp_arena *arena, rp_pairs *failures, const char *name, const char *reason);

/* Removes the targets that stored a golden, or that the program now skips. */
void rp_failures_clear(rp_arena *arena, rp_pairs *failures, rp_outcomes outcomes);
/* That, and enters the targets that failed. */
void rp_failures_update(rp_arena *arena, rp_pairs *failures, rp_outcomes outcomes);

/* Why this target ("cuda", "cuda:1") failed, or NULL. */
const char *rp_failures_find(rp_pairs failures, const char *target);

/* A result of an application's archive shows nothing of what the capture lost. */
void rp_failures_doubt(const rp_recording *recording, rp_result *result);
/* That for both of two captures; and `crash` if only the later one stopped short or failed. */
void rp_failures_compare(const rp_recording *earlier, const rp_recording *later, rp_result *result);

#endif
