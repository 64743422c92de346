/* The commands that start from an archive. Outcomes live in the arena. */
#ifndef RP_ENGINE_REPLAY_H
#define RP_ENGINE_REPLAY_H

#include "engine/engine.h"

rp_outcomes rp_replay(rp_arena *arena, rp_engine *engine, const char *path);

/* One result, with no target. Runs no code. */
rp_outcomes rp_verify(rp_arena *arena, rp_engine *engine, const char *path);

#endif
