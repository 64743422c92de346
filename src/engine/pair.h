/* Two captures on one device at the same time, each in a worker of its own. */
#ifndef RP_ENGINE_PAIR_H
#define RP_ENGINE_PAIR_H

#include "engine/engine.h"

/* The results are as trial/pair_trial.h says, and live in their cases' arenas. */
void rp_engine_run_pair(rp_engine *engine, rp_target_worker *worker, const rp_case *baseline,
                        const rp_case *subject, rp_result **out_baseline, rp_result **out_subject);

#endif
