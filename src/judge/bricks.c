#include "judge/bricks.h"

#include <inttypes.h>
#include <stdatomic.h>

struct rp_brick_counter {
    const rp_op_split *split;
    uint64_t parts; /* of the output's elements in one of the operator's */
    uint64_t worst;
    _Atomic uint64_t *bad; /* of each brick */
};

rp_brick_counter *rp_brick_counter_new(rp_arena *arena, const rp_output_check *check)
{
    rp_brick_counter *self = RP_NEW(arena, rp_brick_counter, 1);
    *self = (rp_brick_counter){check->split, check->criterion.count, check->tally.worst.index,
                               RP_NEW(arena, _Atomic uint64_t, check->split->bricks.count)};
    RP_EACH (length, check->split->shape)
        self->parts /= *length;
    self->parts = RP_MAX(self->parts, 1);
    return self;
}

static bool holds(rp_shape shape, const rp_op_brick *brick, uint64_t index)
{
    for (size_t axis = shape.count; axis--; index /= shape.items[axis])
        if (index % shape.items[axis] - brick->lower[axis] >= brick->extents[axis]) return false;
    return true;
}

/* Bricks cover the whole, so one is found. */
static size_t brick_of(const rp_brick_counter *self, uint64_t element, size_t likely)
{
    while (!holds(self->split->shape, &self->split->bricks.items[likely], element / self->parts))
        likely = (likely + 1) % self->split->bricks.count;
    return likely;
}

void rp_brick_counter_observe(void *context, uint64_t first_index, const rp_mark *marks,
                              size_t count)
{
    rp_brick_counter *self = context;
    size_t brick = 0;
    uint64_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (!marks[i].bad) continue;
        size_t next = brick_of(self, first_index + i, brick);
        if (next != brick) {
            self->bad[brick] += found;
            found = 0;
            brick = next;
        }
        found++;
    }
    self->bad[brick] += found;
}

rp_bad_bricks rp_brick_counter_finish(rp_arena *arena, const rp_brick_counter *self)
{
    rp_bad_bricks list = {0};
    size_t worst = brick_of(self, self->worst, 0);
    for (size_t i = 0; i < self->split->bricks.count; i++) {
        size_t number = i == 0 ? worst : i - (i <= worst);
        const rp_op_brick *brick = &self->split->bricks.items[number];
        if (self->bad[number])
            *RP_PUSH(arena, list) =
                (rp_bad_brick){number, brick->rank, brick->device, brick->host, self->bad[number]};
    }
    return list;
}

const char *rp_bad_bricks_text(rp_arena *arena, const rp_output_check *check)
{
    const rp_bad_brick *worst = check->bad_bricks.items;
    const char *name = rp_format(
        arena, "brick %" PRIu64 " (rank %" PRIu64 "%s%s%s)", worst->brick, worst->rank,
        worst->host ? " on " : "", worst->host ? worst->host : "",
        worst->device == RP_NONE ? "" : rp_format(arena, ", dev %" PRIu64, worst->device));
    if (check->bad_bricks.count == 1) return rp_format(arena, "only in %s", name);
    return rp_format(arena, "in %zu of %zu bricks, and worst in %s", check->bad_bricks.count,
                     check->split->bricks.count, name);
}
