/* Reading a spool as a program. */
#ifndef RP_CAPTURE_SPOOL_H
#define RP_CAPTURE_SPOOL_H

#include "archive/recording.h"
#include "inject/spool.h"

typedef struct {
    rp_spool_origin origin;
    /* With no name yet. Its reference is what the application read back. */
    rp_recording recording;
    rp_store *store;
    rp_strings libraries;
    uint64_t launches;
    /* The record that ended it, and its text. 0 where the process just stopped; RP_SPOOL_REFUSED
     * also where it is cut inside a record, or is still being written. */
    rp_spool_kind ending;
    const char *reason;
} rp_capture;

rp_error *rp_capture_read(rp_arena *arena, const char *path, rp_capture *out_capture);

#endif
