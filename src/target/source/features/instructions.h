/* Respelling the atomics and the names of libcu++. */
#ifndef RP_TARGET_SOURCE_FEATURES_INSTRUCTIONS_H
#define RP_TARGET_SOURCE_FEATURES_INSTRUCTIONS_H

#include "target/source/translation.h"

/* Does that and the assembly, and notes what they need. It comes before other respellings. */
void rp_rewrite_instructions(rp_translation *translation);

#endif
