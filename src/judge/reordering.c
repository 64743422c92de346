#include "judge/reordering.h"

#include "kernels/fingerprint.h"

#include <stdlib.h>

/* A sum of these is the same in any order. */
static uint64_t hash_of(const void *elements, size_t width, size_t index)
{
    size_t word = RP_MIN(width, sizeof(uint64_t));
    uint64_t hash = 0;
    for (size_t i = 0; i < width / word; i++)
        hash = rp_fingerprint_term(rp_load_bits(elements, word, index * (width / word) + i), hash);
    return hash;
}

typedef struct {
    size_t width;
    _Atomic uint64_t balance;
} hashing;

static rp_error *add_to_balance(void *context, size_t chunk, const void *base, const void *other,
                                size_t size)
{
    (void)chunk;
    hashing *self = context;
    uint64_t balance = 0;
    for (size_t i = 0; i < size / self->width; i++)
        balance += hash_of(base, self->width, i) - hash_of(other, self->width, i);
    self->balance += balance;
    return NULL;
}

rp_error *rp_are_reorderings(rp_store *store, rp_type type, const rp_values *base, rp_runs others,
                             bool *out_are)
{
    hashing self = {.width = rp_type_size(type)};
    bool whole = base->blob.size % self.width == 0;
    if (whole) RP_TRY(rp_runs_visit_differing(store, base, others, add_to_balance, &self));
    *out_are = whole && !self.balance;
    return NULL;
}

/* Bits that are ordered as the values are. */
static uint64_t order_key(rp_type part, const void *element, size_t index)
{
    size_t size = rp_type_size(part);
    uint64_t bits = rp_load_bits(element, size, index), sign = 1ULL << (8 * size - 1);
    if (rp_type_is_float(part) && bits & sign) return ~bits & (sign - 1);
    return rp_type_is_float(part) || rp_type_is_signed_integer(part) ? bits ^ sign : bits;
}

static int compare_elements(const void *a, const void *b, void *context)
{
    rp_type type = *(const rp_type *)context, part = rp_type_component(type);
    for (size_t i = 0; i < (part == type ? 1U : 2U); i++) {
        uint64_t left = order_key(part, a, i), right = order_key(part, b, i);
        if (left != right) return left < right ? -1 : 1;
    }
    return 0;
}

static rp_error *read_values(rp_arena *arena, rp_store *store, const rp_values *values,
                             uint8_t **out_bytes)
{
    rp_contents contents = rp_stored_contents(store, &values->blob, RP_BYTES);
    *out_bytes = RP_NEW(arena, uint8_t, contents.size);
    return rp_contents_read(&contents, *out_bytes);
}

static bool are_distinct(rp_type type, uint8_t *elements, size_t count)
{
    size_t width = rp_type_size(type);
    qsort_r(elements, count, width, compare_elements, &type);
    for (size_t i = 1; i < count; i++)
        if (memcmp(elements + (i - 1) * width, elements + i * width, width) == 0) return false;
    return true;
}

rp_error *rp_find_lists(rp_arena *arena, rp_store *store, const rp_values *base, rp_runs others,
                        rp_variation *variation)
{
    RP_SCRATCH(scratch);
    size_t width = rp_type_size(variation->type), count = base->blob.size / width, moved = 0;
    bool *crossed = RP_NEW(scratch, bool, count + 1); /* the boundary before each element */
    uint8_t *own, *other;
    RP_TRY(read_values(scratch, store, base, &own));
    RP_EACH (run, others) {
        RP_TRY(read_values(scratch, store, run, &other));
        uint64_t balance = 0;
        for (size_t i = 0; i < count; i++) {
            balance += hash_of(own, width, i) - hash_of(other, width, i);
            crossed[i + 1] |= balance != 0;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (crossed[i] || crossed[i + 1]) memmove(own + moved++ * width, own + i * width, width);
        if (crossed[i] && !crossed[i + 1]) *RP_PUSH(arena, variation->ends) = (i + 1) * width;
    }
    /* Equal elements cross a boundary unseen. */
    if (!are_distinct(variation->type, own, moved)) variation->ends.count = 0;
    return NULL;
}

rp_error *rp_sort_lists(rp_arena *arena, rp_store *memory, rp_type type,
                        const rp_variation *variation, const rp_values *values,
                        rp_values *out_sorted)
{
    size_t size = values->blob.size, width = rp_type_size(type);
    uint8_t *elements;
    RP_TRY(read_values(arena, memory, values, &elements));
    for (size_t list = 0, start = 0, end; start < size; list++, start = end) {
        end = list < variation->ends.count ? variation->ends.items[list] : size;
        qsort_r(elements + start, (end - start) / width, width, compare_elements, &type);
    }
    *out_sorted = *values;
    out_sorted->blob = rp_memory_store_add(memory, (rp_bytes){elements, size});
    return NULL;
}
