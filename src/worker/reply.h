/* What a case's process hands back was within reach of its kernels. It may lie about its own
 * outcome, and about nothing else. */
#ifndef RP_WORKER_REPLY_H
#define RP_WORKER_REPLY_H

#include "archive/recording.h"
#include "base/json.h"

/* Whatever the file holds, a result with the keys that all have, and none of those that only the
 * command may set. Its verdict is a real one, or null. */
json_t *rp_distrust_result(int fd);

/* Passes a first golden of the device with this identity, and the reference if it was asked for,
 * all of which fit `program`. That becomes the trial archive's program. Further goldens are runs to
 * be reviewed, and are never stored. */
rp_error *rp_trial_archive_validate(rp_recording *trial_archive, const rp_program *program,
                                    const json_t *identity, bool has_reference);

#endif
