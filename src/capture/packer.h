/* Compressing the pieces in a capture's folder, on all cores, while the application writes more. */
#ifndef RP_CAPTURE_PACKER_H
#define RP_CAPTURE_PACKER_H

#include "capture/pack.h"

typedef struct rp_packer rp_packer;

rp_packer *rp_packer_new(rp_arena *arena, const char *folder);

/* Works on a thread of its own until it is finished. What it cannot store waits for that. */
void rp_packer_start(rp_packer *packer);
/* Stores the pieces that are left. */
rp_error *rp_packer_finish(rp_packer *packer, rp_phase_listener listener);

/* The pack of the spool at this path. Not while it works. */
rp_error *rp_packer_pack(rp_packer *packer, const char *spool, rp_pack **out_pack);

#endif
