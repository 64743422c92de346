/* From a capture's folder to archives with goldens. It can be stopped at any moment, and begun
 * again by another command. */
#ifndef RP_CAPTURE_FINISH_H
#define RP_CAPTURE_FINISH_H

#include "capture/folder.h"
#include "capture/packer.h"
#include "engine/engine.h"

typedef struct {
    rp_phase_listener phases;
    void (*finished)(void *context, rp_outcomes outcomes); /* with each archive */
    void *context;
} rp_capture_listener;

/* Removes the folder, unless something in it is still to be done. `out_archives` counts them;
 * processes that only looked at a device get none. */
rp_error *rp_capture_finish(const rp_capture_folder *folder, rp_packer *packer,
                            rp_engine_options options, rp_capture_listener listener,
                            size_t *out_archives);

#endif
