/* One run of a program, step by step. On failure the build's progress says where it was. */
#ifndef RP_EXEC_RUN_H
#define RP_EXEC_RUN_H

#include "exec/contents.h"
#include "exec/queue.h"

typedef struct rp_run rp_run;

/* What runs of one build on a GPU hand on to each other, each after the last has been torn down:
 * a capture's memory, its uploads, and large inputs. It goes when the arena is freed. */
typedef struct rp_resident rp_resident;
rp_resident *rp_resident_new(rp_arena *arena);

/* Loads the modules, checks every launch's arguments, and fills the buffers that exist from the
 * start. `resident` may be NULL. Freeing the arena tears the rest down. */
rp_error *rp_run_begin(rp_arena *arena, const rp_build *build, rp_resident *resident,
                       bool second_poison, rp_run **out_run);

/* Steps are taken in order. With no `out_seconds`, a GPU may only queue the step; its memory is
 * then not to be read before the queue is drained. */
rp_error *rp_run_step(rp_run *run, uint64_t step, double *out_seconds);
rp_queue *rp_run_queue(const rp_run *run);

/* Brings back a buffer that was freed, without its contents, so that steps can be taken again. */
rp_error *rp_run_allocate_again(rp_run *run, uint64_t buffer);

/* Give a buffer that exists, or that part of it at least, its first contents again, where it is. */
rp_error *rp_run_refill(rp_run *run, uint64_t buffer);
rp_error *rp_run_refill_at_least(rp_run *run, rp_range range);

/* Whether a buffer exists now. */
bool rp_run_has(const rp_run *run, uint64_t buffer);
/* Whether it was given pointers that differ from those recorded. Its contents show the latter. */
bool rp_run_has_moved_pointers(const rp_run *run, uint64_t buffer);
/* Of a dense view. */
rp_contents rp_run_contents(const rp_run *run, rp_view view);

/* The guard zones of every buffer that exists. A buffer's are also checked when it is freed. */
rp_error *rp_run_check_guards(const rp_run *run);

#endif
