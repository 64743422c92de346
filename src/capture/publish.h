/* Giving a capture's pack the name of its archive: first with no golden, and again with one. */
#ifndef RP_CAPTURE_PUBLISH_H
#define RP_CAPTURE_PUBLISH_H

#include "capture/folder.h"
#include "capture/pack.h"

typedef struct {
    const rp_capture_folder *folder;
    rp_pack *pack;
    const char *path; /* that was asked for */
    /* These are set by each call. */
    rp_archive *archive;
    const char *beside; /* where it went instead, since another file has that path; or NULL */
} rp_publication;

/* Replaces no other file. Where a file cannot have two names, it stays in the folder alone. */
rp_error *rp_publish_first(rp_publication *it, rp_arena *arena, const rp_recording *recording);

/* Returns when the disk has it. One that `succeeded` replaces what `--force` was meant for. */
rp_error *rp_publish_last(rp_publication *it, rp_arena *arena, const rp_recording *recording,
                          rp_store *sources, bool succeeded);

#endif
