#include "bisect/step/error_pattern.h"

#include "exec/poison.h"
#include "tensor/bits.h"
#include "tensor/element.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

rp_error *rp_visit_differences(rp_store *store, const rp_expectation *expected,
                               const rp_blob *actual, rp_difference_visitor *visit, void *context)
{
    RP_SCRATCH(scratch);
    const rp_blob *good = &expected->truth.values->blob;
    /* Element by element, the default rule stands in for a bound. */
    rp_criterion criterion;
    RP_TRY(rp_output_criterion(store, &expected->output, expected->truth.values, NULL, &criterion));
    size_t width = rp_type_size(criterion.type), longest = rp_chunk_size(good->size, 0);
    uint8_t *left = RP_NEW(scratch, uint8_t, longest), *right = RP_NEW(scratch, uint8_t, longest);
    for (size_t chunk = 0; chunk < good->chunks.count; chunk++) {
        if (rp_digest_equal(&good->chunks.items[chunk], &actual->chunks.items[chunk])) continue;
        RP_TRY(rp_blob_read_chunk(store, good, chunk, left));
        RP_TRY(rp_blob_read_chunk(store, actual, chunk, right));
        for (size_t at = 0; at < rp_chunk_size(good->size, chunk); at += width) {
            if (memcmp(left + at, right + at, width) == 0) continue;
            rp_difference difference = {.index = (chunk * RP_CHUNK_SIZE + at) / width};
            memcpy(difference.expected, left + at, width);
            memcpy(difference.actual, right + at, width);
            visit(context, &difference,
                  rp_compare(&criterion, left + at, right + at, 1, difference.index).bad);
        }
    }
    return NULL;
}

enum { ZERO = 1, NOT_A_NUMBER = 2, POISON = 4, NEGATED = 8, EVERY_TRAIT = 15 };

typedef struct {
    uint64_t count, first, last;
    uint64_t stride;                    /* divides every gap */
    uint64_t first_column, last_column; /* along the last dimension */
    uint64_t farthest;                  /* between bit patterns */
    uint64_t bits_set;                  /* in any actual value */
    unsigned traits;                    /* that all actual values have */
} pattern;

typedef struct {
    rp_type type;
    uint64_t columns;
    rp_bytes poison;
    pattern all, bad;
} patterns;

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

static bool is_real_float(rp_type type)
{
    return rp_type_is_float(type) && rp_type_component(type) == type;
}

static unsigned traits_of(const patterns *self, const rp_difference *difference)
{
    static const uint8_t zeros[RP_MAX_ELEMENT_SIZE];
    size_t width = rp_type_size(self->type);
    unsigned traits = memcmp(difference->actual, zeros, width) == 0 ? ZERO : 0;
    if (memcmp(difference->actual, self->poison.data, width) == 0) traits |= POISON;
    if (!is_real_float(self->type)) return traits;
    double actual = rp_element_to_double(self->type, difference->actual);
    if (actual == 0) traits |= ZERO;
    if (isnan(actual)) traits |= NOT_A_NUMBER;
    if (actual == -rp_element_to_double(self->type, difference->expected)) traits |= NEGATED;
    return traits;
}

static void add_to_pattern(const patterns *self, pattern *it, const rp_difference *difference)
{
    uint64_t index = difference->index, column = index % self->columns, good, actual;
    if (!it->count++) *it = (pattern){1, index, .first_column = column, .traits = EVERY_TRAIT};
    it->stride = common_divisor(index - it->first, it->stride);
    it->last = index;
    it->first_column = RP_MIN(it->first_column, column);
    it->last_column = RP_MAX(it->last_column, column);
    it->traits &= traits_of(self, difference);
    memcpy(&good, difference->expected, sizeof good);
    memcpy(&actual, difference->actual, sizeof actual);
    it->farthest = RP_MAX(it->farthest, RP_MAX(good, actual) - RP_MIN(good, actual));
    it->bits_set |= actual;
}

static void add_difference(void *context, const rp_difference *difference, bool breaks_rule)
{
    patterns *self = context;
    add_to_pattern(self, &self->all, difference);
    if (breaks_rule) add_to_pattern(self, &self->bad, difference);
}

static const char *place_text(rp_arena *arena, const pattern *it, uint64_t total, uint64_t columns)
{
    bool regular = it->count > 1 && it->last - it->first == (it->count - 1) * it->stride;
    if (it->count == total) return "everywhere";
    if (it->count == 1) return rp_format(arena, "only at %" PRIu64, it->first);
    if (regular && it->stride == 1)
        return rp_format(arena, "only %s, from %" PRIu64 " to %" PRIu64,
                         it->last + 1 == total ? "the tail"
                         : it->first == 0      ? "the head"
                                               : "one stretch",
                         it->first, it->last);
    if (regular && it->count > 2)
        return rp_format(arena, "%s, from %" PRIu64 " to %" PRIu64,
                         it->stride == 2 ? "every second element"
                                         : rp_format(arena, "one in every %" PRIu64, it->stride),
                         it->first, it->last);
    if (columns < total && it->count > 2 && 2 * (it->last_column - it->first_column) < columns)
        return rp_format(arena, "only in columns %" PRIu64 " to %" PRIu64, it->first_column,
                         it->last_column);
    return rp_format(arena, "scattered from %" PRIu64 " to %" PRIu64, it->first, it->last);
}

/* How many low bits the errors fit in, if that leaves some of the mantissa right; else 0. */
static int low_bits(const pattern *it, rp_type type)
{
    if (!is_real_float(type) || rp_type_size(type) == 1) return 0;
    int bits = it->farthest ? 64 - __builtin_clzll(it->farthest) : 0;
    return bits <= (int)rp_float_format_of(type).fraction_bits * 3 / 4 ? bits : 0;
}

static const char *value_text(rp_arena *arena, const pattern *it, rp_type type)
{
    if (it->traits & POISON && type != RP_BYTES) return "; never written";
    if (it->traits & NOT_A_NUMBER) return "; all NaN";
    if (it->traits & ZERO) return "; all zero";
    if (it->traits & NEGATED) return "; the sign is flipped";
    int bits = low_bits(it, type);
    if (!bits) return "";
    if (bits == 1) return "; only the last mantissa bit";
    bool cleared = it->count > 8 && __builtin_ctzll(it->bits_set) >= bits;
    return rp_format(arena, "; only the low %d mantissa bits%s", bits,
                     cleared ? ", which are zero" : "");
}

rp_error *rp_describe_error_pattern(rp_arena *arena, rp_store *store,
                                    const rp_expectation *expected, const rp_blob *actual,
                                    const char **out_text)
{
    const rp_output *output = &expected->output;
    uint64_t total = output->view.range.size / rp_type_size(output->view.type);
    patterns self = {
        .type = output->view.type,
        .columns =
            output->view.shape.count ? output->view.shape.items[output->view.shape.count - 1] : 1,
        .poison = rp_poison(arena, output->view.type, false),
    };
    *out_text = NULL;
    RP_TRY(rp_visit_differences(store, expected, actual, add_difference, &self));
    if (!self.all.count) return NULL;
    /* Gross errors are described without the rounding around them; lost precision as a whole. */
    const pattern *it = self.bad.count && !low_bits(&self.all, self.type) ? &self.bad : &self.all;
    *out_text =
        rp_format(arena, "%s: %" PRIu64 " of %" PRIu64 " %s, %s%s", expected->buffer, it->count,
                  total, self.type == RP_BYTES ? "bytes" : "elements",
                  place_text(arena, it, total, self.columns), value_text(arena, it, self.type));
    return NULL;
}
