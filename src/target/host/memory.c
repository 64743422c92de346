/* Each buffer has its own pages, with wide stretches on both sides that nothing may touch. */
#include "target/host/state.h"

#include "base/parallel.h"
#include "base/rounding.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define MOST_BYTES ((uint64_t)1 << 46)

typedef struct {
    rp_host *host;
    void *start;
    size_t size;
    uintptr_t address;
} mapping;

size_t rp_host_buffers_up_to(const rp_host *host, uintptr_t address)
{
    size_t low = 0, high = host->buffers.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (host->buffers.items[middle].region.start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_buffer(rp_host *host, rp_named_region buffer)
{
    size_t at = rp_host_buffers_up_to(host, buffer.region.start), after = host->buffers.count - at;
    (void)RP_PUSH(host->arena, host->buffers);
    memmove(&host->buffers.items[at + 1], &host->buffers.items[at], after * sizeof buffer);
    host->buffers.items[at] = buffer;
}

static void release(void *resource)
{
    mapping *self = resource;
    rp_host *host = self->host;
    if (self->address) {
        size_t after = rp_host_buffers_up_to(host, self->address);
        memmove(host->buffers.items + after - 1, host->buffers.items + after,
                (host->buffers.count-- - after) * sizeof *host->buffers.items);
    }
    munmap(self->start, self->size);
}

static rp_error *too_little_memory(const char *name, uint64_t size)
{
    return rp_fail(RP_NO_MEMORY, "too little memory for %s (%" PRIu64 " bytes)", name, size);
}

rp_error *rp_host_allocate(rp_target *target, rp_arena *arena, const char *name, uint64_t size,
                           rp_allocation *out_allocation)
{
    rp_trace(target, "allocate %s, %" PRIu64 " bytes", name, size);
    if (size > MOST_BYTES) return too_little_memory(name, size);
    size_t page = (size_t)getpagesize(), gap = 2 * HUGE_PAGE + RP_MIN(size, (size_t)1 << 28);
    mapping *self = RP_NEW(arena, mapping, 1);
    *self = (mapping){.host = (rp_host *)target, .size = gap + HUGE_PAGE + size + gap};
    self->start = mmap(NULL, self->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (self->start == MAP_FAILED) return too_little_memory(name, size);
    rp_arena_defer(arena, release, self);

    char *first = (char *)rp_round_up((uintptr_t)self->start + gap, HUGE_PAGE);
    size_t usable = rp_round_up(size + 2UL * RP_GUARD_SIZE, page);
    if (mprotect(first, usable, PROT_READ | PROT_WRITE)) return too_little_memory(name, size);
    if (usable >= HUGE_PAGE) madvise(first, usable, MADV_HUGEPAGE);
    self->address = (uintptr_t)first + RP_GUARD_SIZE;
    add_buffer(self->host,
               (rp_named_region){{self->address, size}, .name = rp_format(arena, "%s", name)});
    *out_allocation = (rp_allocation){self->address, size, RP_GUARD_SIZE, RP_GUARD_SIZE};
    return NULL;
}

typedef struct {
    char *start;
    uint64_t size;
    char tile[1024];
} filling;

static rp_error *fill_chunk(void *context, size_t chunk)
{
    const filling *job = context;
    char *at = job->start + chunk * RP_CHUNK_SIZE;
    size_t left = rp_chunk_size(job->size, chunk);
    for (; left >= sizeof job->tile; left -= sizeof job->tile, at += sizeof job->tile)
        memcpy(at, job->tile, sizeof job->tile);
    memcpy(at, job->tile, left);
    return NULL;
}

rp_error *rp_host_fill(rp_target *target, uint64_t address, uint64_t size, rp_bytes pattern)
{
    (void)target;
    filling job = {.start = (char *)address, .size = size};
    for (size_t at = 0; at < sizeof job.tile; at += pattern.size)
        memcpy(job.tile + at, pattern.data, pattern.size);
    return rp_parallel_for(rp_chunk_count(size), fill_chunk, &job);
}
