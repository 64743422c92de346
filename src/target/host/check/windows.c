/* Finding the shadow of an address, which a core then remembers as a window. */
#include "target/host/core.h"

#include "base/text.h"

#include <string.h>

/* In place of a page: the launch has only read it so far, and none of it is poison. */
static rp_shadow_page only_read;

static const char *update_name(rp_arena *arena, const rp_grid *grid, const rp_watched *memory)
{
    return rp_format(arena, "%s %s", grid->entry->name, memory->it->name);
}

bool rp_is_known_update(const rp_grid *grid, const rp_watched *memory)
{
    rp_strings updates = grid->host->updates;
    if (!updates.count) return false;
    RP_SCRATCH(scratch);
    return rp_strings_find(updates, update_name(scratch, grid, memory)) < updates.count;
}

static bool begin_watching(rp_core *core, rp_watched *memory)
{
    rp_host_region region = memory->it->region;
    size_t size = (region.size / RP_SHADOW_PAGE + 2) * sizeof(rp_shadow_page *);
    rp_shadow_page **pages = rp_shadow_take(&core->grid->host->shadow, size);
    if (!pages) return false;
    memory->records_reads |= rp_is_known_update(core->grid, memory);
    __atomic_store_n(&memory->pages, memset(pages, 0, size), __ATOMIC_RELEASE);
    return true;
}

/* What was left out is lost to this run. The next records them, and every check makes another. */
void rp_begin_recording(rp_core *core, rp_watched *memory)
{
    rp_host *host = core->grid->host;
    memory->records_reads = true;
    if (!memory->left_out_accesses) return;
    *RP_PUSH(host->arena, host->updates) = update_name(host->arena, core->grid, memory);
    memset(&core->checker.windows, 0, sizeof core->checker.windows);
}

static bool has_poison(const rp_watched *memory, rp_host_region bytes)
{
    const rp_named_region *buffer = memory->it;
    const uint8_t *at = (const uint8_t *)bytes.start;
    /* Every poison starts with a byte that little else has at the start of an element. */
    for (size_t i = 0; memory->may_be_unwritten && i + buffer->poison_size <= bytes.size;
         i += buffer->poison_size)
        if (at[i] == buffer->poison[0] && !memcmp(at + i, buffer->poison, buffer->poison_size))
            return true;
    return false;
}

static rp_shadow_page *replace_page(rp_core *core, const rp_watched *memory, rp_shadow_page *old,
                                    rp_host_region bytes, unsigned shift)
{
    rp_shadow_page *page = rp_shadow_page_new(&core->grid->host->shadow, bytes, shift, old);
    if (!page) return NULL;
    if (old) rp_shadow_page_fill(old, 0xff);
    if (memory->kind != RP_IN_SHARED) return page;
    rp_shadow_page **link = &core->checker.shared_pages;
    while (old && *link != old)
        link = &(*link)->next;
    page->next = old ? old->next : *link;
    return *link = page;
}

/* With the lock held. */
static rp_shadow_page *page_for(rp_core *core, rp_watched *memory, rp_host_region bytes,
                                unsigned shift, unsigned flags)
{
    if (!memory->pages && !begin_watching(core, memory)) return NULL;
    if (flags && !memory->records_reads) rp_begin_recording(core, memory);
    rp_shadow_page **slot =
        &memory->pages[bytes.start / RP_SHADOW_PAGE - memory->it->region.start / RP_SHADOW_PAGE];
    if (!*slot && !memory->records_reads && !has_poison(memory, bytes)) {
        memory->left_out_accesses = true;
        __atomic_store_n(slot, &only_read, __ATOMIC_RELEASE);
    }
    rp_shadow_page *page = *slot == &only_read ? NULL : *slot;
    if (page ? page->cell_shift <= shift : *slot && !memory->records_reads) return *slot;
    page = replace_page(core, memory, page, bytes, shift);
    if (page) __atomic_store_n(slot, page, __ATOMIC_RELEASE);
    return page;
}

/* The page as it is, if it will do; that takes no lock. */
static rp_shadow_page *ready_page(const rp_watched *memory, uintptr_t address, unsigned shift,
                                  unsigned flags)
{
    rp_shadow_page **pages = __atomic_load_n(&memory->pages, __ATOMIC_ACQUIRE);
    size_t index = address / RP_SHADOW_PAGE - memory->it->region.start / RP_SHADOW_PAGE;
    rp_shadow_page *page = pages ? __atomic_load_n(&pages[index], __ATOMIC_ACQUIRE) : NULL;
    if (page == &only_read) return flags || memory->records_reads ? NULL : page;
    /* One that is being replaced has its first cell marked first. */
    bool suits =
        page && page->cell_shift <= shift && rp_record_load(page->cells) != RP_RECORD_MOVED;
    return suits && (memory->records_reads || !flags) ? page : NULL;
}

void rp_show_others(rp_core *core, const rp_shadow_page *page, uintptr_t address)
{
    uintptr_t others = (uintptr_t)__atomic_load_n(&page->others, __ATOMIC_ACQUIRE);
    if (others)
        rp_window_for(&core->checker.windows, address)->others =
            others - (page->covers.start >> page->cell_shift) * sizeof *page->others;
}

rp_error *rp_open_window(rp_core *core, rp_watched *memory, rp_host_region region,
                         uintptr_t address, size_t size, unsigned flags, rp_shadow_page **out_page)
{
    *out_page = NULL;
    uintptr_t page_start = address - address % RP_SHADOW_PAGE,
              start = RP_MAX(page_start, region.start);
    rp_host_region bytes = {start, RP_MIN(page_start + RP_SHADOW_PAGE, region.start + region.size) -
                                       start};
    rp_window window = {bytes.start, (uint32_t)bytes.size, .writable = true};
    if (memory && core->grid->switches.finds_faults) {
        unsigned shift = (unsigned)__builtin_ctzll(address | size | RP_WIDEST_CELL);
        rp_shadow_page *page = ready_page(memory, address, shift, flags);
        if (!page) {
            pthread_mutex_lock(&core->grid->checks.lock);
            page = page_for(core, memory, bytes, shift, flags);
            pthread_mutex_unlock(&core->grid->checks.lock);
        }
        if (!page)
            return rp_fail(RP_NO_MEMORY, "too little memory to check the accesses to memory");
        window.writable = memory->records_reads && page != &only_read;
        if (page != &only_read) {
            *out_page = page;
            window.cell_shift = (uint8_t)page->cell_shift;
            window.cells = (uintptr_t)page->cells -
                           (page->covers.start >> page->cell_shift) * sizeof(rp_record);
            window.may_be_unwritten = memory->may_be_unwritten;
        }
    }
    *rp_window_for(&core->checker.windows, address) = window;
    if (*out_page) rp_show_others(core, *out_page, address);
    return NULL;
}
