/* The calls that begin and end the application's memory. A library of collectives has buffers of
 * its own, which only its own kernels use, and those are left out. */
#include "inject/callers.h"
#include "inject/exchanges.h"
#include "inject/window.h"

#include <string.h>

typedef struct {
    uint64_t handle, address, size; /* no address while it is not mapped */
    int device;
    bool used, open;
} physical;

static rp_arena *arena;
static RP_LIST(physical) physicals;

void rp_recorder_variable(rp_image *image, const char *name, uint64_t address, uint64_t size)
{
    if (!size) return;
    uint8_t *recorded = rp_is_selective() ? rp_allocate(size, 1) : NULL;
    if (recorded && rp_recorder_backend.download(image->device, recorded, address, size))
        rp_recorder_refuse(image->device, name, "this device variable cannot be read");
    rp_lock();
    rp_region_add((rp_region){address, size, RP_MEMORY_DEVICE, image->device, image, strdup(name),
                              .recorded = recorded,
                              .context = rp_recorder_backend.context(image->device)});
    rp_unlock();
}

static rp_region *add(rp_region wanted)
{
    if (wanted.kind == RP_MEMORY_DEVICE)
        rp_recorder_backend.zero(wanted.device, wanted.address, wanted.size);
    rp_lock();
    rp_region *region = rp_region_add(wanted);
    if (region->kind == RP_MEMORY_MANAGED) rp_region_share(region, region->device);
    if (!rp_region_is_on_host(region) && rp_is_recording(region->device))
        rp_region_place(region, region->address);
    rp_unlock();
    return region;
}

void rp_recorder_allocated(rp_memory_kind kind, int device, uint64_t address, uint64_t size)
{
    if (!address || !size || rp_called_by(RP_COLLECTIVE_LIBRARY)) return;
    add((rp_region){address, size, kind, device,
                    .context =
                        kind == RP_MEMORY_POOLED ? NULL : rp_recorder_backend.context(device)});
}

void rp_recorder_freeing(uint64_t address, uint64_t size)
{
    rp_lock();
    const rp_region *first = rp_region_at(address);
    if (!first || (first->address == address && !first->image)) {
        rp_window_freeing(address, size);
        rp_regions_remove(address, size);
    }
    RP_EACH (it, physicals)
        if (it->address - address < size) it->address = 0;
    rp_unlock();
}

void rp_recorder_settle(int device)
{
    rp_exchanges_finish();
    rp_lock();
    rp_window_close(device, "ending a context");
    rp_unlock();
}

/* Pools and virtual memory outlive a context. */
void rp_recorder_context_ended(int device, const void *context)
{
    rp_lock();
    for (size_t at = rp_all_regions().count; at-- > 0;) {
        const rp_region *region = rp_all_regions().items[at];
        if (region->context == context) rp_regions_remove(region->address, 1);
    }
    rp_track *track = rp_track_of(device);
    track->stack_size = track->heap_size = 0;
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
    if (rp_called_by(RP_COLLECTIVE_LIBRARY)) return;
    rp_lock();
    if (!arena) arena = rp_arena_new();
    physical *it = find_physical(handle);
    /* A handle that was released while mapped may be given out again. */
    if (it && it->address) it->handle = 0;
    if (!it || it->address) it = RP_PUSH(arena, physicals);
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
        rp_region *region =
            add((rp_region){it->address, it->size, kind, .device = RP_MAX(it->device, 0)});
        it->open = it->used = true;
        /* It brings along what it held at its last address. */
        if (kind == RP_MEMORY_POOLED && rp_is_recording(it->device))
            rp_expect_success(it->device, "mapping memory", rp_region_snapshot(region));
    }
    rp_unlock();
}
