/* Changing the environment that workers and children inherit. */
#ifndef RP_BISECT_ENVIRONMENT_H
#define RP_BISECT_ENVIRONMENT_H

#include "program/program.h"

/* Until the arena is freed. A NULL value unsets. */
void rp_environment_enter(rp_arena *arena, rp_pairs variables);

#endif
