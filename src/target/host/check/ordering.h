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
    rp_tracker tracker;
    rp_record_layout layout;
    unsigned threads, key_digits;
    void **grid_signals; /* a tree: what each address hands to the device; used with the turn */
    void *block_signals;

    uint64_t block;
    uint32_t barrier_clock, most_ticks;
    bool learnt_since_barrier, overflowed;

    struct {
        rp_record at;
        uint64_t lanes;
    } last_shuffle[RP_MAX_THREADS]; /* in waves of 64 */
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

/* Whether an access happened before the running thread's present. */
__attribute__((always_inline)) static inline bool rp_happened_before(const rp_ordering *self,
                                                                     rp_record record)
{
    return rp_is_plainly_past(&self->tracker, record) ||
           (self->tracker.knows_any && rp_ordering_knows_of(self, record));
}

#endif
