/* Making one spool an archive, and proving that by replaying it. */
#ifndef RP_CAPTURE_SEAL_H
#define RP_CAPTURE_SEAL_H

#include "capture/publish.h"
#include "capture/spool.h"
#include "engine/engine.h"

typedef struct {
    rp_capture capture;
    rp_publication publication;
    rp_phase_listener listener;
    /* These are set by rp_sealing_begin. */
    rp_case it;
    rp_application_exit exit;
    const char *failure; /* of the application */
    const char *misfit;  /* why the rules were not applied */
    rp_strings inherited;
} rp_sealing;

/* Puts the archive in place, with what the application read back as its reference. */
rp_error *rp_sealing_begin(rp_arena *arena, rp_sealing *self);

/* Replays it on the device that the application used, unless the options name targets, and writes
 * the archive again, whatever the verdict. `out_written` is false if that is still to do. */
rp_outcomes rp_sealing_finish(rp_sealing *self, rp_engine_options options, bool *out_written);

#endif
