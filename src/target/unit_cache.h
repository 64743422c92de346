/* Finding a unit's code in the cache without preparing its source. The key of an entry covers the
 * prepared text, which many units may share. Its alias covers all that the text is made from. */
#ifndef RP_TARGET_UNIT_CACHE_H
#define RP_TARGET_UNIT_CACHE_H

#include "target/target.h"

/* `compiler` must cover whatever else decides the code or refuses it: the dialect, the flags, and
 * the compiler's own files. NULL if reprise cannot tell which build it is itself. */
const rp_digest *rp_unit_alias(rp_arena *arena, const rp_unit *unit, const rp_digest *compiler);

/* False for a NULL alias. A source that cannot be read is a miss, so that preparing it says why. */
bool rp_unit_find_cached(rp_arena *arena, const rp_unit *unit, const rp_digest *alias,
                         rp_binary *out_binary);

#endif
