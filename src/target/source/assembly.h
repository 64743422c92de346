/* Inline assembly on the host. */
#ifndef RP_TARGET_SOURCE_ASSEMBLY_H
#define RP_TARGET_SOURCE_ASSEMBLY_H

#include "target/source/translation.h"

/* Respells the statement whose keyword is at `at`. */
void rp_rewrite_assembly(rp_translation *translation, size_t at);

#endif
