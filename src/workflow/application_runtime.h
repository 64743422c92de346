/* The HIP runtime that a captured application had, which may be a wheel's and not the system's. */
#ifndef RP_WORKFLOW_APPLICATION_RUNTIME_H
#define RP_WORKFLOW_APPLICATION_RUNTIME_H

#include "archive/recording.h"
#include "result/result.h"

/* Has workers load the one among the application's libraries, unless the user has named one. */
void rp_application_runtime_choose(rp_arena *arena, rp_strings libraries, rp_pairs *environment);

/* Says how to replay on a wheel's runtime, if the replay had another or none. A path in an archive
 * is never loaded unasked, since the archive may be a stranger's. */
void rp_application_runtime_offer(const rp_recording *recording, rp_result *result);

#endif
