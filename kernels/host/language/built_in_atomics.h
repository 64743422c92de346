/* For the compiler's own atomic built-ins. Few sources use them, and their hooks would double the
 * time that compiling takes. */
#pragma once

#include <reprise/host/hooks.h>

#if RP_STRICT
RP_BUILT_IN_ATOMIC_HOOKS
#endif
