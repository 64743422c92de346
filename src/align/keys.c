#include "align/keys.h"

#include "program/calls.h"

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

rp_alignment rp_alignment_new(rp_arena *arena, size_t a, size_t b)
{
    uint64_t *partners = rp_all_none(arena, a + b + 1);
    return (rp_alignment){partners, partners + a};
}

rp_alignment rp_align_keys(rp_arena *arena, rp_indices a, rp_indices b)
{
    rp_alignment pairs = rp_alignment_new(arena, a.count, b.count);
    for (search self = {.a = a, .b = b}; !is_end(&self, self.start);)
        self.start = advance(&self, &pairs);
    return pairs;
}
