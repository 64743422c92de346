/* The archives that a capture is checked against, one for each of its processes and devices. */
#ifndef RP_CAPTURE_BASELINES_H
#define RP_CAPTURE_BASELINES_H

#include "base/arena.h"

/* Appends those that a capture of several processes or devices to this output would be named as. */
void rp_find_numbered(rp_arena *arena, const char *output, rp_strings *archives);

/* What `record -o` left there. RP_INVALID if there is nothing, or an archive does not open. */
rp_error *rp_baselines_find(rp_arena *arena, const char *path, rp_strings *out_baselines);

/* Takes the one for an archive out of the list: that of the same process and device, or one that
 * has no such numbers. NULL if there is none. */
const char *rp_baselines_take(rp_strings *baselines, const char *archive);

#endif
