/* Clearing up after this process, should it be killed. */
#ifndef RP_BASE_CLEANUP_H
#define RP_BASE_CLEANUP_H

#include "base/arena.h"

#include <sys/types.h>

typedef struct rp_cleanup rp_cleanup;

/* A small process that removes `path`, with all in it, if it is still there when this process dies
 * or the arena is freed, and then `parent`, if one is given and it is empty. Start it before making
 * the file. NULL if no process can be had; the work can go on without. */
rp_cleanup *rp_cleanup_start(rp_arena *arena, const char *path, const char *parent);

/* It first sends this process group the signal. */
void rp_cleanup_add_group(const rp_cleanup *cleanup, pid_t group, int number);

#endif
