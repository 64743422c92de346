/* The fields of an rp_record. Each launch gives them as few bits as it can, and the clock gets the
 * rest. */
#ifndef RP_TARGET_HOST_CHECK_RECORD_H
#define RP_TARGET_HOST_CHECK_RECORD_H

#include "kernels/host/checks.h"

enum {
    RP_RECORD_WRITE = 1,
    RP_RECORD_ATOMIC = 2,
    RP_RECORD_VOLATILE = 4,
    RP_RECORD_BLOCK_SCOPE = 8, /* of an atomic */
    RP_RECORD_POLLS = 8,       /* of a volatile read: a loop may be waiting for it */
    RP_RECORD_COMPARES = 16,   /* of an atomic */
    RP_RECORD_AGREED = 16,     /* of another write: several threads stored the same value */
    RP_RECORD_HAS_OTHERS = 32, /* in a cell: see rp_other_records */
    RP_RECORD_FLAG_BITS = 6,
    RP_RECORD_STRONG = RP_RECORD_ATOMIC | RP_RECORD_VOLATILE,
};

/* A call takes at least four bytes, so the lowest two bits of its address say nothing. */
static inline rp_record rp_record_site(uintptr_t call_offset)
{
    return call_offset >> 2 << RP_RECORD_FLAG_BITS;
}

/* A cell has the last write that was no atomic, or else the first read. Few cells need more. */
typedef struct {
    rp_record reads[2]; /* the two furthest apart: what follows both follows those between them */
    rp_record atomic;   /* the last that changed it */
} rp_other_records;

/* Cores share cells without a lock, but never see half of a record. */
static inline rp_record rp_record_load(const rp_record *place)
{
    return __atomic_load_n(place, __ATOMIC_ACQUIRE);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes
static inline void rp_record_store(rp_record *place, rp_record record)
{
    __atomic_store_n(place, record, __ATOMIC_RELEASE);
}

typedef struct {
    unsigned rank_shift, clock_shift, block_shift;
    uint64_t site_mask, block_mask;
    uint64_t wave_mask, thread_mask, stamp_mask; /* the block and: wave; rank; rank and clock */
    uint32_t last_clock;
} rp_record_layout;

static inline uintptr_t rp_record_call_offset(const rp_record_layout *layout, rp_record record)
{
    return (record & layout->site_mask) >> RP_RECORD_FLAG_BITS << 2;
}

static inline uint64_t rp_record_block(const rp_record_layout *layout, rp_record record)
{
    return record >> layout->block_shift;
}

static inline unsigned rp_record_rank(const rp_record_layout *layout, rp_record record)
{
    return (unsigned)((record & (((uint64_t)1 << layout->clock_shift) - 1)) >> layout->rank_shift);
}

static inline uint32_t rp_record_clock(const rp_record_layout *layout, rp_record record)
{
    return (uint32_t)(record >> layout->clock_shift) & layout->last_clock;
}

#endif
