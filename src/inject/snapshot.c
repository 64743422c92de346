#include "inject/snapshot.h"

#include "base/parallel.h"
#include "base/rounding.h"
#include "kernels/fingerprint.h"

#include <stdlib.h>
#include <string.h>

enum {
    GRAIN = 512,
    GAP = 64 << 10, /* differences nearer than this become one */
    READ_AT_ONCE = 64 << 20,
    HASHED_AT_ONCE = 4 << 20,
};
static const uint64_t UNKNOWN = 1; /* in place of a grain's hash */

/* A part of a region, as it was just read. */
typedef struct {
    rp_region *region;
    uint64_t start, end;
    const uint8_t *bytes;
    bool *changed; /* of each grain */
    uint64_t kept; /* bytes after each pointer */
} part;

static rp_arena *arena_of(rp_region *region)
{
    if (!region->arena) region->arena = rp_arena_new();
    return region->arena;
}

static uint64_t *hashes_of(rp_region *region)
{
    if (!region->hashes)
        region->hashes = RP_NEW(arena_of(region), uint64_t, rp_divide_up(region->size, GRAIN));
    return region->hashes;
}

static uint64_t hash_grain(const uint8_t *bytes, size_t size)
{
    uint64_t words[GRAIN / sizeof(uint64_t)] = {0}, sum = 0;
    memcpy(words, bytes, size);
    for (size_t i = 0; i < RP_COUNT(words); i++)
        if (words[i]) sum += rp_fingerprint_term(words[i], i);
    return sum;
}

static rp_error *hash_some(void *context, size_t index)
{
    const part *self = context;
    uint64_t size = self->end - self->start, end = RP_MIN(size, (index + 1) * HASHED_AT_ONCE);
    uint64_t *known = self->region->hashes + self->start / GRAIN;
    for (uint64_t at = index * HASHED_AT_ONCE; at < end; at += GRAIN) {
        uint64_t hash = hash_grain(self->bytes + at, RP_MIN(end - at, GRAIN));
        if (self->changed) self->changed[at / GRAIN] = hash != known[at / GRAIN];
        known[at / GRAIN] = hash;
    }
    return NULL;
}

static void hash_part(const part *it)
{
    hashes_of(it->region);
    rp_error_free(
        rp_parallel_for(rp_divide_up(it->end - it->start, HASHED_AT_ONCE), hash_some, (void *)it));
}

static void add_bytes(const part *it, rp_spool_kind as, uint64_t start, uint64_t end)
{
    if (start == end) return;
    rp_spool_place place = rp_region_place(it->region, it->region->address + start);
    rp_track_add(it->region->device, (rp_spool_record){as, 0, end - start, place, place},
                 it->bytes + (start - it->start), end - start);
}

/* What changed within [from, to), and all before `kept`. */
static void add_changes(const part *it, rp_spool_kind as, uint64_t from, uint64_t kept, uint64_t to)
{
    uint64_t start = from, end = kept;
    for (uint64_t at = kept, next; at < to; at = next) {
        next = RP_MIN(at / GRAIN * GRAIN + GRAIN, to);
        if (!it->changed[(at - it->start) / GRAIN]) continue;
        if (start == end || at > end + GAP) {
            add_bytes(it, as, start, end);
            start = at;
        }
        end = next;
    }
    add_bytes(it, as, start, end);
}

static void add_uploads(const part *it)
{
    add_changes(it, RP_SPOOL_UPLOAD, it->start, it->start, it->end);
}

static void add_outputs(const part *it)
{
    uint64_t from = it->start, kept = from;
    RP_EACH (pointer, it->region->pointed_at) {
        if (*pointer >= it->end) break;
        if (*pointer > from) {
            add_changes(it, RP_SPOOL_STATE, from, RP_MIN(kept, *pointer), *pointer);
            from = *pointer;
        }
        kept = RP_MAX(from, *pointer + it->kept);
    }
    add_changes(it, RP_SPOOL_STATE, from, RP_MIN(kept, it->end), it->end);
}

static int scan(rp_region *region, void (*add)(const part *it), uint64_t kept)
{
    /* Kept, since fresh pages would cost more than the copy. */
    static uint8_t *bytes;
    static bool changed[READ_AT_ONCE / GRAIN];
    if (!bytes) bytes = rp_allocate(READ_AT_ONCE, 1);
    rp_region_place(region, region->address);
    for (uint64_t at = 0; at < region->size; at += READ_AT_ONCE) {
        part it = {region, at, RP_MIN(region->size, at + READ_AT_ONCE), bytes, changed, kept};
        int status =
            rp_recorder_backend.download(region->device, bytes, region->address + at, it.end - at);
        if (status) return status;
        hash_part(&it);
        add(&it);
    }
    return 0;
}

int rp_region_snapshot(rp_region *region)
{
    return scan(region, add_uploads, 0);
}

static int compare_offsets(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return RP_COMPARE(left, right);
}

size_t rp_region_pointer_count(rp_region *region)
{
    uint64_t *offsets = region->pointed_at.items;
    size_t kept = 0;
    if (region->pointed_at.count)
        qsort(offsets, region->pointed_at.count, sizeof *offsets, compare_offsets);
    for (size_t i = 0; i < region->pointed_at.count; i++)
        if (!kept || offsets[kept - 1] != offsets[i]) offsets[kept++] = offsets[i];
    return region->pointed_at.count = kept;
}

int rp_region_results(rp_region *region, uint64_t kept)
{
    int status = scan(region, add_outputs, kept);
    region->pointed_at.count = 0;
    return status;
}

static bool is_hashed(const rp_region *region)
{
    return rp_is_selective() && !region->image && !rp_region_is_on_host(region);
}

void rp_region_note_pointer(rp_region *region, uint64_t address)
{
    /* A pointer that is not aligned is into a tensor, and a cut there would split its elements. */
    enum { ALIGNMENT = 16 };
    if (is_hashed(region))
        *RP_PUSH(arena_of(region), region->pointed_at) =
            (address - region->address) / ALIGNMENT * ALIGNMENT;
}

void rp_region_note_write(rp_region *region, uint64_t address, const uint8_t *data, uint64_t size)
{
    if (!is_hashed(region) || !size) return;
    uint64_t start = address - region->address, end = start + size, *hashes = hashes_of(region);
    hashes[start / GRAIN] = hashes[(end - 1) / GRAIN] = UNKNOWN;
    part whole = {region, rp_round_up(start, GRAIN),
                  .end = end == region->size ? end : end / GRAIN * GRAIN};
    if (!data) {
        for (uint64_t at = whole.start; at < whole.end; at += GRAIN)
            hashes[at / GRAIN] = UNKNOWN;
    } else if (whole.start < whole.end) {
        whole.bytes = data + (whole.start - start);
        hash_part(&whole);
    }
}
