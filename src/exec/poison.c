#include "exec/poison.h"

#include "tensor/bits.h"

rp_bytes rp_poison(rp_arena *arena, rp_type type, bool second)
{
    size_t size = rp_type_size(type), part = rp_type_size(rp_type_component(type));
    uint64_t bits = second ? 0x5a5a5a5a5a5a5a5a : 0xa5a5a5a5a5a5a5a5;
    if (!second && rp_type_is_float(type)) bits |= rp_float_format_of(type).quiet_nan;
    uint8_t *element = RP_NEW(arena, uint8_t, size);
    for (size_t i = 0; i < size / part; i++)
        rp_store_bits(element, part, i, bits);
    return (rp_bytes){element, size};
}

bool rp_poison_is_ordinary(rp_type type)
{
    return rp_type_is_float(type) ? rp_type_size(type) == 1 : type != RP_BOOL;
}

typedef struct {
    rp_bytes poison;
    bool second;
    uint8_t *bits;
    rp_poisoned_elements *of_chunk;
} search;

RP_INLINE void search_elements(const search *self, size_t chunk, const uint8_t *data, size_t size,
                               size_t width)
{
    rp_poisoned_elements *found = &self->of_chunk[chunk];
    uint64_t index = chunk * (RP_CHUNK_SIZE / width);
    for (size_t at = 0; at < size; at += width, index++) {
        if (memcmp(data + at, self->poison.data, width) != 0) continue;
        uint8_t *byte = &self->bits[index / 8], bit = (uint8_t)(1U << index % 8);
        if (self->second && !(*byte & bit)) continue;
        *byte |= bit;
        if (found->count++ == 0) found->first = index;
    }
}

static rp_error *search_chunk(void *context, size_t chunk, const void *data, size_t size)
{
    const search *self = context;
    switch (self->poison.size) {
    case 1: search_elements(self, chunk, data, size, 1); break;
    case 2: search_elements(self, chunk, data, size, 2); break;
    case 4: search_elements(self, chunk, data, size, 4); break;
    case 8: search_elements(self, chunk, data, size, 8); break;
    default: search_elements(self, chunk, data, size, 16); break;
    }
    return NULL;
}

rp_error *rp_poison_search(rp_arena *arena, const rp_contents *contents, bool second,
                           rp_poisoned_elements *maybe_unwritten)
{
    RP_SCRATCH(scratch);
    size_t chunks = rp_chunk_count(contents->size);
    if (!maybe_unwritten->bits)
        maybe_unwritten->bits =
            RP_NEW(arena, uint8_t, contents->size / rp_type_size(contents->type) / 8 + 1);
    search self = {rp_poison(scratch, contents->type, second), second, maybe_unwritten->bits,
                   RP_NEW(scratch, rp_poisoned_elements, chunks)};
    RP_TRY(rp_contents_visit(contents, search_chunk, &self));
    maybe_unwritten->count = 0;
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        if (!maybe_unwritten->count) maybe_unwritten->first = self.of_chunk[chunk].first;
        maybe_unwritten->count += self.of_chunk[chunk].count;
    }
    return NULL;
}
