/* The application's memory: where it is, and how it changes where no call shows that. */
#include "inject/state.h"

#include <stdlib.h>
#include <string.h>

/* Differences are found in whole grains, and those nearer than the gap become one. */
enum { GRAIN = 256, GAP = 64 << 10, PIECE = 16 << 20 };

typedef struct {
    uint64_t handle, address, size; /* no address while it is not mapped */
    int device;
    bool used, open;
} physical;

static rp_arena *arena;
static RP_LIST(rp_region *) regions; /* in order of address; none overlaps another */
static RP_LIST(physical) physicals;
static size_t shared_count;

static rp_arena *lifetime(void)
{
    if (!arena) arena = rp_arena_new();
    return arena;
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
    (void)RP_PUSH(lifetime(), regions);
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
    if (!region->recorded) region->recorded = rp_allocate(region->size, 1);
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

int rp_regions_mirror(int device, rp_spool_kind as, bool host_only)
{
    RP_EACH (entry, regions) {
        rp_region *region = *entry;
        bool wanted = rp_region_is_on_host(region) ? region->recorded != NULL : !host_only;
        int status =
            wanted && region->device == device && !is_gone(region) ? mirror(region, as) : 0;
        if (status) return status;
    }
    return 0;
}

void rp_recorder_variable(rp_image *image, const char *name, uint64_t address, uint64_t size)
{
    if (!size) return;
    uint8_t *recorded = rp_is_selective() ? rp_allocate(size, 1) : NULL;
    if (recorded && rp_recorder_backend.download(image->device, recorded, address, size))
        rp_recorder_refuse(image->device, name, "this device variable cannot be read");
    rp_lock();
    rp_region_add((rp_region){address, size, RP_MEMORY_DEVICE, image->device, image, strdup(name),
                              .recorded = recorded});
    rp_unlock();
}

void rp_recorder_allocated(rp_memory_kind kind, int device, uint64_t address, uint64_t size)
{
    if (!address || !size) return;
    if (kind == RP_MEMORY_DEVICE) rp_recorder_backend.zero(device, address, size);
    rp_lock();
    rp_region *region = rp_region_add((rp_region){address, size, kind, .device = device});
    if (kind == RP_MEMORY_MANAGED) rp_region_share(region, device);
    if (!rp_region_is_on_host(region) && !rp_is_selective()) rp_region_place(region, address);
    if (rp_is_selective() && !rp_region_is_on_host(region)) rp_track_of(device)->stale = true;
    rp_unlock();
}

void rp_recorder_freeing(uint64_t address, uint64_t size)
{
    rp_lock();
    const rp_region *first = rp_region_at(address);
    if (!first || (first->address == address && !first->image)) rp_regions_remove(address, size);
    RP_EACH (it, physicals)
        if (it->address - address < size) it->address = 0;
    rp_unlock();
}

void rp_recorder_resetting(int device)
{
    rp_lock();
    for (size_t at = regions.count; at-- > 0;)
        if (regions.items[at]->device == device) remove_at(at);
    rp_unlock();
}

static physical *find_physical(uint64_t handle)
{
    RP_EACH (it, physicals)
        if (it->handle == handle) return it;
    return NULL;
}

void rp_recorder_created(uint64_t handle, int device)
{
    rp_lock();
    physical *it = find_physical(handle);
    /* A handle that was released while mapped may be given out again. */
    if (it && it->address) it->handle = 0;
    if (!it || it->address) it = RP_PUSH(lifetime(), physicals);
    *it = (physical){.handle = handle, .device = device};
    rp_unlock();
}

void rp_recorder_mapped(const char *call, uint64_t handle, uint64_t address, uint64_t size)
{
    rp_lock();
    physical *it = find_physical(handle);
    if (!it)
        rp_recorder_refuse(0, call, RP_NO_SHARING);
    else if (it->address)
        rp_recorder_refuse(it->device, call, "memory at two addresses at once is not captured");
    else
        *it = (physical){handle, address, size, it->device, it->used, false};
    rp_unlock();
}

void rp_recorder_opened(uint64_t address, uint64_t size)
{
    rp_lock();
    RP_EACH (it, physicals) {
        if (!it->address || it->open || it->address - address >= size) continue;
        rp_memory_kind kind = it->device < 0 ? RP_MEMORY_PINNED
                              : it->used     ? RP_MEMORY_POOLED
                                             : RP_MEMORY_DEVICE;
        rp_recorder_allocated(kind, RP_MAX(it->device, 0), it->address, it->size);
        it->open = it->used = true;
        if (kind != RP_MEMORY_POOLED || rp_is_selective()) continue;
        /* It brings along what it held at its last address. */
        rp_region *region = rp_region_at(it->address);
        mirror(region, RP_SPOOL_UPLOAD);
        free(region->recorded);
        region->recorded = NULL;
    }
    rp_unlock();
}
