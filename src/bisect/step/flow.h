/* Which steps can reach which buffers. */
#ifndef RP_BISECT_STEP_FLOW_H
#define RP_BISECT_STEP_FLOW_H

#include "program/program.h"

/* The first and the last step that can reach a buffer. An output at the end counts as the step
 * after the last. `first` is RP_NONE where no step can. */
typedef struct {
    uint64_t first, last;
} rp_span;

/* One for each buffer. */
rp_span *rp_buffer_spans(rp_arena *arena, const rp_program *program);

/* The buffers that both the steps before `cut` and the others can reach. */
rp_strings rp_buffers_across(rp_arena *arena, const rp_program *program, uint64_t cut);
/* Those that the steps from `first` up to `end` can reach, and that outlive them. */
rp_strings rp_buffers_within(rp_arena *arena, const rp_program *program, uint64_t first,
                             uint64_t end);

/* A place between two steps, in today's program and in the one that gives good values. */
typedef struct {
    uint64_t own, good;
} rp_cut;
typedef RP_LIST(rp_cut) rp_cuts;

/* The places where one program can take over from the other, the start and the end among them. */
rp_cuts rp_find_cuts(rp_arena *arena, const rp_program *own, const rp_program *good);

#endif
