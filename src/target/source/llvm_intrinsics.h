/* Functions that are declared to be LLVM's own, by the name that they are linked by. */
#ifndef RP_TARGET_SOURCE_LLVM_INTRINSICS_H
#define RP_TARGET_SOURCE_LLVM_INTRINSICS_H

#include "target/source/translation.h"

/* The name of its counterpart in kernels/host/language/amd_intrinsics.h; NULL if it has none. */
const char *rp_find_intrinsic(const rp_translation *translation, const rp_declaration *function);

/* If it has one, replaces its label: on the host with a body, and for hiprtc with the same label,
 * which is then let through. */
bool rp_rewrite_intrinsic(rp_translation *translation, const rp_declaration *function);

#endif
