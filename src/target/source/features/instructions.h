/* Respelling the atomics and the names of libcu++. */
#ifndef RP_TARGET_SOURCE_FEATURES_INSTRUCTIONS_H
#define RP_TARGET_SOURCE_FEATURES_INSTRUCTIONS_H

#include "target/source/translation.h"

/* Does that and the assembly, and notes what they need. It comes before other respellings. */
void rp_rewrite_instructions(rp_translation *translation);

/* Asks for the headers that instructions.c lists under this name. */
void rp_note_feature(rp_translation *translation, const char *name);

#endif
