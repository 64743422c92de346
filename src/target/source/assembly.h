/* Inline assembly, for the compilers that cannot take PTX. */
#ifndef RP_TARGET_SOURCE_ASSEMBLY_H
#define RP_TARGET_SOURCE_ASSEMBLY_H

#include "target/source/translation.h"

/* Respells the statement whose keyword is at `at`: always for the host, and for hiprtc if it is PTX
 * that can be translated. Gives the features that it needs. `budget` counts the bytes of PTX that
 * the module may still have. */
rp_strings rp_rewrite_assembly(rp_translation *translation, size_t at, size_t *budget);

/* RP_DECLINED if a statement that was left for hiprtc is PTX, and not AMD's assembly. */
rp_error *rp_refuse_ptx(const rp_translation *translation, size_t at);

#endif
