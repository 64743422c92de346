/* Noticing a `record` whose application lacks the -- before it. */
#ifndef RP_CLI_CAPTURE_HINT_H
#define RP_CLI_CAPTURE_HINT_H

#include "base/error.h"

#define RP_CAPTURE_HINT "an application to capture goes after --"

/* RP_INVALID if the first operand is an application. Else `error`, which a later word caused or is
 * NULL, with the hint if the operand may be an application that is not installed. */
rp_error *rp_hint_at_capture(const char *operand, rp_error *error);

#endif
