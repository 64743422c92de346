#include "exec/guard.h"

#include "kernels/fingerprint.h"
#include "tensor/bits.h"

#include <inttypes.h>

typedef struct {
    uint64_t address;
    size_t size;
    bool before;
    uint8_t pattern[RP_GUARD_SIZE];
} zone;

/* Floats lie between 1 and 2, and differ from buffer to buffer and from their neighbours, so that
 * `y[n] += x[n]` and `y[n] = x[n]` change them; a NaN would absorb both. */
static void make_zone(const rp_allocation *allocation, rp_type type, uint64_t number, bool before,
                      zone *out_zone)
{
    out_zone->before = before;
    out_zone->size = before ? allocation->guard_before : allocation->guard_after;
    out_zone->address =
        before ? allocation->address - out_zone->size : allocation->address + allocation->size;

    size_t part = rp_type_size(rp_type_component(type));
    uint64_t keep = UINT64_MAX, set = 1;
    if (rp_type_is_float(type)) {
        rp_float_format format = rp_float_format_of(type);
        keep = (1ULL << format.fraction_bits) - 1;
        set |= (uint64_t)format.bias << format.fraction_bits;
    }
    for (size_t i = 0; i * part < out_zone->size; i++)
        rp_store_bits(out_zone->pattern, part, i, (rp_fingerprint_term(number, i) & keep) | set);
}

rp_error *rp_guard_write(rp_target *target, const rp_allocation *allocation,
                         const rp_buffer *buffer, uint64_t number)
{
    for (int before = 0; before < 2; before++) {
        zone it;
        make_zone(allocation, buffer->type, number, before, &it);
        if (it.size) RP_TRY(rp_target_transfer(target, RP_WRITE, it.address, it.pattern, it.size));
    }
    return NULL;
}

static rp_error *find_write(const zone *it, const uint8_t *now, const rp_buffer *buffer)
{
    if (memcmp(now, it->pattern, it->size) == 0) return NULL;
    size_t distance = 0;
    for (;; distance++) {
        size_t at = it->before ? it->size - 1 - distance : distance;
        if (now[at] != it->pattern[at]) break;
    }
    size_t width = rp_type_size(buffer->type);
    int64_t count = (int64_t)(rp_buffer_size(buffer) / width), beyond = (int64_t)(distance / width);
    return rp_fail(RP_VIOLATION, "a write outside buffer %s, %s: element %" PRId64 " of %" PRId64,
                   buffer->name, it->before ? "before its start" : "past its end",
                   it->before ? -1 - beyond : count + beyond, count);
}

rp_error *rp_guard_check(rp_target *target, const rp_allocation *allocation,
                         const rp_buffer *buffer, uint64_t number)
{
    for (int before = 0; before < 2; before++) {
        zone it;
        uint8_t now[RP_GUARD_SIZE];
        make_zone(allocation, buffer->type, number, before, &it);
        if (!it.size) continue;
        RP_TRY(rp_target_transfer(target, RP_READ, it.address, now, it.size));
        RP_TRY(find_write(&it, now, buffer));
    }
    return NULL;
}
