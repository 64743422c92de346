/* The run on `ref` that vets a program and gives its reference. */
#ifndef RP_WORKFLOW_REFERENCE_H
#define RP_WORKFLOW_REFERENCE_H

#include "engine/engine.h"

/* Appends its outcome, and gives the case the truths that it lacks, or why there are none. */
rp_error *rp_reference_run(rp_engine *engine, rp_case *it, rp_trial_plan plan,
                           rp_outcomes *outcomes);

#endif
