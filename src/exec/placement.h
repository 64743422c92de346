/* Giving a captured application's buffers the addresses that they had, and following those that
 * cannot have them: device variables always, and the rest where the device refuses. */
#ifndef RP_EXEC_PLACEMENT_H
#define RP_EXEC_PLACEMENT_H

#include "exec/progress.h"
#include "target/target.h"

typedef struct rp_placement rp_placement;

/* Takes the memory of every buffer that has an address and is no variable, for the arena's life.
 * Where the addresses are taken in this process it fails and says `crowded` in the progress,
 * unless that says `must_run`. */
rp_error *rp_placement_begin(rp_arena *arena, rp_target *target, const rp_program *program,
                             rp_progress *progress, rp_placement **out_placement);

uint64_t rp_placement_address(const rp_placement *placement, const rp_buffer *buffer);
/* Variables lie elsewhere after each load of their modules. */
void rp_placement_forget_variables(rp_placement *placement);
void rp_placement_add_variable(rp_placement *placement, const rp_buffer *buffer, uint64_t address);

/* Whether a transfer of this size is searched for pointers to memory that has moved. */
bool rp_placement_searches(const rp_placement *placement, uint64_t size);
/* Rewrites such pointers in bytes that go to `address`, or with `back` that came from there.
 * Gives whether there were any. */
bool rp_placement_translate(const rp_placement *placement, bool back, uint64_t address, void *data,
                            size_t size);

#endif
