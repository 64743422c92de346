/* The memory that a kernel may touch on `ref`. The library asks only where its hints fail it. */
#include "target/host/core.h"

#include <inttypes.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

/* Further than this from a variable or a buffer, an access is not described by it. */
#define NEAR_VARIABLE ((uintptr_t)64 << 10)
#define NEAR_BUFFER ((uintptr_t)1 << 35)

static const rp_host_region *find_among(rp_named_regions regions, uintptr_t address, size_t size)
{
    RP_EACH (it, regions)
        if (rp_region_holds(&it->region, address, size)) return &it->region;
    return NULL;
}

static const rp_host_region *find_large(const rp_core *core, uintptr_t address, size_t size)
{
    const rp_host *host = core->grid->host;
    if (rp_region_holds(&core->stacks, address, size)) return &core->stacks;
    size_t after = rp_host_buffers_up_to(host, address);
    const rp_host_region *buffer = after ? &host->buffers.items[after - 1].region : NULL;
    return buffer && rp_region_holds(buffer, address, size) ? buffer : NULL;
}

static const rp_host_region *find_small(const rp_core *core, uintptr_t address, size_t size)
{
    const rp_host_image *image = &core->grid->loaded->image;
    const rp_host_region *others[] = {&core->private, &core->offered, &image->constants};
    for (size_t i = 0; i < RP_COUNT(others); i++)
        if (rp_region_holds(others[i], address, size)) return others[i];
    const rp_host_region *shared = find_among(core->shared, address, size);
    return shared ? shared : find_among(image->variables, address, size);
}

static bool is_argument(const rp_grid *grid, uintptr_t address, size_t size)
{
    for (size_t i = 0; i < grid->signature.count; i++) {
        rp_host_region argument = {(uintptr_t)grid->arguments[i],
                                   grid->signature.parameters[i].size};
        if (rp_region_holds(&argument, address, size)) return true;
    }
    return false;
}

typedef struct {
    const rp_named_region *region;
    const char *kind;
    uintptr_t distance;
} neighbour;

static void consider(neighbour *nearest, rp_named_regions regions, const char *kind,
                     uintptr_t address, uintptr_t limit)
{
    RP_EACH (it, regions) {
        uintptr_t start = it->region.start, end = start + it->region.size;
        uintptr_t distance = address < start ? start - address : address - RP_MIN(address, end);
        if (distance < limit && distance < nearest->distance)
            *nearest = (neighbour){it, kind, distance};
    }
}

static const char *variable_name(rp_arena *arena, const char *linked)
{
    char *name = cplus_demangle(linked, DMGL_PARAMS);
    if (!name) return linked;
    rp_arena_defer(arena, free, name);
    const char *scope = strrchr(name, ':');
    return scope ? scope + 1 : name;
}

static rp_error *violation(const rp_core *core, uintptr_t address, size_t size, bool writes)
{
    RP_SCRATCH(scratch);
    const rp_host *host = core->grid->host;
    const char *what = rp_format(scratch, "%s %zu byte%s", writes ? "writes" : "reads", size,
                                 size == 1 ? "" : "s");
    if (address < NEAR_VARIABLE) return rp_fail(RP_VIOLATION, "%s through a null pointer", what);

    neighbour nearest = {.distance = UINTPTR_MAX};
    consider(&nearest, core->shared, "shared variable", address, RP_HOST_MAX_SHARED);
    consider(&nearest, core->grid->loaded->image.variables, "device variable", address,
             NEAR_VARIABLE);
    const char *name = nearest.region ? nearest.region->name : NULL;
    if (name) name = variable_name(scratch, name);
    if (!nearest.region) {
        consider(&nearest, host->buffers, "buffer", address, NEAR_BUFFER);
        if (!nearest.region) return rp_fail(RP_VIOLATION, "%s outside every buffer", what);
        name = nearest.region->name;
    }
    const rp_host_region *region = &nearest.region->region;
    return rp_fail(RP_VIOLATION, "%s outside %s, at offset %" PRIdPTR " of its %" PRIuPTR " bytes",
                   what,
                   name ? rp_format(scratch, "%s %s", nearest.kind, name) : "dynamic shared memory",
                   (intptr_t)(address - region->start), region->size);
}

rp_error *rp_core_check_access(rp_core *core, uintptr_t address, size_t size, bool writes)
{
    const rp_host_region *large = find_large(core, address, size);
    const rp_host_region *region = large ? large : find_small(core, address, size);
    if (!region)
        return is_argument(core->grid, address, size) ? NULL
                                                      : violation(core, address, size, writes);

    rp_host_hints *hints = core->grid->loaded->library->hints;
    if (!hints) return NULL;
    const rp_host_region **coarse =
        &hints->coarse[(address >> RP_HOST_COARSE_SHIFT) % RP_HOST_HINTS];
    const rp_host_region **fine = &hints->fine[(address >> RP_HOST_FINE_SHIFT) % RP_HOST_HINTS];
    __atomic_store_n(coarse, large, __ATOMIC_RELEASE);
    const uintptr_t page_size = (uintptr_t)1 << RP_HOST_COARSE_SHIFT, page = address / page_size;
    if (rp_region_holds(region, page * page_size, page_size))
        __atomic_store_n(&hints->whole[page % RP_HOST_HINTS], address | (page_size - 1),
                         __ATOMIC_RELAXED);
    if (!large) __atomic_store_n(fine, region, __ATOMIC_RELEASE);
    return NULL;
}
