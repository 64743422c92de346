/* Adding this device's results to an archive as its newest golden. */
#ifndef RP_WORKFLOW_ACCEPT_H
#define RP_WORKFLOW_ACCEPT_H

#include "engine/engine.h"

rp_outcomes rp_accept(rp_arena *arena, rp_engine *engine, const char *path);

#endif
