/* What a library for `ref` and reprise agree on besides abi.h. Compiled both as C and as C++. No
 * archive keeps such a library, so this may change freely. */
#ifndef RP_KERNELS_HOST_CHECKS_H
#define RP_KERNELS_HOST_CHECKS_H

#include <stddef.h>
#include <stdint.h>

/* The library is compiled with checks that are meant for the user's code. */
#define RP_TRACKING __attribute__((always_inline, no_sanitize("undefined"))) static inline

enum { RP_MAX_THREADS = 1024, RP_SHADOW_PAGE = 4096, RP_WINDOW_BITS = 10 };

/* An access to memory. From the top: block, the thread's clock, rank, place in the code, flags. */
typedef uint64_t rp_record; /* 0 is none */

enum {
    RP_RECORD_WRITE = 1,
    RP_RECORD_ATOMIC = 2,
    RP_RECORD_VOLATILE = 4,
    RP_RECORD_BLOCK_SCOPE = 8, /* of an atomic */
    RP_RECORD_POLLS = 8,       /* of a volatile read: it is in a loop that may wait for it */
    RP_RECORD_COMPARES = 16,   /* of an atomic */
    RP_RECORD_AGREED = 16,     /* of another write: several threads stored the same value */
    RP_RECORD_HAS_OTHERS = 32, /* in a cell: see rp_other_records */
    RP_RECORD_FLAG_BITS = 6,
    RP_RECORD_STRONG = RP_RECORD_ATOMIC | RP_RECORD_VOLATILE,
};

/* A call takes at least four bytes, so the lowest two bits of its address say nothing. */
RP_TRACKING rp_record rp_record_site(uintptr_t call_offset)
{
    return call_offset >> 2 << RP_RECORD_FLAG_BITS;
}

/* A cell has the last write that was no atomic, or else the first read. Few cells need more. */
typedef struct {
    rp_record reads[2]; /* the two furthest apart: what follows both follows those between them */
    rp_record atomic;   /* the last that changed it */
} rp_other_records;

/* Cores share cells without a lock, but never see half of a record. */
RP_TRACKING rp_record rp_record_load(const rp_record *place)
{
    return __atomic_load_n(place, __ATOMIC_ACQUIRE);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes
RP_TRACKING void rp_record_store(rp_record *place, rp_record record)
{
    __atomic_store_n(place, record, __ATOMIC_RELEASE);
}

/* Bytes within one page that a core has found it may touch, and the cells that hold their records.
 */
typedef struct {
    uintptr_t start;
    uint32_t size;
    uint8_t cell_shift, writable, may_be_unwritten;
    /* Where those of address 0 would be. No cells: nothing is recorded. No others: ask reprise. */
    uintptr_t cells, others;
} rp_window;

/* The part of a core's checks that the library uses itself, since a call would cost more than the
 * commonest accesses do. */
typedef struct {
    rp_record now;           /* the running thread's block, clock and rank */
    rp_record last_barrier;  /* the block, and its clock at that */
    rp_record block_start;   /* the least record of this block */
    uint64_t before_barrier; /* those less than this far above it precede the last barrier */
    uint64_t stamp_mask, thread_mask,
        block_mask; /* the fields of `now`; less the clock; and the rank */
    uintptr_t code_start;
    unsigned rank, is_unsettled;
    unsigned knows_any; /* something besides barriers orders this block's accesses */
    rp_record since_barrier[RP_MAX_THREADS]; /* each thread's rank, and its clock's lead on that */
    rp_window windows[1 << RP_WINDOW_BITS];
} rp_tracker;

RP_TRACKING void rp_enter_thread(rp_tracker *tracker, unsigned rank)
{
    tracker->rank = rank;
    tracker->now = tracker->last_barrier + tracker->since_barrier[rank];
}

RP_TRACKING rp_record rp_record_of(const rp_tracker *tracker, uintptr_t code)
{
    return tracker->now + rp_record_site(code - 1 - tracker->code_start);
}

RP_TRACKING rp_window *rp_window_for(rp_tracker *tracker, uintptr_t address)
{
    /* Buffers start far apart at the same offset, so the high bits must count too. */
    return &tracker->windows[(uint32_t)(address / RP_SHADOW_PAGE) * 0x9e3779b1U >>
                             (32 - RP_WINDOW_BITS)];
}

RP_TRACKING int rp_window_holds(const rp_window *window, uintptr_t address, size_t size)
{
    return address - window->start < window->size &&
           size <= window->size - (address - window->start);
}

RP_TRACKING rp_record *rp_cell_of(const rp_window *window, uintptr_t address)
{
    return (rp_record *)(window->cells + (address >> window->cell_shift) * sizeof(rp_record));
}

RP_TRACKING rp_other_records *rp_others_of(const rp_window *window, uintptr_t address)
{
    return (rp_other_records *)(window->others +
                                (address >> window->cell_shift) * sizeof(rp_other_records));
}

RP_TRACKING int rp_precedes_barrier(const rp_tracker *tracker, rp_record record)
{
    return record - tracker->block_start < tracker->before_barrier;
}

/* Whether a barrier or the thread's own order puts an access in the past. None at all is. */
RP_TRACKING int rp_is_plainly_past(const rp_tracker *tracker, rp_record record)
{
    return rp_precedes_barrier(tracker, record) || !record ||
           !((record ^ tracker->now) & tracker->thread_mask);
}

/* Whether `read` should take the place of the second of two reads that are not in its past. */
RP_TRACKING int rp_is_further(const rp_tracker *tracker, rp_record first, rp_record second,
                              rp_record read)
{
    const uint64_t old = (first ^ second) & tracker->thread_mask,
                   apart = (first ^ read) & tracker->thread_mask;
    /* Only the highest bit counts, so that few reads need a store. */
    return old < apart && old < (old ^ apart) && !(old & tracker->block_mask);
}

/* Values that are not defined. */
enum { RP_UNSET_VALUE, RP_UNSET_ARRAY, RP_ABSENT_LANE, RP_WIDER_WAVE, RP_UNDEFINED_RESULT };

/* What a library for `ref` reports. The loader
 * writes the functions once constructors have run. `code` is the address that the report returns
 * to.
 */
typedef struct rp_host_checks {
    uint32_t lockstep_guaranteed, races_allowed;
    intptr_t
        tracker_offset; /* from the thread pointer to a pointer to the core's tracker, or null */
    void (*read)(uintptr_t address, size_t size, uintptr_t code);
    void (*write)(uintptr_t address, size_t size, uintptr_t code);
    /* The two halves of an atomic operation. The second stores `value` if `how` says so. */
    uint64_t (*begin_atomic)(uintptr_t address, size_t size, unsigned how, uintptr_t code);
    void (*end_atomic)(uintptr_t address, size_t size, unsigned how, uintptr_t code,
                       uint64_t value);
    void (*fence)(unsigned how);
    void (*settle)(void);
    void (*count_open_loops)(int change);
    void (*misaligned)(uintptr_t address, size_t alignment, uintptr_t code);
    void (*outside_object)(uintptr_t address, uintptr_t code);
    /* The byte to fill it with, which is 0 in a plain run. */
    int (*fill_of_value)(const char *what, unsigned kind, unsigned lane, uintptr_t code);
    void (*mark_unwritten)(uintptr_t address, size_t size, uintptr_t code);
} rp_host_checks;

#endif
