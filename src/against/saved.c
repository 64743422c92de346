#include "against/saved.h"

#include "base/rounding.h"

#include <stdlib.h>

enum { ALIGNMENT = 256, LEAST_ROOM = 16 << 20 };

typedef struct {
    rp_range range;
    uint64_t place; /* in the room */
} part;

struct rp_saved {
    rp_arena *arena, *of_room;
    rp_target *target;
    const rp_run *run;
    rp_allocation room;
    RP_LIST(part) parts; /* ascending, and apart from each other */
};

static void free_room(void *saved)
{
    rp_arena_free(((rp_saved *)saved)->of_room);
}

rp_saved *rp_saved_new(rp_arena *arena, rp_target *target, const rp_run *run)
{
    rp_saved *self = RP_NEW(arena, rp_saved, 1);
    *self = (rp_saved){arena, .target = target, .run = run};
    rp_arena_defer(arena, free_room, self);
    return self;
}

static int compare_starts(const void *a, const void *b)
{
    const rp_range *left = a, *right = b;
    int order = RP_COMPARE(left->buffer, right->buffer);
    return order ? order : RP_COMPARE(left->offset, right->offset);
}

static rp_error *copy_parts(const rp_saved *self, bool back)
{
    RP_EACH (it, self->parts) {
        if (!rp_run_has(self->run, it->range.buffer)) continue;
        uint64_t ends[] = {self->room.address + it->place,
                           rp_run_contents(self->run, (rp_view){.range = it->range}).address};
        RP_TRY(self->target->calls->copy(self->target, ends[back], ends[!back], it->range.size));
    }
    return NULL;
}

static rp_error *make_room(rp_saved *self, uint64_t size)
{
    if (size <= self->room.size) return NULL;
    RP_TRY(rp_queue_drain(rp_run_queue(self->run)));
    rp_arena_free(self->of_room);
    self->of_room = rp_arena_new();
    self->room = (rp_allocation){0};
    return self->target->calls->allocate(self->target, self->of_room, "a copy of a call's tensors",
                                         RP_MAX(size + size / 8, LEAST_ROOM), &self->room);
}

rp_error *rp_saved_take(rp_saved *saved, rp_ranges ranges)
{
    if (ranges.count) qsort(ranges.items, ranges.count, sizeof *ranges.items, compare_starts);
    saved->parts.count = 0;
    RP_EACH (range, ranges) {
        if (!rp_run_has(saved->run, range->buffer)) continue;
        rp_range *last =
            saved->parts.count ? &saved->parts.items[saved->parts.count - 1].range : NULL;
        if (last && last->buffer == range->buffer && range->offset <= last->offset + last->size)
            last->size = RP_MAX(last->size, range->offset + range->size - last->offset);
        else
            RP_PUSH(saved->arena, saved->parts)->range = *range;
    }
    uint64_t size = 0;
    RP_EACH (it, saved->parts) {
        it->place = size;
        size += rp_round_up(it->range.size, ALIGNMENT);
    }
    RP_TRY(make_room(saved, size));
    return copy_parts(saved, false);
}

rp_error *rp_saved_put_back(const rp_saved *saved)
{
    return copy_parts(saved, true);
}

static int compare_to_part(const void *key, const void *item)
{
    const rp_range *range = key, *held = &((const part *)item)->range;
    bool is_within = range->buffer == held->buffer && range->offset >= held->offset &&
                     range->offset + range->size <= held->offset + held->size;
    return is_within ? 0 : compare_starts(range, held) < 0 ? -1 : 1;
}

uint64_t rp_saved_address(const rp_saved *saved, rp_range range)
{
    if (!saved->parts.count) return 0;
    const part *it =
        bsearch(&range, saved->parts.items, saved->parts.count, sizeof *it, compare_to_part);
    return it ? saved->room.address + it->place + (range.offset - it->range.offset) : 0;
}
