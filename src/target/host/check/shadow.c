#include "target/host/check/shadow.h"

#include "base/rounding.h"

#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, FIRST_SLAB = 1 << 20, LARGEST_SLAB = 32 << 20 };

struct rp_shadow_slab {
    struct rp_shadow_slab *next;
    size_t size;
};

static bool move_on(rp_shadow_memory *memory, size_t needed)
{
    struct rp_shadow_slab **next = memory->current ? &memory->current->next : &memory->first;
    if (!*next) {
        size_t usual =
            memory->current ? RP_MIN(4 * memory->current->size, LARGEST_SLAB) : FIRST_SLAB;
        size_t size = RP_MAX(usual, CACHE_LINE + needed);
        if (!(*next = rp_map_memory(size))) return false;
        (*next)->size = size;
    }
    memory->current = *next;
    memory->used = CACHE_LINE;
    return true;
}

void *rp_shadow_take(rp_shadow_memory *memory, size_t size)
{
    size = rp_round_up(size, CACHE_LINE);
    pthread_mutex_lock(&memory->lock);
    bool has_room = true;
    while (has_room && (!memory->current || size > memory->current->size - memory->used))
        has_room = move_on(memory, size);
    char *taken = has_room ? (char *)memory->current + memory->used : NULL;
    if (has_room) memory->used += size;
    pthread_mutex_unlock(&memory->lock);
    return taken;
}

static size_t cell_count(const rp_shadow_page *page)
{
    return page->covers.size >> page->cell_shift;
}

void rp_shadow_page_fill(rp_shadow_page *page, int byte)
{
    memset(page->cells, byte, cell_count(page) * sizeof *page->cells);
}

rp_other_records *rp_shadow_page_others(rp_shadow_memory *memory, rp_shadow_page *page)
{
    rp_other_records *others = __atomic_load_n(&page->others, __ATOMIC_ACQUIRE);
    if (others) return others;
    rp_other_records *fresh = rp_shadow_take(memory, cell_count(page) * sizeof *fresh);
    if (!fresh) return NULL;
    memset(fresh, 0, cell_count(page) * sizeof *fresh);
    return __atomic_compare_exchange_n(&page->others, &others, fresh, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE)
               ? fresh
               : others;
}

rp_shadow_page *rp_shadow_page_new(rp_shadow_memory *memory, rp_host_region bytes,
                                   unsigned cell_shift, const rp_shadow_page *coarser)
{
    uintptr_t start = bytes.start - bytes.start % RP_WIDEST_CELL;
    rp_shadow_page it = {{start, rp_round_up(bytes.start + bytes.size, RP_WIDEST_CELL) - start},
                         .cell_shift = cell_shift};
    rp_shadow_page *page = rp_shadow_take(memory, CACHE_LINE + cell_count(&it) * sizeof *it.cells);
    if (!page) return NULL;
    *page = it;
    page->cells = (rp_record *)((char *)page + CACHE_LINE);
    rp_shadow_page_fill(page, 0);
    for (size_t i = 0; coarser && i < cell_count(page); i++) {
        size_t from = i >> (coarser->cell_shift - cell_shift);
        page->cells[i] = rp_record_load(&coarser->cells[from]);
        if (!(page->cells[i] & RP_RECORD_HAS_OTHERS)) continue;
        if (!rp_shadow_page_others(memory, page)) return NULL;
        page->others[i] = coarser->others[from];
    }
    return page;
}

void rp_shadow_reuse(rp_shadow_memory *memory)
{
    memory->current = NULL;
}

void rp_shadow_free(rp_shadow_memory *memory)
{
    for (struct rp_shadow_slab *slab; (slab = memory->first);) {
        memory->first = slab->next;
        munmap(slab, slab->size);
    }
}
