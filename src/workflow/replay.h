/* The commands that start from an archive. Outcomes live in the arena. */
#ifndef RP_WORKFLOW_REPLAY_H
#define RP_WORKFLOW_REPLAY_H

#include "engine/engine.h"

rp_outcomes rp_replay(rp_arena *arena, rp_engine *engine, const char *path);

/* A pass on `cpu` says nothing of a GPU's golden, unless `cpu` was asked for or has its own. */
void rp_doubt_missing_gpu(const rp_engine *engine, const rp_recording *recording,
                          rp_result *result);

/* One result, with no target. Runs no code. */
rp_outcomes rp_verify(rp_arena *arena, rp_engine *engine, const char *path);

#endif
