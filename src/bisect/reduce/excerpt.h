/* Some steps of a program as a program of their own. */
#ifndef RP_BISECT_REDUCE_EXCERPT_H
#define RP_BISECT_REDUCE_EXCERPT_H

#include "target/target.h"

typedef struct {
    rp_program program;  /* with no outputs */
    uint64_t *module_of; /* each of the original's modules, or RP_NONE */
} rp_excerpt;

/* Has the buffers that the steps name and those in `also`, and they exist for the whole run. The
 * steps must not allocate or free. */
rp_excerpt rp_excerpt_steps(rp_arena *arena, const rp_program *program, uint64_t first,
                            uint64_t end, rp_strings also);

/* A source module with the kernels and variables that the program's launches name. No store. */
rp_unit rp_module_unit(rp_arena *arena, const rp_program *program, uint64_t module);

#endif
