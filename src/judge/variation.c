#include "judge/variation.h"

#include "compare/infer.h"
#include "judge/reordering.h"
#include "tensor/environment.h"

#include <pthread.h>

/* Elements of like magnitude are pooled until there are this many. An allowance is a multiple of
 * the furthest that any of them moved: the smaller one once that many were seen to move. */
enum { POOL_SIZE = 256, MULTIPLE_OF_FEW = 16, MULTIPLE_OF_MANY = 8 };
/* A pool may span more than this, and the move of a larger element is then scaled down. */
enum { LIKE_BINADES = 8 };

typedef struct {
    pthread_mutex_t lock;
    rp_type_evidence evidence;
} inference;

static rp_error *add_evidence(void *context, size_t chunk, const void *base, const void *other,
                              size_t size)
{
    /* More would only take time. */
    enum { ENOUGH = 1 << 16 };
    (void)chunk;
    inference *self = context;
    pthread_mutex_lock(&self->lock);
    if (self->evidence.of_two.differing < ENOUGH)
        rp_type_evidence_add(&self->evidence, base, other, size);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

rp_error *rp_variation_infer_type(rp_store *store, const rp_output *output, const rp_values *base,
                                  rp_runs others, rp_type *out_type)
{
    *out_type = rp_output_typed_view(output).type;
    if (*out_type != RP_BYTES) return NULL;
    inference self = {.lock = PTHREAD_MUTEX_INITIALIZER};
    RP_TRY(rp_runs_visit_differing(store, base, others, add_evidence, &self));
    *out_type = rp_infer_type(&self.evidence, base->blob.size);
    return NULL;
}

typedef struct {
    rp_type type;
    pthread_mutex_t lock;
    double furthest[RP_BINADES]; /* by the magnitude in the base run */
    uint64_t moved;
} moves;

static rp_error *add_moves(void *context, size_t chunk, const void *base, const void *other,
                           size_t size)
{
    (void)chunk;
    RP_STANDARD_ARITHMETIC();
    moves *self = context;
    size_t width = rp_type_size(self->type);
    double furthest[RP_BINADES] = {0};
    uint64_t moved = 0;
    for (size_t at = 0; at < size; at += RP_BLOCK * width) {
        double magnitudes[RP_BLOCK], distances[RP_BLOCK];
        size_t length = RP_MIN((size - at) / width, RP_BLOCK);
        rp_block_distances(self->type, (const char *)base + at, NULL, length, magnitudes);
        rp_block_distances(self->type, (const char *)other + at, (const char *)base + at, length,
                           distances);
        for (size_t i = 0; i < length; i++) {
            if (!isfinite(distances[i]) || distances[i] == 0) continue;
            double *of_binade = &furthest[rp_binade_of(magnitudes[i])];
            *of_binade = RP_MAX(*of_binade, distances[i]);
            moved++;
        }
    }
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < RP_BINADES; i++)
        self->furthest[i] = RP_MAX(self->furthest[i], furthest[i]);
    self->moved += moved;
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* What the elements of a pool up to `end` lend to those of one binade. */
static double borrowed_move(const moves *seen, size_t binade, size_t end)
{
    double furthest = 0;
    for (size_t lender = binade; lender < end; lender++) {
        int beyond = (int)(lender - binade) - LIKE_BINADES;
        furthest = fmax(furthest, ldexp(seen->furthest[lender], -RP_MAX(beyond, 0)));
    }
    return furthest;
}

/* A larger element may move as far as any smaller one. */
static void add_levels(rp_arena *arena, const rp_magnitudes *magnitudes, const moves *seen,
                       rp_variation *variation)
{
    double multiple = seen->moved >= POOL_SIZE ? MULTIPLE_OF_MANY : MULTIPLE_OF_FEW;
    for (size_t first = 0, end = 0; first < RP_BINADES - 1; first = end) {
        for (uint64_t pooled = 0; end < RP_BINADES - 1 && pooled < POOL_SIZE; end++)
            pooled += magnitudes->in_binade[end];
        /* Empty binades, and zeros, go with the next that has elements. */
        for (size_t binade = first, start = first; binade < end; binade++) {
            if (binade + 1 < end && (!binade || !magnitudes->in_binade[binade])) continue;
            double allowance =
                multiple * fmax(seen->furthest[start], borrowed_move(seen, binade, end));
            if (allowance > rp_variation_widest(variation))
                *RP_PUSH(arena, variation->levels) =
                    (rp_level){.magnitude = rp_binade_start(start), .allowance = allowance};
            start = binade + 1;
        }
    }
}

rp_error *rp_variation_measure(rp_arena *arena, rp_store *store, const rp_output *output,
                               const rp_values *base, rp_runs others, rp_variation **out_variation)
{
    RP_SCRATCH(scratch);
    rp_variation *variation = *out_variation = RP_NEW(arena, rp_variation, 1);
    rp_type type = output->view.type;
    /* Wider elements in another order are words in another order too. */
    variation->type = type == RP_BYTES ? RP_U32 : type;
    RP_TRY(rp_are_reorderings(store, variation->type, base, others, &variation->any_order));
    if (variation->any_order) return NULL;

    if (type == RP_BYTES) RP_TRY(rp_variation_infer_type(store, output, base, others, &type));
    if (!rp_type_has_noise(type)) {
        *out_variation = NULL;
        return NULL;
    }
    rp_magnitudes *magnitudes = RP_NEW(scratch, rp_magnitudes, 1);
    rp_contents contents = rp_stored_contents(store, &base->blob, type);
    RP_TRY(rp_contents_magnitudes(&contents, magnitudes));
    moves *seen = RP_NEW(scratch, moves, 1);
    *seen = (moves){.type = type, .lock = PTHREAD_MUTEX_INITIALIZER};
    RP_TRY(rp_runs_visit_differing(store, base, others, add_moves, seen));
    variation->type = type;
    variation->peak = magnitudes->peak;
    add_levels(arena, magnitudes, seen, variation);
    return NULL;
}

double rp_variation_widest(const rp_variation *variation)
{
    size_t count = variation->levels.count;
    return count ? variation->levels.items[count - 1].allowance : 0;
}

typedef struct {
    rp_type type;
    double of_binade[RP_BINADES], rtol;
    rp_allowance *allowances;
} bounding;

static rp_error *bound_chunk(void *context, size_t chunk, const void *data, size_t size)
{
    RP_STANDARD_ARITHMETIC();
    const bounding *self = context;
    size_t width = rp_type_size(self->type);
    rp_allowance *allowance = self->allowances + chunk * (RP_CHUNK_SIZE / width);
    /* Among untyped floats, what reads as a subnormal is most likely an integer. */
    double least_normal = width < 4 ? 0 : ldexp(1, 1 - (int)rp_float_format_of(self->type).bias);
    for (size_t at = 0; at < size; at += RP_BLOCK * width) {
        double magnitudes[RP_BLOCK];
        size_t length = RP_MIN((size - at) / width, RP_BLOCK);
        rp_block_distances(self->type, (const char *)data + at, NULL, length, magnitudes);
        for (size_t i = 0; i < length; i++) {
            double it = magnitudes[i];
            bool integer = it > 0 && it < least_normal;
            *allowance++ =
                integer ? 0 : rp_allowance_of(self->of_binade[rp_binade_of(it)] + self->rtol * it);
        }
    }
    return NULL;
}

rp_error *rp_variation_bound(rp_arena *arena, rp_store *memory, const rp_variation *variation,
                             const rp_contents *expected, double atol, double rtol,
                             rp_bound **out_bound)
{
    size_t count = expected->size / rp_type_size(expected->type), level = 0;
    bounding self = {expected->type, .rtol = rtol,
                     .allowances = RP_NEW(arena, rp_allowance, count)};
    for (size_t binade = 0; binade < RP_BINADES; binade++) {
        while (level < variation->levels.count &&
               variation->levels.items[level].magnitude <= rp_binade_start(binade))
            level++;
        self.of_binade[binade] = atol + (level ? variation->levels.items[level - 1].allowance : 0);
    }
    RP_TRY(rp_contents_visit(expected, bound_chunk, &self));
    rp_bound *bound = *out_bound = RP_NEW(arena, rp_bound, 1);
    bound->rule.kind = RP_RULE_SPREAD;
    bound->allowances = RP_NEW(arena, rp_blob, 1);
    *bound->allowances = rp_memory_store_add(
        memory, (rp_bytes){(const uint8_t *)self.allowances, count * sizeof(rp_allowance)});
    return NULL;
}
