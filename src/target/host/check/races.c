/* Which two accesses that nothing orders are a race, and how it is told. */
#include "target/host/core.h"

#include <inttypes.h>
#include <string.h>

static bool is_atomic(rp_record access)
{
    return access & RP_RECORD_ATOMIC;
}

static bool has(rp_record access, unsigned flags)
{
    return (access & flags) == flags;
}

static bool is_agreed(rp_record access)
{
    return !is_atomic(access) && has(access, RP_RECORD_WRITE | RP_RECORD_AGREED);
}

static const char *manner_of(rp_record access)
{
    if (has(access, RP_RECORD_ATOMIC | RP_RECORD_BLOCK_SCOPE))
        return " with an atomic of block scope";
    return is_atomic(access) ? " with an atomic" : "";
}

static rp_error *report(rp_grid *grid, const rp_conflict *it)
{
    RP_SCRATCH(scratch);
    const rp_record_layout *layout = &grid->checks.layout;
    const char *accesses[2], *threads[2];
    for (size_t i = 0; i < 2; i++) {
        rp_record access = i ? it->earlier : it->later;
        uintptr_t call = grid->loaded->base + grid->loaded->image.code.start +
                         rp_record_call_offset(layout, access);
        threads[i] =
            rp_thread_name(scratch, rp_index_of(rp_record_block(layout, access), grid->size),
                           rp_index_of(rp_record_rank(layout, access), grid->block_size));
        accesses[i] =
            rp_format(scratch, "%s it%s (%s)", access & RP_RECORD_WRITE ? "writes" : "reads",
                      manner_of(access), rp_code_place(scratch, grid, call + 1));
    }
    grid->host->target.found_race = true;
    return rp_fail(
        RP_VIOLATION,
        "a race on %s, at offset %" PRIuPTR ": %s %s and %s %s, with nothing to order them",
        rp_memory_name(scratch, &it->memory, it->kind), it->address - it->memory.region.start,
        threads[1], accesses[1], threads[0], accesses[0]);
}

/* Whether a thread that the running one follows has seen this atomic or flag. */
static bool was_observed(const rp_core *core, rp_record write, uintptr_t address)
{
    const rp_checker *checker = &core->checker;
    for (unsigned i = 0; checker->has_history && i < core->grid->threads; i++) {
        const rp_thread_history *thread =
            &checker->history[(checker->ordering.tracker.rank + i) % core->grid->threads];
        for (size_t k = 0; k < RP_OBSERVED_WRITES; k++)
            if (thread->observed[k].write == (write | RP_RECORD_HAS_OTHERS) &&
                rp_region_holds(&thread->observed[k].bytes, address, 1) &&
                rp_happened_before(&checker->ordering, thread->observed[k].read))
                return true;
    }
    return false;
}

static void observe(rp_checker *checker, rp_record write, rp_record read, rp_host_region bytes)
{
    if (!has(write, RP_RECORD_WRITE) || !(write & RP_RECORD_STRONG) ||
        !((write ^ read) & checker->ordering.layout.thread_mask))
        return;
    checker->heard_atomic |= is_atomic(write & read);
    rp_thread_history *thread = &checker->history[checker->ordering.tracker.rank];
    write |= RP_RECORD_HAS_OTHERS;
    for (size_t k = 0; k < RP_OBSERVED_WRITES; k++)
        if (thread->observed[k].write == write &&
            rp_region_holds(&thread->observed[k].bytes, bytes.start, bytes.size))
            return;
    size_t at = thread->observed_count++ % RP_OBSERVED_WRITES;
    thread->observed[at].write = write;
    thread->observed[at].read = read;
    thread->observed[at].bytes = bytes;
    checker->has_history = true;
}

/* On AMD's GPUs a wave's volatile accesses are in program order, but for one store of several
 * lanes.
 */
static bool is_in_lockstep(const rp_core *core, const rp_conflict *it)
{
    const rp_checker *checker = &core->checker;
    const rp_record_layout *layout = &checker->ordering.layout;
    if (!core->grid->loaded->library->checks->lockstep_guaranteed ||
        (it->earlier ^ it->later) & layout->wave_mask ||
        !((it->earlier | it->later) & RP_RECORD_VOLATILE))
        return false;
    const rp_thread_history *other = &checker->history[rp_record_rank(layout, it->earlier)];
    return !has(it->earlier & it->later, RP_RECORD_WRITE | RP_RECORD_VOLATILE) ||
           other->stored_in != checker->round || (it->earlier ^ it->later) & layout->site_mask;
}

/* Of two accesses that are each atomic or volatile. */
static bool may_overlap(const rp_core *core, const rp_conflict *it)
{
    rp_record earlier = it->earlier, later = it->later;
    const unsigned narrow = RP_RECORD_ATOMIC | RP_RECORD_BLOCK_SCOPE;
    if ((earlier ^ later) >> core->checker.ordering.layout.block_shift &&
        (has(earlier, narrow) || has(later, narrow)))
        return false;
    if (is_atomic(later)) return true;
    if (has(earlier & later, RP_RECORD_WRITE)) return false;
    rp_record read = later & RP_RECORD_WRITE ? earlier : later;
    if (is_atomic(earlier) || read & RP_RECORD_POLLS) return true;
    /* Volatile global memory holds flags, unless the kernel has atomics for that. */
    return it->kind != RP_IN_SHARED && !core->checker.heard_atomic;
}

static bool is_guessing_site(const rp_grid_checks *checks, rp_record read)
{
    RP_EACH (site, checks->guessing_sites)
        if (*site == (read & checks->layout.site_mask)) return true;
    return false;
}

static rp_record read_of(const rp_conflict *it)
{
    return it->earlier & RP_RECORD_WRITE ? it->later : it->earlier;
}

/* A loop of compare-and-swap starts from a plain read, which may be stale. */
static bool may_be_first_guess(rp_core *core, const rp_conflict *it)
{
    rp_record read = read_of(it), write = it->earlier ^ it->later ^ read;
    if (read & RP_RECORD_WRITE || !has(write, RP_RECORD_ATOMIC | RP_RECORD_COMPARES)) return false;
    rp_grid_checks *checks = &core->grid->checks;
    if (read == it->later) {
        core->checker.last_guess.address = it->address;
        core->checker.last_guess.read = read;
    }
    /* Where reads were left out, so may the one be that shows what they are for. */
    if (it->lacks_accesses || core->checker.last_guessing_site == (read & checks->layout.site_mask))
        return true;
    pthread_mutex_lock(&checks->lock);
    bool is_new = true;
    RP_EACH (other, checks->first_guesses)
        is_new &= ((read_of(other) ^ read) & checks->layout.site_mask) != 0;
    if (is_new) *RP_PUSH(checks->arena, checks->first_guesses) = *it;
    pthread_mutex_unlock(&checks->lock);
    return true;
}

static void note_guess(rp_core *core, rp_record read)
{
    rp_checker *checker = &core->checker;
    rp_grid_checks *checks = &core->grid->checks;
    rp_record site = read & checks->layout.site_mask;
    if (!site || read & (RP_RECORD_WRITE | RP_RECORD_ATOMIC) ||
        checker->last_guessing_site == site ||
        (read ^ checker->ordering.tracker.now) & checks->layout.thread_mask)
        return;
    checker->last_guessing_site = site;
    pthread_mutex_lock(&checks->lock);
    if (!is_guessing_site(checks, site)) *RP_PUSH(checks->arena, checks->guessing_sites) = site;
    pthread_mutex_unlock(&checks->lock);
}

rp_error *rp_settle_guesses(rp_grid *grid)
{
    RP_EACH (it, grid->checks.first_guesses)
        if (!is_guessing_site(&grid->checks, read_of(it))) return report(grid, it);
    return NULL;
}

static bool is_race(rp_core *core, const rp_conflict *it)
{
    rp_record earlier = it->earlier, later = it->later;
    if (!((earlier | later) & RP_RECORD_WRITE) ||
        rp_happened_before(&core->checker.ordering, earlier))
        return false;
    if (earlier & RP_RECORD_STRONG && later & RP_RECORD_STRONG && may_overlap(core, it))
        return false;
    if (!(earlier & RP_RECORD_WRITE) && rp_read_precedes_shuffle(&core->checker.ordering, earlier))
        return false;
    if (is_agreed(earlier) && !(later & RP_RECORD_WRITE) &&
        (it->lacks_accesses || rp_may_follow_agreed_store(&core->checker, it->address)))
        return false;
    if (is_in_lockstep(core, it) || may_be_first_guess(core, it)) return false;
    return !(earlier & RP_RECORD_WRITE && earlier & RP_RECORD_STRONG &&
             was_observed(core, earlier, it->address));
}

rp_error *rp_settle_repeated_stores(rp_core *core)
{
    rp_error *error = NULL;
    RP_EACH (it, core->checker.repeated)
        if (!error && memcmp((const void *)it->conflict.address, it->bytes, it->size) != 0)
            error = report(core->grid, &it->conflict);
    core->checker.repeated.count = 0;
    return error;
}

static bool holds_poison(const rp_watched *memory, uintptr_t address)
{
    const rp_named_region *it = memory->it;
    if (memory->kind == RP_IN_SHARED) return true;
    return !memcmp((const void *)(address - (address - it->region.start) % it->poison_size),
                   it->poison, it->poison_size);
}

typedef struct {
    rp_record cell;
    rp_other_records others;
} cell_records;

/* Gives `later` the flag for a write that several threads agree on. */
static rp_error *check_cell(rp_core *core, rp_conflict *it, const cell_records *old, size_t size)
{
    rp_checker *checker = &core->checker;
    const rp_record earlier[] = {old->cell, old->others.atomic, old->others.reads[0],
                                 old->others.reads[1]};
    bool stores = has(it->later, RP_RECORD_WRITE) && !is_atomic(it->later);
    bool is_shared_anew =
        it->kind == RP_IN_SHARED && rp_precedes_barrier(&checker->ordering, old->cell);
    bool agrees = stores && is_agreed(old->cell) && !is_shared_anew;
    for (size_t i = 0; i < RP_COUNT(earlier); i++) {
        it->earlier = earlier[i];
        if (!is_race(core, it)) continue;
        agrees |= stores && i == 0 && has(it->earlier, RP_RECORD_WRITE);
        if (!agrees || (it->earlier == old->others.atomic)) return report(core->grid, it);
        rp_repeated_store *store = RP_PUSH(checker->arena, checker->repeated);
        *store = (rp_repeated_store){*it, .size = (uint8_t)size};
        memcpy(store->bytes, (const void *)it->address, size);
        break;
    }
    if (!agrees) return NULL;
    rp_note_agreement(core, it->address, old->cell, it->later);
    it->later |= RP_RECORD_AGREED;
    return NULL;
}

static rp_error *keep(rp_core *core, rp_shadow_page *page, size_t index, cell_records old,
                      rp_record access)
{
    bool stores = has(access, RP_RECORD_WRITE) && !is_atomic(access);
    /* A plain write follows all before it, so what races with those races with it. */
    bool keeps_others = access & (RP_RECORD_VOLATILE | RP_RECORD_AGREED);
    if (stores || (!old.cell && !(access & RP_RECORD_STRONG))) {
        rp_record_store(&page->cells[index],
                        access | (keeps_others ? old.cell & RP_RECORD_HAS_OTHERS : 0));
        if (stores && old.others.atomic) rp_record_store(&page->others[index].atomic, 0);
        return NULL;
    }
    rp_other_records *others = rp_shadow_page_others(&core->grid->host->shadow, page);
    if (!others) return rp_fail(RP_NO_MEMORY, "too little memory to check the accesses to memory");
    others += index;
    if (!(old.cell & RP_RECORD_HAS_OTHERS)) *others = (rp_other_records){0};
    if (access & RP_RECORD_WRITE)
        rp_record_store(&others->atomic, access);
    else
        rp_keep_read(&core->checker.ordering, others, access);
    if (!(old.cell & RP_RECORD_HAS_OTHERS))
        rp_record_store(&page->cells[index], old.cell | RP_RECORD_HAS_OTHERS);
    return NULL;
}

static cell_records records_of(const rp_shadow_page *page, size_t index)
{
    cell_records old = {.cell = rp_record_load(&page->cells[index])};
    if (old.cell == RP_RECORD_MOVED || !(old.cell & RP_RECORD_HAS_OTHERS)) return old;
    const rp_other_records *others = &page->others[index];
    old.others =
        (rp_other_records){{rp_record_load(&others->reads[0]), rp_record_load(&others->reads[1])},
                           rp_record_load(&others->atomic)};
    return old;
}

bool rp_meets_other_block(rp_core *core, const rp_shadow_page *page, uintptr_t address, size_t size)
{
    const rp_ordering *order = &core->checker.ordering;
    for (size_t at = 0; at < size; at += (size_t)1 << page->cell_shift) {
        rp_record old =
            rp_record_load(&page->cells[(address + at - page->covers.start) >> page->cell_shift]);
        if (old & RP_RECORD_WRITE && old != RP_RECORD_MOVED &&
            (old ^ order->tracker.now) >> order->layout.block_shift &&
            !rp_happened_before(order, old))
            return true;
    }
    return false;
}

rp_error *rp_check_cells(rp_core *core, rp_watched *memory, rp_shadow_page *page, uintptr_t address,
                         size_t size, rp_record access)
{
    rp_checker *checker = &core->checker;
    size_t width = (size_t)1 << page->cell_shift;
    bool reads = !(access & RP_RECORD_WRITE) || is_atomic(access);
    for (uintptr_t at = address; at < address + size; at += width) {
        size_t index = (at - page->covers.start) >> page->cell_shift;
        cell_records old = records_of(page, index);
        if (old.cell == RP_RECORD_MOVED) continue;
        /* A cell that has others alone holds only the flag. */
        cell_records seen = old;
        if (seen.cell == RP_RECORD_HAS_OTHERS) seen.cell = 0;
        rp_conflict it = {*memory->it, memory->kind, at, .later = access,
                          .lacks_accesses = memory->left_out_accesses};
        if (has(access, RP_RECORD_ATOMIC | RP_RECORD_COMPARES)) {
            const rp_record guesses[] = {
                seen.cell, seen.others.reads[0], seen.others.reads[1],
                checker->last_guess.address == at ? checker->last_guess.read : 0};
            for (size_t i = 0; i < RP_COUNT(guesses); i++)
                note_guess(core, guesses[i]);
        }
        if (core->grid->checks.finds_races) RP_TRY(check_cell(core, &it, &seen, width));
        if (reads && memory->may_be_unwritten &&
            !((seen.cell | seen.others.atomic) & RP_RECORD_WRITE) && holds_poison(memory, at))
            rp_note_unwritten_read(core, memory, at,
                                   checker->ordering.code_start + 1 +
                                       rp_record_call_offset(&checker->ordering.layout, access));
        if (is_atomic(access) || has(access, RP_RECORD_VOLATILE | RP_RECORD_POLLS)) {
            observe(checker, seen.cell, access, (rp_host_region){address, size});
            observe(checker, seen.others.atomic, access, (rp_host_region){address, size});
        }
        RP_TRY(keep(core, page, index, old, it.later));
    }
    if (has(access, RP_RECORD_VOLATILE | RP_RECORD_WRITE)) {
        checker->history[checker->ordering.tracker.rank].stored_in = checker->round;
        checker->has_history = true;
    }
    return NULL;
}
