#include "judge/noise_bound.h"

#include "ops/oracle.h"
#include "tensor/environment.h"

#include <math.h>
#include <string.h>

/* As powers of two: RP_NOISE_MULTIPLE, and the multiple of a real move that widens a bound. */
enum { NOISE_DOUBLINGS = 4, WIDENING_DOUBLINGS = 2 };
_Static_assert(1 << NOISE_DOUBLINGS == RP_NOISE_MULTIPLE, "one factor, written two ways");
enum { NOISE_CLASSES = RP_INFINITE_ALLOWANCE / RP_ALLOWANCE_DOUBLING + 1, MOVE_BINADES = 64 };
/* Fewer than one in so many is rare. A chaotic kernel moves by its whole size, so widening stops at
 * one part in so many of that. */
enum { RARE_SHARE = 100, WIDEST_SHARE = 8 };

struct rp_noise {
    rp_type type;
    size_t width, count;
    uint8_t *plain[2]; /* of the output, and of the buffer that it expects */
    rp_arena *arena;
    /* For each element. */
    rp_allowance *formula; /* k (|r| + rms), rounded down */
    rp_allowance *widest;  /* that widening may reach */
    rp_allowance *needed;  /* the furthest that a device's run is from what is expected */
    rp_allowance *noise, *real_move, *allowances;
};

static size_t first_of(const rp_noise *self, size_t chunk)
{
    return chunk * (RP_CHUNK_SIZE / self->width);
}

/* A move to or from a NaN or an infinity has no size, and is left out. */
static void keep_furthest(const rp_noise *self, const uint8_t *values, const uint8_t *from,
                          size_t size, rp_allowance *furthest)
{
    RP_STANDARD_ARITHMETIC();
    for (size_t done = 0; done < size / self->width; done += RP_BLOCK) {
        double moves[RP_BLOCK];
        size_t length = RP_MIN(size / self->width - done, RP_BLOCK), at = done * self->width;
        if (memcmp(values + at, from + at, length * self->width) == 0) continue;
        rp_block_distances(self->type, values + at, from + at, length, moves);
        for (size_t i = 0; i < length; i++) {
            rp_allowance move = isfinite(moves[i]) ? rp_allowance_of(moves[i]) : 0;
            furthest[done + i] = RP_MAX(furthest[done + i], move);
        }
    }
}

static rp_error *note_needed(void *noise, size_t chunk, const void *expected, const void *actual,
                             size_t size)
{
    const rp_noise *self = noise;
    keep_furthest(self, actual, expected, size, self->needed + first_of(self, chunk));
    return NULL;
}

typedef struct {
    rp_noise *noise;
    double rms, typical;
} expectation;

static rp_error *note_expected(void *context, size_t chunk, const void *data, size_t size)
{
    RP_STANDARD_ARITHMETIC();
    const expectation *it = context;
    const rp_noise *self = it->noise;
    double factor = rp_default_tolerance(self->type);
    for (size_t done = 0; done < size / self->width; done += RP_BLOCK) {
        double magnitudes[RP_BLOCK];
        size_t length = RP_MIN(size / self->width - done, RP_BLOCK);
        rp_block_distances(self->type, (const char *)data + done * self->width, NULL, length,
                           magnitudes);
        for (size_t i = 0, at = first_of(self, chunk) + done; i < length; i++, at++) {
            rp_allowance above = rp_allowance_of(factor * magnitudes[i] + factor * it->rms);
            self->formula[at] = above ? above - 1 : 0;
            self->widest[at] =
                rp_allowance_of(magnitudes[i] / WIDEST_SHARE + it->typical / WIDEST_SHARE);
            self->noise[at] = rp_allowance_of(rp_type_spacing(self->type, magnitudes[i]));
        }
    }
    return NULL;
}

rp_error *rp_noise_new(rp_arena *arena, rp_store *store, rp_type type, const rp_values *expected,
                       rp_runs runs, rp_noise **out_noise)
{
    size_t width = rp_type_size(type), count = expected->blob.size / width;
    rp_noise *self = RP_NEW(arena, rp_noise, 1);
    *self = (rp_noise){.type = type,
                       .width = width,
                       .count = count,
                       .arena = arena,
                       .widest = RP_NEW(arena, rp_allowance, count),
                       .formula = RP_NEW(arena, rp_allowance, count),
                       .needed = RP_NEW(arena, rp_allowance, count),
                       .noise = RP_NEW(arena, rp_allowance, count),
                       .real_move = RP_NEW(arena, rp_allowance, count),
                       .allowances = RP_NEW(arena, rp_allowance, count)};
    rp_contents contents = rp_stored_contents(store, &expected->blob, type);
    rp_magnitudes magnitudes;
    RP_TRY(rp_contents_magnitudes(&contents, &magnitudes));
    double rms = expected->scale.rms;
    RP_TRY(rp_contents_visit(&contents, note_expected,
                             &(expectation){self, rms, rp_typical_scale(&magnitudes, rms)}));
    RP_TRY(rp_runs_visit_differing(store, expected, runs, note_needed, self));
    *out_noise = self;
    return NULL;
}

typedef struct {
    const rp_noise *noise;
    rp_rerun_kind kind;
    const uint8_t *plain;
} rerun;

static rp_error *note_moves(void *context, size_t chunk, const void *data, size_t size)
{
    const rerun *it = context;
    const rp_noise *self = it->noise;
    const uint8_t *plain = it->plain + chunk * RP_CHUNK_SIZE;
    size_t first = first_of(self, chunk);
    if (it->kind != RP_RERUN_REORDERED) keep_furthest(self, data, plain, size, self->noise + first);
    if (it->kind != RP_RERUN_PERTURBED)
        keep_furthest(self, data, plain, size, self->real_move + first);
    return NULL;
}

rp_error *rp_noise_add(rp_noise *noise, rp_rerun_kind kind, const rp_contents *values,
                       bool of_expected_buffer)
{
    uint8_t **plain = &noise->plain[of_expected_buffer];
    if (kind != RP_RERUN_PLAIN)
        return rp_contents_visit(values, note_moves, &(rerun){noise, kind, *plain});
    *plain = RP_NEW(noise->arena, uint8_t, values->size);
    return rp_contents_read(values, *plain);
}

static rp_allowance doubled(rp_allowance allowance, unsigned times)
{
    unsigned larger = allowance + times * RP_ALLOWANCE_DOUBLING;
    return allowance ? (rp_allowance)RP_MIN(larger, RP_INFINITE_ALLOWANCE - 1) : 0;
}

/* Elements whose noise is within a factor of two or so, by the binade of their real moves. */
typedef struct {
    uint64_t count, by_move[MOVE_BINADES];
    rp_allowance furthest;
} noise_class;

/* A GPU fuses and orders otherwise than the host, so an element that chanced not to move takes the
 * moves of its class. A rare jump, as across a threshold, is lent to none. */
static rp_allowance usual_move(const noise_class *it, size_t index)
{
    uint64_t larger = 0;
    for (size_t bin = MOVE_BINADES; bin-- > 1;) {
        larger += it->by_move[bin];
        if (!larger || larger * RARE_SHARE < it->count) continue;
        size_t binade_after = RP_MAX(index + bin + 1, MOVE_BINADES / 2) - MOVE_BINADES / 2;
        return (rp_allowance)RP_MIN(it->furthest, (binade_after + 1) * RP_ALLOWANCE_DOUBLING);
    }
    return 0;
}

static void find_usual_moves(const rp_noise *noise, rp_allowance *of_class)
{
    RP_SCRATCH(scratch);
    noise_class *classes[NOISE_CLASSES] = {0};
    for (size_t i = 0; i < noise->count; i++) {
        size_t index = noise->noise[i] / RP_ALLOWANCE_DOUBLING;
        if (!classes[index]) classes[index] = RP_NEW(scratch, noise_class, 1);
        noise_class *it = classes[index];
        rp_allowance move = noise->real_move[i];
        size_t bin = RP_MAX((size_t)move / RP_ALLOWANCE_DOUBLING + MOVE_BINADES / 2, index) - index;
        it->count++;
        it->by_move[move ? RP_MIN(bin, MOVE_BINADES - 1) : 0]++;
        it->furthest = RP_MAX(it->furthest, move);
    }
    for (size_t index = 0; index < NOISE_CLASSES; index++) {
        rp_allowance move = classes[index] ? usual_move(classes[index], index) : 0;
        for (size_t near = index ? index - 1 : 0; near <= index + 1; near++)
            of_class[near] = RP_MAX(of_class[near], move);
    }
}

bool rp_noise_settle(rp_noise *noise)
{
    rp_allowance of_class[NOISE_CLASSES + 1] = {0};
    find_usual_moves(noise, of_class);
    bool covered = true;
    for (size_t i = 0; i < noise->count; i++) {
        rp_allowance formula = noise->formula[i], limit = doubled(noise->noise[i], NOISE_DOUBLINGS);
        rp_allowance move =
            RP_MAX(noise->real_move[i], of_class[noise->noise[i] / RP_ALLOWANCE_DOUBLING]);
        rp_allowance widened = RP_MIN(doubled(move, WIDENING_DOUBLINGS), noise->widest[i]);
        rp_allowance bound = RP_MIN(limit, RP_MAX(formula, widened));
        noise->allowances[i] = bound == formula ? RP_INFINITE_ALLOWANCE : bound;
        covered &= noise->needed[i] <= bound;
    }
    return covered;
}

rp_bytes rp_noise_allowances(const rp_noise *noise)
{
    return (rp_bytes){(const uint8_t *)noise->allowances, noise->count * sizeof(rp_allowance)};
}
