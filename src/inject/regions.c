/* The application's memory: where it is, and copies of what changes with no call to show it. */
#include "inject/state.h"

#include <stdlib.h>
#include <string.h>

/* Differences are found in whole grains, and those nearer than the gap become one. */
enum { GRAIN = 256, GAP = 64 << 10, PIECE = 16 << 20 };

static rp_arena *arena;
static rp_regions regions;
static size_t shared_count;

rp_regions rp_all_regions(void)
{
    return regions;
}

bool rp_region_is_on_host(const rp_region *region)
{
    return region->kind >= RP_MEMORY_PINNED;
}

static size_t first_ending_after(uint64_t address)
{
    size_t low = 0, high = regions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (regions.items[middle]->address + regions.items[middle]->size > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool is_gone(const rp_region *region)
{
    return region->image && region->image->unloaded;
}

rp_region *rp_region_at(uint64_t address)
{
    size_t at = first_ending_after(address);
    rp_region *region = at < regions.count ? regions.items[at] : NULL;
    return region && region->address <= address && !is_gone(region) ? region : NULL;
}

rp_region *rp_device_region_at(uint64_t address)
{
    rp_region *region = rp_region_at(address);
    return region && !rp_region_is_on_host(region) ? region : NULL;
}

rp_region *rp_region_pointed_at(uint64_t address)
{
    rp_region *region = rp_region_at(address);
    return region ? region : rp_region_at(address - 1);
}

static void remove_at(size_t at)
{
    rp_region *region = regions.items[at];
    if (region->number && !region->image)
        rp_track_add(region->device,
                     (rp_spool_record){RP_SPOOL_FREE, .to = {.index = region->number - 1}}, NULL,
                     0);
    shared_count -= rp_region_is_on_host(region) && region->recorded;
    free(region->recorded);
    free(region->name);
    rp_arena_free(region->arena);
    free(region);
    memmove(&regions.items[at], &regions.items[at + 1], (--regions.count - at) * sizeof(void *));
}

void rp_regions_remove(uint64_t address, uint64_t size)
{
    size_t at = first_ending_after(address);
    while (at < regions.count && regions.items[at]->address < address + size)
        remove_at(at);
}

/* Whatever was there went with its context or its module. */
rp_region *rp_region_add(rp_region region)
{
    rp_regions_remove(region.address, region.size);
    size_t at = first_ending_after(region.address), after = regions.count - at;
    if (!arena) arena = rp_arena_new();
    (void)RP_PUSH(arena, regions);
    memmove(&regions.items[at + 1], &regions.items[at], after * sizeof(void *));
    regions.items[at] = rp_allocate(1, sizeof region);
    *regions.items[at] = region;
    return regions.items[at];
}

rp_spool_place rp_region_place(rp_region *region, uint64_t address)
{
    if (!region->number) {
        rp_spool_record record = {RP_SPOOL_ALLOCATE, .size = region->size,
                                  .to = {.offset = region->address}};
        if (region->image) {
            record.kind = RP_SPOOL_VARIABLE;
            record.from.index = rp_image_index(region->image);
        }
        region->number = ++rp_track_of(region->device)->buffers;
        rp_track_add(region->device, record, region->name, region->name ? strlen(region->name) : 0);
    }
    return (rp_spool_place){region->number - 1, address - region->address};
}

void rp_region_share(rp_region *region, int device)
{
    if (!region->number) region->device = device;
    if (region->recorded) return;
    region->recorded = rp_allocate(region->size, 1);
    shared_count++;
}

bool rp_regions_any_shared(void)
{
    return shared_count;
}

static void add_difference(rp_region *region, rp_spool_kind as, uint64_t start, uint64_t end)
{
    if (start == end) return;
    rp_spool_place place = rp_region_place(region, region->address + start);
    rp_track_add(region->device, (rp_spool_record){as, 0, end - start, place, place},
                 region->recorded + start, end - start);
}

static int mirror(rp_region *region, rp_spool_kind as)
{
    RP_SCRATCH(scratch);
    bool on_host = rp_region_is_on_host(region);
    /* A variable may hold addresses that its loader put there, and those must stay out. */
    uint64_t grain = region->image ? sizeof(uint64_t) : GRAIN, gap = region->image ? 0 : GAP;
    uint8_t *copy = on_host ? NULL : RP_NEW(scratch, uint8_t, RP_MIN(region->size, PIECE));
    if (!region->image) rp_region_place(region, region->address);

    uint64_t start = 0, end = 0;
    for (uint64_t at = 0; at < region->size; at += grain) {
        if (copy && at % PIECE == 0) {
            int status = rp_recorder_backend.download(region->device, copy, region->address + at,
                                                      RP_MIN(region->size - at, PIECE));
            if (status) return status;
        }
        const uint8_t *now = copy ? copy + at % PIECE : (uint8_t *)(uintptr_t)region->address + at;
        uint64_t size = RP_MIN(grain, region->size - at);
        if (memcmp(now, region->recorded + at, size) == 0) continue;
        memcpy(region->recorded + at, now, size);
        if (start == end || at > end + gap) {
            add_difference(region, as, start, end);
            start = at;
        }
        end = at + size;
    }
    add_difference(region, as, start, end);
    return 0;
}

int rp_regions_mirror(int device, rp_spool_kind as, bool variables)
{
    RP_EACH (entry, regions) {
        rp_region *region = *entry;
        bool wanted = region->recorded && rp_region_is_on_host(region) != variables;
        int status =
            wanted && region->device == device && !is_gone(region) ? mirror(region, as) : 0;
        if (status) return status;
    }
    return 0;
}
