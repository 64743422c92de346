/* Proving a capture by replaying it, and writing its archive. */
#ifndef RP_CAPTURE_SEAL_H
#define RP_CAPTURE_SEAL_H

#include "capture/application.h"
#include "capture/spool.h"
#include "engine/engine.h"

/* Replays on the device that the application used, unless the options name targets. The archive is
 * written whatever the verdict; with no golden, it keeps what the application read back as its
 * reference. Outcomes live in the arena. */
rp_outcomes rp_capture_seal(rp_arena *arena, rp_engine_options options, const rp_capture *capture,
                            const rp_application *application, const char *path);

#endif
