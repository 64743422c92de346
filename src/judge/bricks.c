#include "judge/bricks.h"

#include "ops/oracle.h"

#include <inttypes.h>
#include <stdatomic.h>

typedef struct {
    const rp_op_split *split;
    uint64_t parts;        /* of the output's elements in one of the operator's */
    _Atomic uint64_t *bad; /* of each brick */
} brick_counter;

static bool holds(rp_shape shape, const rp_op_brick *brick, uint64_t index)
{
    for (size_t axis = shape.count; axis--; index /= shape.items[axis])
        if (index % shape.items[axis] - brick->lower[axis] >= brick->extents[axis]) return false;
    return true;
}

/* Bricks cover the whole, so one is found. */
static size_t brick_of(const brick_counter *self, uint64_t element, size_t likely)
{
    while (!holds(self->split->shape, &self->split->bricks.items[likely], element / self->parts))
        likely = (likely + 1) % self->split->bricks.count;
    return likely;
}

static void count_bad(void *context, uint64_t first_index, const rp_mark *marks, size_t count)
{
    brick_counter *self = context;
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

static rp_bad_brick named(const rp_op_brick *bricks, size_t number, uint64_t bad)
{
    return (rp_bad_brick){number, bricks[number].rank, bricks[number].device, bricks[number].host,
                          bad};
}

/* The one with the worst element comes first. */
static rp_error *count_bricks(rp_arena *arena, rp_store *store, rp_output_check *check,
                              const rp_contents *actual, const rp_blob *actual_blob)
{
    RP_SCRATCH(scratch);
    const rp_op_split *split = check->split;
    rp_criterion criterion = check->criterion;
    brick_counter self = {split, criterion.count,
                          RP_NEW(scratch, _Atomic uint64_t, split->bricks.count)};
    RP_EACH (length, split->shape)
        self.parts = RP_MAX(self.parts / *length, 1);
    criterion.observe = count_bad;
    criterion.observer = &self;
    RP_TRY(rp_contents_compare(&criterion, check->bound, store, &check->criterion_values->blob,
                               actual, actual_blob, &(rp_tally){0}));
    size_t worst = brick_of(&self, check->tally.worst.index, 0);
    *RP_PUSH(arena, check->bad_bricks) = named(split->bricks.items, worst, self.bad[worst]);
    for (size_t i = 0; i < split->bricks.count; i++)
        if (i != worst && self.bad[i])
            *RP_PUSH(arena, check->bad_bricks) = named(split->bricks.items, i, self.bad[i]);
    return NULL;
}

static rp_error *find_source(rp_arena *arena, rp_store *store, rp_output_check *check,
                             const rp_contents *actual)
{
    RP_SCRATCH(scratch);
    const rp_op_split *split = check->split;
    rp_contents contents[] = {
        rp_stored_contents(store, &check->criterion_values->blob, actual->type), *actual};
    void *bytes[RP_COUNT(contents)];
    for (size_t i = 0; i < RP_COUNT(contents); i++) {
        RP_TRY(rp_host_memory(scratch, actual->size, 1, &bytes[i]));
        RP_TRY(rp_contents_read(&contents[i], bytes[i]));
    }
    uint64_t number = split->find_source(split->context, bytes[0], bytes[1]);
    if (number == RP_NONE) return NULL;
    check->source_brick = RP_NEW(arena, rp_bad_brick, 1);
    *check->source_brick = named(split->input_bricks.items, number, 0);
    return NULL;
}

static const char *brick_text(rp_arena *arena, const rp_bad_brick *it)
{
    return rp_format(arena, "brick %" PRIu64 " (rank %" PRIu64 "%s%s%s)", it->brick, it->rank,
                     it->host ? " on " : "", it->host ? it->host : "",
                     it->device == RP_NONE ? "" : rp_format(arena, ", dev %" PRIu64, it->device));
}

rp_error *rp_find_bad_bricks(rp_arena *arena, rp_store *store, rp_output_check *check,
                             const rp_contents *actual, const rp_blob *actual_blob,
                             const char **failure)
{
    RP_TRY(count_bricks(arena, store, check, actual, actual_blob));
    size_t bad = check->bad_bricks.count, all = check->split->bricks.count;
    /* The verdict stands without it, as when memory is short. */
    if (check->split->find_source && (bad > 1 || all == 1))
        rp_error_free(find_source(arena, store, check, actual));
    const char *worst = brick_text(arena, check->bad_bricks.items);
    if (check->source_brick)
        *failure = rp_format(arena, "%s, as from an error in the input's %s", *failure,
                             brick_text(arena, check->source_brick));
    else if (bad == 1)
        *failure = rp_format(arena, "%s, only in %s", *failure, worst);
    else
        *failure = rp_format(arena, "%s, in %zu of %zu bricks, and worst in %s", *failure, bad, all,
                             worst);
    return NULL;
}
