/* `replay --for`: an ordinary replay, and then as many runs as fit in the engine's time. */
#ifndef RP_WORKFLOW_SOAK_H
#define RP_WORKFLOW_SOAK_H

#include "engine/engine.h"

rp_outcomes rp_replay_and_soak(rp_arena *arena, rp_engine *engine, const char *path);

#endif
