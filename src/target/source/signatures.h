/* The variables that tell a target how each kernel may be launched. */
#ifndef RP_TARGET_SOURCE_SIGNATURES_H
#define RP_TARGET_SOURCE_SIGNATURES_H

#include "target/source/translation.h"

/* Gives the text, for after the user's, that defines reprise_signature_N for the unit's kernel N.
 * It adds to the kept tokens, so it comes after every other pass. */
const char *rp_define_signatures(rp_translation *translation);

#endif
