/* The part of AMD's assembly that the host can run: arithmetic on the statement's operands. */
#ifndef RP_TARGET_SOURCE_AMD_ASSEMBLY_H
#define RP_TARGET_SOURCE_AMD_ASSEMBLY_H

#include "target/source/translation.h"

/* Whether an operand of the statement whose keyword is at `at` is in a register of AMD's. */
bool rp_is_amd_assembly(const rp_translation *translation, size_t at);

/* Makes the statement a call that needs kernels/host/language/amd_instructions.h. `text` is its
 * instructions. If it cannot, it changes nothing and names what the host lacks. */
rp_error *rp_rewrite_amd_assembly(rp_translation *translation, size_t at, const char *text);

#endif
