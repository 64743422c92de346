/* The fields of an rp_record. Each launch gives them as few bits as it can, and the clock gets the
 * rest. */
#ifndef RP_TARGET_HOST_CHECK_RECORD_H
#define RP_TARGET_HOST_CHECK_RECORD_H

#include "kernels/host/checks.h"

typedef struct {
    unsigned rank_shift, clock_shift, block_shift;
    uint64_t site_mask, thread_mask, wave_mask; /* the last two include the block */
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
