#include "diff/align.h"

#include "tensor/fingerprint.h"

#include <string.h>

/* Bounds the memory of one search, which is the square of this. */
enum { MOST_EDITS = 1024 };

typedef struct {
    int64_t a, b;
} place;

/* Myers's search for the shortest edit script, from `start`. Row d of `reach` has, for each
 * diagonal a - b that d edits can end on, how far along A they get; or -1. */
typedef struct {
    rp_indices a, b;
    place start;
    int64_t *reach[MOST_EDITS + 1];
} search;

static int64_t reach_of(const search *self, int64_t edits, int64_t diagonal)
{
    return diagonal < -edits || diagonal > edits ? -1 : self->reach[edits][(diagonal + edits) / 2];
}

/* Where the last of `edits` lands on a diagonal, and the diagonal that it comes from. */
static int64_t land(const search *self, int64_t edits, int64_t diagonal, int64_t *out_from)
{
    *out_from = 0;
    if (!edits) return 0;
    int64_t dropping = reach_of(self, edits - 1, diagonal - 1);
    int64_t adding = reach_of(self, edits - 1, diagonal + 1);
    bool can_drop = dropping >= 0 && self->start.a + dropping < (int64_t)self->a.count;
    bool can_add = adding >= 0 && self->start.b + adding - diagonal <= (int64_t)self->b.count;
    bool drops = can_drop && (!can_add || dropping >= adding);
    *out_from = drops ? diagonal - 1 : diagonal + 1;
    return drops ? dropping + 1 : can_add ? adding : -1;
}

static int64_t slide(const search *self, int64_t along, int64_t diagonal)
{
    size_t a = (size_t)(self->start.a + along), b = (size_t)(self->start.b + along - diagonal);
    while (a < self->a.count && b < self->b.count && self->a.items[a] == self->b.items[b])
        a++, b++, along++;
    return along;
}

static bool is_end(const search *self, place at)
{
    return at.a == (int64_t)self->a.count && at.b == (int64_t)self->b.count;
}

static void pair_path(const search *self, int64_t edits, int64_t diagonal, rp_alignment *pairs)
{
    for (int64_t from; edits >= 0; edits--, diagonal = from)
        for (int64_t along = land(self, edits, diagonal, &from);
             along < reach_of(self, edits, diagonal); along++) {
            int64_t a = self->start.a + along, b = self->start.b + along - diagonal;
            pairs->in_b[a] = (uint64_t)b;
            pairs->in_a[b] = (uint64_t)a;
        }
}

/* Pairs items up to the end, or as far as MOST_EDITS get, and gives that place. */
static place advance(search *self, rp_alignment *pairs)
{
    RP_SCRATCH(scratch);
    for (int64_t edits = 0;; edits++) {
        self->reach[edits] = RP_NEW(scratch, int64_t, (size_t)edits + 1);
        place best = {-1, -1};
        int64_t best_diagonal = 0, from;
        for (int64_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
            int64_t along = land(self, edits, diagonal, &from);
            if (along >= 0) along = slide(self, along, diagonal);
            self->reach[edits][(diagonal + edits) / 2] = along;
            place at = {self->start.a + along, self->start.b + along - diagonal};
            if (along >= 0 && at.a + at.b > best.a + best.b) best = at, best_diagonal = diagonal;
        }
        if (edits < MOST_EDITS && !is_end(self, best)) continue;
        pair_path(self, edits, best_diagonal, pairs);
        return best;
    }
}

static rp_alignment unpaired(rp_arena *arena, size_t a, size_t b)
{
    uint64_t *partners = RP_NEW(arena, uint64_t, a + b + 1);
    for (size_t i = 0; i < a + b; i++)
        partners[i] = RP_NONE;
    return (rp_alignment){partners, partners + a};
}

rp_alignment rp_align_keys(rp_arena *arena, rp_indices a, rp_indices b)
{
    rp_alignment pairs = unpaired(arena, a.count, b.count);
    for (search self = {.a = a, .b = b}; !is_end(&self, self.start);)
        self.start = advance(&self, &pairs);
    return pairs;
}

const char *rp_step_name(const rp_step *step)
{
    return step->launch ? step->launch->kernel : step->op ? step->op->name : NULL;
}

bool rp_step_manages_memory(const rp_step *step)
{
    return step->kind == RP_STEP_ALLOCATE || step->kind == RP_STEP_FREE;
}

static rp_indices keys_of(rp_arena *arena, const rp_program *program, rp_indices *out_steps)
{
    rp_indices keys = {0};
    RP_EACH (step, program->steps) {
        if (rp_step_manages_memory(step)) continue;
        const char *name = rp_step_name(step);
        uint64_t key =
            name ? rp_fingerprint(name, strlen(name)) : (step->to ? step->to : step->from)->size;
        *RP_PUSH(arena, keys) = key << 4 | step->kind;
        *RP_PUSH(arena, *out_steps) = (uint64_t)(step - program->steps.items);
    }
    return keys;
}

rp_alignment rp_align_steps(rp_arena *arena, const rp_program *a, const rp_program *b)
{
    RP_SCRATCH(scratch);
    rp_indices steps_a = {0}, steps_b = {0};
    rp_alignment keys =
        rp_align_keys(scratch, keys_of(scratch, a, &steps_a), keys_of(scratch, b, &steps_b));
    rp_alignment pairs = unpaired(arena, a->steps.count, b->steps.count);
    for (size_t i = 0; steps_b.count && i < steps_a.count; i++) {
        if (keys.in_b[i] == RP_NONE) continue;
        pairs.in_b[steps_a.items[i]] = steps_b.items[keys.in_b[i]];
        pairs.in_a[steps_b.items[keys.in_b[i]]] = steps_a.items[i];
    }
    return pairs;
}
