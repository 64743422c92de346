/* Why a step gives other bits. A cause is named only where an experiment showed it. */
#ifndef RP_BISECT_STEP_CAUSE_H
#define RP_BISECT_STEP_CAUSE_H

#include "bisect/step/suspect.h"

/* For a suspect that fails alone. The evidence goes to the lab. */
rp_error *rp_find_cause(rp_lab *lab, const rp_suspect *suspect, const char **out_cause);

#endif
