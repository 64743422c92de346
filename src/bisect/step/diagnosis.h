/* Why a step gives other bits. A diagnosis is given only where an experiment showed it. */
#ifndef RP_BISECT_STEP_DIAGNOSIS_H
#define RP_BISECT_STEP_DIAGNOSIS_H

#include "bisect/step/suspect.h"

/* For a suspect that fails alone. The diagnosis and its evidence go to the search's result. */
rp_error *rp_diagnose(rp_step_search *search, const rp_suspect *suspect);

#endif
