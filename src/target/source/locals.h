/* Checks on a function's own variables, which no sanitizer reports by name. */
#ifndef RP_TARGET_SOURCE_LOCALS_H
#define RP_TARGET_SOURCE_LOCALS_H

#include "target/source/translation.h"

/* Follows each variable that has no initialiser with RP_UNSET, and puts RP_INDEX round each index
 * of a local array. A statement that it cannot be sure of is left alone. */
void rp_mark_locals(rp_translation *translation);

#endif
