/* The `cpu` and `ref` targets. */
#ifndef RP_TARGET_HOST_HOST_H
#define RP_TARGET_HOST_HOST_H

#include "target/target.h"

/* `strict` opens `ref`. Needs no compiler until something is built. */
rp_error *rp_host_open(rp_arena *arena, bool strict, rp_target_options options,
                       rp_target **out_target);

/* Loads the system's libraries that a library built here names. */
void rp_host_load_needed(rp_bytes library);
/* Loads the compilers' own libraries, for a stored binary, whose word is not taken. */
void rp_host_load_runtimes(void);

#endif
