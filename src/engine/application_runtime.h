/* The HIP runtime that a captured application had, which may be a wheel's and not the system's. */
#ifndef RP_ENGINE_APPLICATION_RUNTIME_H
#define RP_ENGINE_APPLICATION_RUNTIME_H

#include "archive/recording.h"
#include "result/result.h"

/* Has workers load the one among the application's libraries, unless the user has named one. */
void rp_application_runtime_choose(rp_arena *arena, rp_strings libraries, rp_pairs *environment);

/* The same for a later run of an archive that this command has just captured, if its golden was
 * made so. Any other archive may be a stranger's, and a path in it is never loaded unasked. */
void rp_application_runtime_keep(rp_arena *arena, const char *archive, rp_pairs *environment);

/* Says how to run on a wheel's runtime, unless this run, with that environment, has chosen. */
void rp_application_runtime_offer(const rp_recording *recording, rp_pairs environment,
                                  rp_result *result);

#endif
