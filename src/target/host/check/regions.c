/* The memory that a kernel may touch on `ref`. And the names for messages. */
#include "target/host/core.h"

#include "target/host/check/exports.h"
#include "target/host/check/places.h"

#include <inttypes.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

/* Further than this from a variable or a buffer, an access is not described by it. */
#define NEAR_VARIABLE ((uintptr_t)64 << 10)
#define NEAR_BUFFER ((uintptr_t)1 << 35)

static rp_watched *find_among(rp_watched *all, size_t count, uintptr_t address, size_t size)
{
    for (size_t i = 0; i < count; i++)
        if (rp_region_holds(&all[i].it->region, address, size)) return &all[i];
    return NULL;
}

static bool find_own(const rp_core *core, uintptr_t address, size_t size,
                     rp_host_region *out_region)
{
    const rp_grid *grid = core->grid;
    const rp_host_region own[] = {core->stacks,
                                  core->private,
                                  core->offered,
                                  grid->loaded->image.constants,
                                  {(uintptr_t)&rp_kernel_threadIdx, sizeof(rp_host_index)},
                                  {(uintptr_t)&rp_kernel_blockIdx, sizeof(rp_host_index)},
                                  {(uintptr_t)&rp_kernel_blockDim, sizeof(rp_host_index)},
                                  {(uintptr_t)&rp_kernel_gridDim, sizeof(rp_host_index)}};
    for (size_t i = 0; i < RP_COUNT(own) + grid->signature.count; i++) {
        size_t argument = i - RP_COUNT(own);
        *out_region = i < RP_COUNT(own)
                          ? own[i]
                          : (rp_host_region){(uintptr_t)grid->arguments[argument],
                                             grid->signature.parameters[argument].size};
        if (rp_region_holds(out_region, address, size)) return true;
    }
    return false;
}

bool rp_find_memory(rp_core *core, uintptr_t address, size_t size, rp_watched **out_memory,
                    rp_host_region *out_region)
{
    rp_grid *grid = core->grid;
    size_t after = rp_host_buffers_up_to(grid->host, address);
    rp_watched *memory =
        after ? find_among(grid->checks.buffers + after - 1, 1, address, size) : NULL;
    if (!memory) memory = find_among(core->checker.shared, core->shared.count, address, size);
    *out_memory = memory;
    if (!memory && find_own(core, address, size, out_region)) return true;
    if (!memory)
        memory =
            find_among(grid->checks.variables, grid->loaded->image.variables.count, address, size);
    if (memory) *out_region = memory->it->region;
    *out_memory = memory;
    return memory;
}

typedef struct {
    const rp_named_region *region;
    rp_memory_kind kind;
    uintptr_t distance;
} neighbour;

static void consider(neighbour *nearest, rp_named_regions regions, rp_memory_kind kind,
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

const char *rp_memory_name(rp_arena *arena, const rp_named_region *region, rp_memory_kind kind)
{
    if (kind == RP_IN_BUFFER) return rp_format(arena, "buffer %s", region->name);
    if (!region->name) return "dynamic shared memory";
    return rp_format(arena, "%s variable %s", kind == RP_IN_SHARED ? "shared" : "device",
                     variable_name(arena, region->name));
}

const char *rp_code_place(rp_arena *arena, const rp_grid *grid, uintptr_t code)
{
    return rp_source_place(arena, grid->loaded->file, code - 1 - grid->loaded->base);
}

rp_error *rp_add_place(rp_core *core, uintptr_t code, rp_error *error)
{
    rp_error *placed = rp_fail(error->code, "%s (%s)", error->text,
                               rp_code_place(core->checker.arena, core->grid, code));
    rp_error_free(error);
    return placed;
}

rp_error *rp_outside_memory(const rp_core *core, uintptr_t address, size_t size, bool writes)
{
    RP_SCRATCH(scratch);
    const rp_host *host = core->grid->host;
    const char *what = rp_format(scratch, "%s %zu byte%s", writes ? "writes" : "reads", size,
                                 size == 1 ? "" : "s");
    if (address < NEAR_VARIABLE) return rp_fail(RP_VIOLATION, "%s through a null pointer", what);

    neighbour nearest = {.distance = UINTPTR_MAX};
    consider(&nearest, core->shared, RP_IN_SHARED, address, RP_HOST_MAX_SHARED);
    consider(&nearest, core->grid->loaded->image.variables, RP_IN_VARIABLE, address, NEAR_VARIABLE);
    if (!nearest.region) consider(&nearest, host->buffers, RP_IN_BUFFER, address, NEAR_BUFFER);
    if (!nearest.region) return rp_fail(RP_VIOLATION, "%s outside every buffer", what);
    const rp_host_region *region = &nearest.region->region;
    return rp_fail(RP_VIOLATION, "%s outside %s, at offset %" PRIdPTR " of its %" PRIuPTR " bytes",
                   what, rp_memory_name(scratch, nearest.region, nearest.kind),
                   (intptr_t)(address - region->start), region->size);
}
