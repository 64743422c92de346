#include "exec/staging.h"

#include "base/rounding.h"
#include "exec/loading.h"

enum { ALIGNMENT = 64 };
/* Half of the rest is left too: for kernels' stacks and heaps, and for other users of the device.
 */
#define LEFT_FREE ((uint64_t)4 << 30)
#define LEAST_ROOM ((uint64_t)64 << 20)

struct rp_staging {
    rp_arena *arena;
    const rp_build *build;
    const rp_placement *placement;
    RP_LIST(rp_load) loads;
    rp_indices step_of_load;
    size_t *first_of_step;
    uint64_t size; /* of all of them */
    bool asked_for_room;
    rp_allocation room;
    size_t first, end; /* the loads that are in it */
};

static uint64_t padded_size(const rp_load *load)
{
    return rp_round_up(rp_load_size(load), ALIGNMENT);
}

rp_staging *rp_staging_new(rp_arena *arena, const rp_build *build, const rp_placement *placement)
{
    const rp_program *program = build->program;
    rp_staging *self = RP_NEW(arena, rp_staging, 1);
    *self = (rp_staging){arena, build, placement,
                         .first_of_step = RP_NEW(arena, size_t, program->steps.count)};
    for (size_t at = 0; at < program->steps.count; at++) {
        const rp_step *step = &program->steps.items[at];
        if (!step->data) continue;
        self->first_of_step[at] = self->loads.count;
        for (size_t chunk = 0; chunk < step->data->blob.chunks.count; chunk++) {
            rp_load load = {step->data, chunk,
                            .buffer = program->buffers.items[step->to->buffer].name};
            *RP_PUSH(arena, self->loads) = load;
            *RP_PUSH(arena, self->step_of_load) = at;
            self->size += padded_size(&load);
        }
    }
    return self;
}

static rp_error *take_room(rp_staging *self)
{
    rp_target *target = self->build->target;
    const rp_program *program = self->build->program;
    uint64_t unused = target->calls->free_memory(target), left = LEFT_FREE;
    if (!rp_program_has_fixed_addresses(program)) left += (uint64_t)rp_program_peak_size(program);
    uint64_t spare = unused > left && !self->build->shares_device ? (unused - left) / 2 : 0;
    self->asked_for_room = true;
    rp_error *error = target->calls->allocate(
        target, self->arena, "uploads", RP_MIN(self->size, RP_MAX(spare, LEAST_ROOM)), &self->room);
    if (!error || error->code != RP_NO_MEMORY) return error;
    rp_error_free(error);
    return NULL;
}

static bool has_moved_pointers(void *context, size_t index, void *bytes, size_t size)
{
    const rp_staging *self = context;
    const rp_program *program = self->build->program;
    const rp_range *to = program->steps.items[self->step_of_load.items[self->first + index]].to;
    return rp_placement_searches(self->placement, to->size) &&
           rp_placement_translate(self->placement, false,
                                  program->buffers.items[to->buffer].address + to->offset, bytes,
                                  size);
}

static rp_error *fill_room(rp_staging *self, size_t first)
{
    size_t end = first;
    for (uint64_t used = 0; end < self->loads.count; end++) {
        rp_load *load = &self->loads.items[end];
        if (used + padded_size(load) > self->room.size) break;
        load->address = self->room.address + used;
        used += padded_size(load);
    }
    self->first = self->end = first;
    RP_TRY(rp_loading_run(self->build, &(rp_loading){self->loads.items + first, end - first, true,
                                                     has_moved_pointers, self}));
    self->end = end;
    return NULL;
}

rp_error *rp_staging_find(rp_staging *staging, rp_queue *queue, uint64_t step, size_t chunk,
                          uint64_t *out_address)
{
    size_t index = staging->first_of_step[step] + chunk;
    *out_address = 0;
    if (index < staging->first || index >= staging->end) {
        RP_TRY(rp_queue_drain(queue));
        if (!staging->asked_for_room) RP_TRY(take_room(staging));
        if (!staging->room.size) return NULL;
        rp_progress_set(staging->build->progress, RP_PHASE_SET_UP, RP_NONE);
        RP_TRY(fill_room(staging, index));
        rp_progress_set(staging->build->progress, RP_PHASE_STEP, step);
    }
    const rp_load *load = &staging->loads.items[index];
    if (!load->spoilt) *out_address = load->address;
    return NULL;
}
