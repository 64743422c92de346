/* Targets by name. */
#ifndef RP_TARGET_OPEN_H
#define RP_TARGET_OPEN_H

#include "target/target.h"

/* The first GPU, else cpu. */
#define RP_DEFAULT_TARGET "default"

/* RP_INVALID unless it is ref, cpu, hip, hip:N, cuda or cuda:N. Loads nothing. */
rp_error *rp_target_check_name(const char *name);

/* "cuda" of "cuda:1". */
const char *rp_target_family(rp_arena *arena, const char *name);

/* The target lives in the arena. */
rp_error *rp_target_open(rp_arena *arena, const char *name, rp_target_options options,
                         rp_target **out_target);

/* Whether a name is that of a GPU ("hip", "cuda:1"), or of the host. The default is neither. */
bool rp_target_is_gpu(const char *name);
bool rp_target_is_host(const char *name);

#endif
