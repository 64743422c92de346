/* What a core remembers of the pages that it has touched. */
#ifndef RP_TARGET_HOST_CHECK_WINDOWS_H
#define RP_TARGET_HOST_CHECK_WINDOWS_H

#include "target/host/check/shadow.h"

#include <stdbool.h>

enum { RP_WINDOW_BITS = 10 };

/* Bytes within one page that a kernel may touch, and the cells that hold their records. */
typedef struct {
    uintptr_t start;
    uint32_t size;
    uint8_t cell_shift;
    bool writable, may_be_unwritten;
    /* Where those of address 0 would be. No cells: nothing is recorded. */
    uintptr_t cells, others;
} rp_window;

typedef struct {
    rp_window by_page[1 << RP_WINDOW_BITS];
} rp_windows;

static inline rp_window *rp_window_for(rp_windows *all, uintptr_t address)
{
    /* Buffers start far apart at the same offset, so the high bits must count too. */
    return &all->by_page[(uint32_t)(address / RP_SHADOW_PAGE) * 0x9e3779b1U >>
                         (32 - RP_WINDOW_BITS)];
}

static inline bool rp_window_holds(const rp_window *window, uintptr_t address, size_t size)
{
    return address - window->start < window->size &&
           size <= window->size - (address - window->start);
}

static inline rp_record *rp_cell_of(const rp_window *window, uintptr_t address)
{
    return (rp_record *)(window->cells + (address >> window->cell_shift) * sizeof(rp_record));
}

static inline rp_other_records *rp_others_of(const rp_window *window, uintptr_t address)
{
    return (rp_other_records *)(window->others +
                                (address >> window->cell_shift) * sizeof(rp_other_records));
}

#endif
