/* Reading a spool as a program. */
#ifndef RP_CAPTURE_SPOOL_H
#define RP_CAPTURE_SPOOL_H

#include "capture/folder.h"
#include "capture/pack.h"
#include "inject/spool.h"

/* A chunk that is in the spool itself, and where its digest is to go. */
typedef struct {
    rp_bytes bytes;
    rp_digest *digest;
} rp_spooled_chunk;

typedef struct {
    rp_spool_origin origin;
    /* With no name yet. Its reference is what the application read back. */
    rp_recording recording;
    RP_LIST(rp_spooled_chunk) unstored;
    rp_strings libraries;
    uint64_t launches, tuning_launches;
    /* The record that ended it, and its text. 0 where the process just stopped; RP_SPOOL_REFUSED
     * also where it is cut inside a record or a window, or is still being written. */
    rp_spool_kind ending;
    const char *reason;
    const char *unlabelled;   /* why it lacks its framework's calls, if that was said */
    const char *doubt;        /* see RP_SPOOL_DOUBT; or NULL */
    rp_application_exit exit; /* known if this process was the command, and called exit */
} rp_capture;

/* Whether its process still lives. */
bool rp_spool_is_being_written(const char *path);

/* The recording lacks some digests until rp_capture_store. */
rp_error *rp_capture_read(rp_arena *arena, const char *path, rp_digests pieces,
                          rp_capture *out_capture);
/* Gives the rest of its data to the writer that has its pieces. */
rp_error *rp_capture_store(rp_capture *capture, rp_writer *writer, rp_phase_listener listener);

#endif
