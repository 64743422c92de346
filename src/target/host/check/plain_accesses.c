/* What the thread sanitizer's calls come to, unless lanes move in lockstep. They come by the
 * billion, so the commonest are dealt with here as races.c would. */
#include "target/host/core.h"

static bool read_used_cell(const rp_ordering *self, const rp_window *window, rp_record *cell,
                           rp_record old, rp_other_records *others, uintptr_t code)
{
    if (!window->others || !old || !rp_is_plainly_past(self, old)) return false;
    if (!(old & RP_RECORD_HAS_OTHERS)) {
        *others = (rp_other_records){{rp_record_of(self, code), 0}, 0};
        rp_record_store(cell, old | RP_RECORD_HAS_OTHERS);
        return true;
    }
    if (self->knows_any || rp_record_load(&others->atomic)) return false;
    rp_record first = rp_record_load(&others->reads[0]), second = rp_record_load(&others->reads[1]);
    if (rp_is_plainly_past(self, first))
        rp_record_store(&others->reads[0], rp_record_of(self, code));
    else if (rp_is_plainly_past(self, second) ||
             rp_is_further(self, first, second, self->tracker.now))
        rp_record_store(&others->reads[1], rp_record_of(self, code));
    return true;
}

static bool may_write_used_cell(const rp_ordering *self, const rp_window *window, rp_record old,
                                const rp_other_records *others)
{
    if (old & RP_RECORD_AGREED || !rp_is_plainly_past(self, old)) return false;
    return !(old & RP_RECORD_HAS_OTHERS) ||
           (window->others && !rp_record_load(&others->atomic) &&
            rp_is_plainly_past(self, rp_record_load(&others->reads[0])) &&
            rp_is_plainly_past(self, rp_record_load(&others->reads[1])));
}

/* Checks and records an access of one whole cell, unless there is more to it than that. */
static bool is_simple(rp_checker *checker, uintptr_t address, size_t size, bool writes,
                      uintptr_t code)
{
    const rp_ordering *self = &checker->ordering;
    const rp_window *window = rp_window_for(&checker->windows, address);
    if (!rp_window_holds(window, address, size) ||
        (writes && (!window->writable || checker->repeated.count)))
        return false;
    if (!window->cells) return true;
    if (window->cell_shift != __builtin_ctzll(size) || address % size) return false;
    rp_record *cell = (rp_record *)(window->cells + address / size * sizeof *cell);
    rp_other_records *others = (void *)(window->others + address / size * sizeof *others);
    rp_record old = rp_record_load(cell);
    bool is_used = old ? (old ^ self->tracker.now) &
                             (self->layout.stamp_mask | RP_RECORD_HAS_OTHERS | RP_RECORD_AGREED)
                       : !writes && window->may_be_unwritten;
    if (is_used && !writes) return read_used_cell(self, window, cell, old, others, code);
    if (is_used && !may_write_used_cell(self, window, old, others)) return false;
    if (writes || !old)
        rp_record_store(cell, rp_record_of(self, code) | (writes ? RP_RECORD_WRITE : 0));
    return true;
}

/* A library's constructors run on no core. */
#define HOOK(name, size, writes)                                                                   \
    void rp_kernel_##name##size(uintptr_t address);                                                \
    __attribute__((flatten)) void rp_kernel_##name##size(uintptr_t address)                        \
    {                                                                                              \
        uintptr_t code = (uintptr_t)__builtin_return_address(0);                                   \
        rp_core *core = rp_this_core;                                                              \
        if (core && !is_simple(&core->checker, address, size, writes, code))                       \
            rp_check_access(core, address, size, (writes) ? RP_ACCESS_WRITE : 0, code);            \
    }
#define HOOKS(size) HOOK(read, size, false) HOOK(write, size, true)
HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)
