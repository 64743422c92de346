/* What a library for `ref` reports: the members of rp_host_checks. Accesses that are plainly in
 * order are dealt with here, and the rest by races.c. */
#include "target/host/core.h"

#include "base/rounding.h"

#include <inttypes.h>
#include <string.h>

static void halt_at(rp_core *core, uintptr_t code, rp_error *error)
{
    rp_core_halt(core, rp_add_place(core, code, error));
}

static rp_watched *memory_of(rp_core *core, uintptr_t address, size_t size, bool writes,
                             uintptr_t code, rp_host_region *out_region)
{
    rp_watched *memory = NULL;
    if (!rp_find_memory(core, address, size, &memory, out_region))
        halt_at(core, code, rp_outside_memory(core, address, size, writes));
    return memory;
}

/* Gives whether other blocks can see the address. */
__attribute__((noinline)) static bool check(rp_core *core, uintptr_t address, size_t size,
                                            unsigned flags, uintptr_t code)
{
    rp_checker *checker = &core->checker;
    if (flags) rp_settle_stores(core);
    rp_host_region region;
    rp_watched *memory = memory_of(core, address, size, flags & RP_RECORD_WRITE, code, &region);
    if (memory && rp_is_own_element(core, memory, address, size, flags, code)) return true;
    /* Whether two blocks store the same value shows only once the other's store has been made. */
    bool may_repeat = memory && memory->kind != RP_IN_SHARED && core->grid->checks.finds_races &&
                      (flags & (RP_RECORD_WRITE | RP_RECORD_ATOMIC)) == RP_RECORD_WRITE &&
                      !core->grid->is_serial;
    for (int records = !may_repeat; records < 2; records++)
        for (uintptr_t at = address, end; at < address + size; at = end) {
            end = RP_MIN(address + size, rp_round_up(at + 1, RP_SHADOW_PAGE));
            rp_shadow_page *page;
            rp_error *error = rp_open_window(core, memory, region, at, end - at, flags, &page);
            if (page && records) {
                error = rp_check_cells(core, memory, page, at, end - at,
                                       rp_record_of(&checker->ordering, code) | flags);
                rp_show_others(core, page, at);
            }
            if (error || (page && !records && rp_meets_other_block(core, page, at, end - at) &&
                          !rp_grid_make_serial(core)))
                rp_core_abandon(core, error);
        }
    return memory && memory->kind != RP_IN_SHARED;
}

static bool fits_cells(const rp_window *window, uintptr_t address, size_t size)
{
    return !((address | size) & ((1U << window->cell_shift) - 1));
}

/* Records a read, unless there is more to it than that. */
static bool read_cell(const rp_ordering *order, const rp_window *window, uintptr_t address,
                      rp_record read)
{
    rp_record *cell = rp_cell_of(window, address), old = rp_record_load(cell);
    if (!old) {
        if (!window->may_be_unwritten) rp_record_store(cell, read);
        return !window->may_be_unwritten;
    }
    if (!((old ^ read) & order->layout.stamp_mask) && !(old & RP_RECORD_HAS_OTHERS)) return true;
    if (!window->others || (old & RP_RECORD_WRITE && !rp_happened_before(order, old))) return false;
    rp_other_records *others = rp_others_of(window, address);
    if (!(old & RP_RECORD_HAS_OTHERS)) {
        *others = (rp_other_records){{read, 0}, 0};
        rp_record_store(cell, old | RP_RECORD_HAS_OTHERS);
        return true;
    }
    if (!rp_happened_before(order, rp_record_load(&others->atomic))) return false;
    rp_keep_read(order, others, read);
    return true;
}

static void on_read(uintptr_t address, size_t size, uintptr_t code)
{
    rp_ordering *order = &rp_this_core->checker.ordering;
    const rp_window *window = rp_window_for(&rp_this_core->checker.windows, address);
    if (rp_window_holds(window, address, size)) {
        if (!window->cells) return;
        rp_record read = rp_record_of(order, code);
        for (uintptr_t at = address;
             fits_cells(window, address, size) && read_cell(order, window, at, read);)
            if ((at += 1U << window->cell_shift) == address + size) return;
    }
    check(rp_this_core, address, size, 0, code);
}

static bool may_overwrite(const rp_ordering *order, const rp_window *window, uintptr_t address)
{
    rp_record old = rp_record_load(rp_cell_of(window, address));
    if (!rp_happened_before(order, old) || old & RP_RECORD_AGREED) return false;
    if (!(old & RP_RECORD_HAS_OTHERS)) return true;
    const rp_other_records *others = rp_others_of(window, address);
    return window->others && rp_happened_before(order, rp_record_load(&others->reads[0])) &&
           rp_happened_before(order, rp_record_load(&others->reads[1])) &&
           rp_happened_before(order, rp_record_load(&others->atomic));
}

static void on_write(uintptr_t address, size_t size, uintptr_t code)
{
    rp_ordering *order = &rp_this_core->checker.ordering;
    const rp_window *window = rp_window_for(&rp_this_core->checker.windows, address);
    if (rp_window_holds(window, address, size) && window->writable &&
        !rp_this_core->checker.repeated.count) {
        if (!window->cells) return;
        uintptr_t at = address, end = address + size, width = 1U << window->cell_shift;
        while (at < end && fits_cells(window, address, size) && may_overwrite(order, window, at))
            at += width;
        for (uintptr_t each = address; at == end && each < end; each += width)
            rp_record_store(rp_cell_of(window, each), rp_record_of(order, code) | RP_RECORD_WRITE);
        if (at == end) return;
    }
    check(rp_this_core, address, size, RP_RECORD_WRITE, code);
}

/* Only the holder of the turn may look at what other blocks hand on. */
static unsigned within_reach(unsigned how, bool is_global)
{
    return is_global ? how : how | RP_ACCESS_BLOCK_SCOPE;
}

void rp_check_access(rp_core *core, uintptr_t address, size_t size, unsigned how, uintptr_t code)
{
    rp_checker *checker = &core->checker;
    bool writes = how & RP_ACCESS_WRITE;
    if (!(how & RP_ACCESS_VOLATILE)) {
        (writes ? on_write : on_read)(address, size, code);
        return;
    }
    unsigned polls =
        checker->history[checker->ordering.tracker.rank].waits > 0 ? RP_RECORD_POLLS : 0;
    bool is_global =
        check(core, address, size, RP_RECORD_VOLATILE | (writes ? RP_RECORD_WRITE : polls), code);
    if (!core->grid->checks.finds_races) return;
    if (writes)
        rp_ordering_release(&checker->ordering, address, within_reach(0, is_global));
    else
        rp_ordering_acquire(&checker->ordering, address, within_reach(0, is_global), false);
}

static void on_access(uintptr_t address, size_t size, unsigned how, uintptr_t code)
{
    rp_check_access(rp_this_core, address, size, how, code);
}

static void on_misaligned(uintptr_t address, size_t alignment, uintptr_t code)
{
    rp_core *core = rp_this_core;
    rp_watched *memory = NULL;
    rp_host_region region;
    /* A GPU keeps a thread's own arrays in registers, or aligns them as it needs. */
    if (!core->grid->switches.finds_faults || !rp_find_memory(core, address, 1, &memory, &region) ||
        !memory)
        return;
    halt_at(core, code,
            rp_fail(RP_VIOLATION,
                    "a misaligned access to %s: offset %" PRIuPTR " is not a multiple of %zu",
                    rp_memory_name(core->checker.arena, memory->it, memory->kind),
                    address - region.start, alignment));
}

static uint64_t begin_atomic(uintptr_t address, size_t size, unsigned how, uintptr_t code)
{
    rp_core *core = rp_this_core;
    rp_host_region region;
    memory_of(core, address, size, false, code, &region);
    if (address % size) on_misaligned(address, size, code);
    rp_target *target = &core->grid->host->target;
    if (how & RP_ACCESS_WRITE && !target->used_atomics) target->used_atomics = true;
    rp_core_poll(core, address);
    uint64_t old = 0;
    memcpy(&old, (const void *)address, size);
    return old;
}

static void end_atomic(uintptr_t address, size_t size, unsigned how, uintptr_t code, uint64_t value)
{
    rp_core *core = rp_this_core;
    rp_ordering *order = &core->checker.ordering;
    /* One that changes nothing is a read, as when it fails to take a lock. */
    bool changes = how & RP_ACCESS_WRITE && memcmp((const void *)address, &value, size) != 0;
    bool orders = core->grid->checks.finds_races && !(how & RP_ACCESS_UNORDERED);
    rp_watched *memory = NULL;
    rp_host_region region;
    rp_find_memory(core, address, size, &memory, &region);
    unsigned reach = within_reach(how, memory && memory->kind != RP_IN_SHARED);
    if (orders)
        rp_ordering_acquire(order, address, reach,
                            changes && how & RP_ACCESS_COMPARES && !(how & RP_ACCESS_ACQUIRES));
    check(core, address, size,
          RP_RECORD_ATOMIC | (changes ? RP_RECORD_WRITE : 0) |
              (how & RP_ACCESS_BLOCK_SCOPE ? RP_RECORD_BLOCK_SCOPE : 0) |
              (how & RP_ACCESS_COMPARES ? RP_RECORD_COMPARES : 0),
          code);
    if (changes) memcpy((void *)address, &value, size);
    if (orders && how & RP_ACCESS_RELEASES) rp_ordering_fence(order, reach);
    if (orders && how & RP_ACCESS_WRITE) rp_ordering_release(order, address, reach);
}

static void on_fence(unsigned how)
{
    if (rp_this_core->grid->checks.finds_races)
        rp_ordering_fence(&rp_this_core->checker.ordering, how);
}

static void count_waits(int change)
{
    rp_checker *checker = &rp_this_core->checker;
    checker->history[checker->ordering.tracker.rank].waits += change;
    checker->has_history = true;
}

static void on_outside_object(uintptr_t address, uintptr_t code)
{
    /* Other memory has its own check, which knows the name. */
    if (rp_region_holds(&rp_this_core->stacks, address, 1))
        halt_at(rp_this_core, code,
                rp_fail(RP_VIOLATION,
                        "an access lies outside the local variable that it is meant for"));
}

static unsigned note_value(rp_core *core, const char *what, unsigned kind, unsigned number,
                           uintptr_t code)
{
    switch (kind) {
    case RP_UNSET_VALUE:
        return rp_fill_of_value(core, code, "local variable %s before it is set", what);
    case RP_ABSENT_LANE:
        return rp_fill_of_value(core, code,
                                "a shuffle that reads lane %u, which takes no part in it", number);
    case RP_WIDER_WAVE:
        return rp_fill_of_value(
            core, code,
            "a shuffle over 32 lanes, which assumes a wave of 64 where there is one of 32");
    default: return rp_fill_of_value(core, code, "%s", what);
    }
}

static int fill_of_value(const char *what, unsigned kind, unsigned number, uintptr_t code)
{
    rp_core *core = rp_this_core;
    if (!core->grid->switches.finds_faults && !core->grid->switches.fill) return 0;
    return rp_fill_byte(note_value(core, what, kind, number, code));
}

static int is_filling(void)
{
    return rp_this_core->grid->switches.fill != 0;
}

static void mark_unwritten(uintptr_t address, size_t size, uintptr_t code)
{
    if (!size) return;
    on_write(address, size, code);
    unsigned fill = rp_fill_of_value(
        rp_this_core, code,
        "what an instruction has yet to write, such as a copy that nothing has waited for");
    memset((void *)address, rp_fill_byte(fill), size);
}

void rp_checks_connect(rp_host_checks *checks)
{
    *checks = (rp_host_checks){checks->lockstep_guaranteed,
                               checks->races_allowed,
                               checks->skips_own_elements,
                               on_access,
                               begin_atomic,
                               end_atomic,
                               on_fence,
                               count_waits,
                               is_filling,
                               on_misaligned,
                               on_outside_object,
                               fill_of_value,
                               mark_unwritten};
}
