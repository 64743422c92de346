/* Which accesses happen before which: barriers, fences and atomics, as one block sees them. */
#ifndef RP_TARGET_HOST_CHECK_ORDERING_H
#define RP_TARGET_HOST_CHECK_ORDERING_H

#include "base/error.h"
#include "kernels/host/abi.h"
#include "target/host/check/clocks.h"
#include "target/host/check/record.h"

#include <stdbool.h>

enum { RP_FOR_BLOCK = 0, RP_FOR_DEVICE = 1, RP_SCOPES = 2 };

typedef union {
    struct {
        rp_clocks *before;              /* what happened before the thread's present */
        rp_clocks *released[RP_SCOPES]; /* by its fences, for its next atomic to hand on */
        rp_clocks *unfenced[RP_SCOPES]; /* what the locks that it took hand on, once it fences */
    };
    rp_clocks *all[1 + 2 * RP_SCOPES];
} rp_knowledge;

typedef struct {
    rp_record at;
    uint64_t lanes;
} rp_shuffle_made;

typedef struct {
    rp_tracker tracker;
    rp_record_layout layout;
    rp_record block_start;   /* the least record of this block */
    uint64_t before_barrier; /* those less than this far above it precede the last barrier */
    uintptr_t code_start;
    bool knows_any; /* something besides barriers orders this block's accesses */
    unsigned threads, key_digits;
    void **grid_signals; /* a tree: what each address hands to the device; used with the turn */
    void *block_signals;

    uint64_t block;
    uint32_t barrier_clock, most_ticks;
    bool learnt_since_barrier, overflowed;

    rp_shuffle_made last_shuffle[RP_MAX_THREADS]; /* in waves of 64 */
    rp_knowledge known[RP_MAX_THREADS];
} rp_ordering;

/* RP_DECLINED if the records cannot hold so many threads. */
rp_error *rp_record_layout_for(uint64_t blocks, unsigned threads, unsigned wave,
                               uintptr_t code_size, rp_record_layout *out_layout);

void rp_ordering_begin_grid(rp_ordering *self, rp_record_layout layout, uint64_t blocks,
                            unsigned threads, void **grid_signals);
void rp_ordering_begin_block(rp_ordering *self, uint64_t block);
void rp_ordering_end_block(rp_ordering *self);
void rp_ordering_free_signals(void **signals);

void rp_ordering_barrier(rp_ordering *self);
/* The same among the threads of [first, end) whose bit, counted from `first`, is in `lanes`. */
void rp_ordering_group_barrier(rp_ordering *self, unsigned first, unsigned end, uint64_t lanes);
/* A wave of 64 moves as one, so the lanes of a shuffle have all made their earlier reads. Nothing
 * holds the compiler to the like for writes. */
void rp_ordering_shuffle(rp_ordering *self, unsigned first, uint64_t lanes);
bool rp_read_precedes_shuffle(const rp_ordering *self, rp_record read);

/* These three are of the running thread, and take RP_ACCESS flags. */
void rp_ordering_fence(rp_ordering *self, unsigned how);
/* An atomic or volatile read; one that takes a lock counts only after a fence. */
void rp_ordering_acquire(rp_ordering *self, uintptr_t address, unsigned how, bool takes_lock);
void rp_ordering_release(rp_ordering *self, uintptr_t address, unsigned how);

bool rp_ordering_knows_of(const rp_ordering *self, rp_record record);

static inline rp_record rp_record_of(const rp_ordering *self, uintptr_t code)
{
    return self->tracker.now + rp_record_site(code - 1 - self->code_start);
}

static inline bool rp_precedes_barrier(const rp_ordering *self, rp_record record)
{
    return record - self->block_start < self->before_barrier;
}

/* Whether a barrier or the thread's own order puts an access in the past. None at all is. */
static inline bool rp_is_plainly_past(const rp_ordering *self, rp_record record)
{
    return rp_precedes_barrier(self, record) || !record ||
           !((record ^ self->tracker.now) & self->layout.thread_mask);
}

/* Whether `read` should take the place of the second of two reads that are not in its past. */
static inline bool rp_is_further(const rp_ordering *self, rp_record first, rp_record second,
                                 rp_record read)
{
    const uint64_t old = (first ^ second) & self->layout.thread_mask,
                   apart = (first ^ read) & self->layout.thread_mask;
    /* Only the highest bit counts, so that few reads need a store. */
    return old < apart && old < (old ^ apart) && !(old & self->layout.block_mask);
}

/* Whether an access happened before the running thread's present. */
__attribute__((always_inline)) static inline bool rp_happened_before(const rp_ordering *self,
                                                                     rp_record record)
{
    return rp_is_plainly_past(self, record) ||
           (self->knows_any && rp_ordering_knows_of(self, record));
}

#endif
