/* From an address in a library's code to a line of the user's source. */
#ifndef RP_TARGET_HOST_CHECK_PLACES_H
#define RP_TARGET_HOST_CHECK_PLACES_H

#include "base/arena.h"

/* "kernel.cu:12" for the instruction that holds this offset, or for the call of the user's that it
 * was inlined into. Failing that it is a line of reprise's headers, or "an unknown line". */
const char *rp_source_place(rp_arena *arena, rp_bytes library, uintptr_t offset);

#endif
