#include "target/host/core.h"

#include "target/host/check/exports.h"

/* A smaller launch is quick to record. */
enum { LEAST_THREADS = 1 << 16 };

void rp_owners_begin_launch(rp_grid *grid)
{
    if (!grid->loaded->library->checks->skips_own_elements || grid->threads != grid->block_size.x ||
        grid->blocks < LEAST_THREADS / grid->threads)
        return;
    for (size_t i = 0; i < grid->host->buffers.count; i++)
        grid->checks.buffers[i].owners.state = RP_UNTOUCHED;
}

static void fill_slot(const rp_core *core, const rp_own_site *site)
{
    const rp_ownership *owners = &site->memory->owners;
    size_t size = owners->size * core->grid->threads;
    uintptr_t first = owners->first + size * core->checker.ordering.block;
    bool holds = owners->state && rp_region_holds(&site->memory->it->region, first, size);
    *site->slot = holds ? first - (uintptr_t)RP_OWN_BIAS : 0;
}

void rp_owners_begin_block(rp_core *core)
{
    for (size_t i = 0; i < core->checker.own_site_count; i++)
        fill_slot(core, &core->checker.own_sites[i]);
}

void rp_owners_leave_grid(rp_core *core)
{
    for (size_t i = 0; i < core->checker.own_site_count; i++)
        *core->checker.own_sites[i].slot = 0;
}

static void add_site(rp_core *core, rp_own_site site)
{
    rp_checker *checker = &core->checker;
    size_t at = 0;
    while (at < checker->own_site_count && checker->own_sites[at].slot != site.slot)
        at++;
    if (at == RP_MOST_OWN_SITES) return;
    checker->own_site_count = RP_MAX(checker->own_site_count, at + 1);
    checker->own_sites[at] = site;
    fill_slot(core, &site);
}

/* With the lock held. `size` is 0 for an access that cannot be an owner's. */
static void change_state(rp_core *core, rp_watched *memory, uintptr_t first, size_t size,
                         bool writes)
{
    rp_ownership *owners = &memory->owners;
    if (owners->state == RP_UNTOUCHED) {
        owners->first = first;
        owners->size = size;
        owners->state =
            size && !rp_is_known_update(core->grid, memory) ? RP_OWNERS_READ : RP_NOT_OWNED;
    }
    if (owners->state == RP_NOT_OWNED) return;
    if (owners->first == first && owners->size == size) {
        if (writes) owners->state = RP_OWNERS_WRITE;
        return;
    }
    memory->left_out_accesses = true;
    if (owners->state == RP_OWNERS_WRITE) rp_begin_recording(core, memory);
    owners->state = RP_NOT_OWNED;
}

bool rp_is_own_element(rp_core *core, rp_watched *memory, uintptr_t address, size_t size,
                       unsigned flags, uintptr_t code)
{
    const rp_ownership *owners = &memory->owners;
    if (owners->state == RP_NOT_OWNED) return false;
    const rp_ordering *order = &core->checker.ordering;
    bool writes = flags & RP_RECORD_WRITE;
    if (size > RP_WIDEST_CELL || size & (size - 1) || flags & RP_RECORD_STRONG ||
        (!writes && memory->may_be_unwritten))
        size = 0;
    uintptr_t first = address - size * (order->block * core->grid->threads + order->tracker.rank);
    if (owners->state < (writes ? RP_OWNERS_WRITE : RP_OWNERS_READ) || owners->first != first ||
        owners->size != size) {
        pthread_mutex_lock(&core->grid->checks.lock);
        change_state(core, memory, first, size, writes);
        pthread_mutex_unlock(&core->grid->checks.lock);
    }
    if (owners->state == RP_NOT_OWNED) {
        rp_owners_begin_block(core);
        return false;
    }
    uintptr_t *slots = rp_kernel_own_slots[writes][__builtin_ctzll(size)];
    add_site(core, (rp_own_site){slots + code / sizeof *slots % RP_OWN_SLOTS, memory});
    return true;
}
