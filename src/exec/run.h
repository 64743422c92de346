/* One run of a program, step by step. On failure the build's progress says where it was. */
#ifndef RP_EXEC_RUN_H
#define RP_EXEC_RUN_H

#include "exec/build.h"
#include "exec/contents.h"

typedef struct rp_run rp_run;

/* Loads the modules, checks every launch's arguments, and fills the buffers that exist from the
 * start. Freeing the arena tears it all down. */
rp_error *rp_run_begin(rp_arena *arena, const rp_build *build, bool second_poison,
                       rp_run **out_run);

/* Steps are taken in order. */
rp_error *rp_run_step(rp_run *run, uint64_t step, double *out_seconds);

/* Whether a buffer exists now. */
bool rp_run_has(const rp_run *run, uint64_t buffer);
/* Whether it was given pointers that differ from those recorded. Its contents show the latter. */
bool rp_run_has_moved_pointers(const rp_run *run, uint64_t buffer);
/* Of a dense view. */
rp_contents rp_run_contents(const rp_run *run, rp_view view);

/* The guard zones of every buffer that exists. A buffer's are also checked when it is freed. */
rp_error *rp_run_check_guards(const rp_run *run);

#endif
