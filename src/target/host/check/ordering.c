#include "target/host/check/ordering.h"

#include "base/memory.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* What the atomic writes to one word hand on. */
typedef struct {
    uintptr_t word;
    rp_clocks *clocks;
} signal;

static unsigned bits_for(uint64_t largest)
{
    return largest ? 64 - (unsigned)__builtin_clzll(largest) : 0;
}

rp_error *rp_record_layout_for(uint64_t blocks, unsigned threads, unsigned wave,
                               uintptr_t code_size, rp_record_layout *out_layout)
{
    enum { LEAST_CLOCK_BITS = 4 };
    rp_record_layout it = {.rank_shift =
                               bits_for(rp_record_site(code_size) | RP_RECORD_HAS_OTHERS)};
    it.clock_shift = it.rank_shift + bits_for(RP_MAX(threads, wave) - 1);
    /* With room for one block more, no record is all ones. */
    if (it.clock_shift + LEAST_CLOCK_BITS + bits_for(blocks) > 64)
        return rp_fail(RP_DECLINED, "ref cannot tell apart the threads of %" PRIu64 " blocks",
                       blocks);
    it.block_shift = RP_MIN(64 - bits_for(RP_MAX(blocks, 1)), it.clock_shift + 31);
    it.last_clock = (1U << (it.block_shift - it.clock_shift)) - 1;
    uint64_t clock_mask = (uint64_t)it.last_clock << it.clock_shift;
    it.site_mask = ((uint64_t)1 << it.rank_shift) - (1 << RP_RECORD_FLAG_BITS);
    it.block_mask = UINT64_MAX << it.block_shift;
    it.stamp_mask = UINT64_MAX << it.rank_shift;
    it.thread_mask = it.stamp_mask & ~clock_mask;
    it.wave_mask = it.thread_mask & ~((uint64_t)(wave - 1) << it.rank_shift);
    *out_layout = it;
    return NULL;
}

/* A block has a key for each thread, and one more for all that preceded a barrier. A time says that
 * the accesses with an earlier clock are known. */
static unsigned rank_bits(const rp_ordering *self)
{
    return self->layout.clock_shift - self->layout.rank_shift;
}

static uint64_t thread_key(const rp_ordering *self, uint64_t block, unsigned rank)
{
    return block << (rank_bits(self) + 1) | rank;
}

static uint64_t barrier_key(const rp_ordering *self, uint64_t block)
{
    return thread_key(self, block, 1U << rank_bits(self));
}

bool rp_ordering_knows_of(const rp_ordering *self, rp_record record)
{
    const rp_clocks *before = self->known[self->tracker.rank].before;
    uint64_t block = rp_record_block(&self->layout, record);
    uint32_t clock = rp_record_clock(&self->layout, record);
    uint64_t key = thread_key(self, block, rp_record_rank(&self->layout, record));
    return clock < rp_clocks_get(before, self->key_digits, key) ||
           (block != self->block &&
            clock < rp_clocks_get(before, self->key_digits, barrier_key(self, block)));
}

static void reset_ticks(rp_ordering *self)
{
    for (unsigned rank = 0; rank < self->threads; rank++)
        self->tracker.since_barrier[rank] = (uint64_t)rank << self->layout.rank_shift;
    self->most_ticks = 0;
}

void rp_ordering_begin_grid(rp_ordering *self, rp_record_layout layout, uint64_t blocks,
                            unsigned threads, void **grid_signals)
{
    self->layout = layout;
    self->threads = threads;
    self->grid_signals = grid_signals;
    self->key_digits =
        (bits_for(barrier_key(self, blocks - 1)) + RP_CLOCKS_DIGIT_BITS - 1) / RP_CLOCKS_DIGIT_BITS;
    self->overflowed = false;
    memset(self->last_shuffle, 0, threads * sizeof *self->last_shuffle);
    reset_ticks(self);
}

void rp_ordering_begin_block(rp_ordering *self, uint64_t block)
{
    self->block = block;
    self->tracker.last_barrier = self->block_start = block << self->layout.block_shift;
    self->before_barrier = self->barrier_clock = 0;
}

static void assign(rp_knowledge *to, const rp_knowledge *from)
{
    for (size_t i = 0; i < RP_COUNT(to->all); i++)
        if (to->all[i] != from->all[i]) rp_clocks_assign(&to->all[i], from->all[i]);
}

static void free_signal(void *item)
{
    rp_clocks_assign(&((signal *)item)->clocks, NULL);
    free(item);
}

void rp_ordering_free_signals(void **signals)
{
    if (*signals) tdestroy(*signals, free_signal);
    *signals = NULL;
}

void rp_ordering_end_block(rp_ordering *self)
{
    for (unsigned rank = 0; self->knows_any && rank < self->threads; rank++)
        assign(&self->known[rank], &(rp_knowledge){0});
    self->knows_any = self->learnt_since_barrier = false;
    rp_ordering_free_signals(&self->block_signals);
    if (self->most_ticks) reset_ticks(self);
}

static bool is_among(unsigned rank, unsigned first, uint64_t lanes)
{
    return lanes >> (rank - first) % 64 & 1;
}

/* Fences count for the whole group too: kernels often fence, meet, and let one thread signal. */
static rp_knowledge pool(const rp_ordering *self, unsigned first, unsigned end, uint64_t lanes)
{
    rp_knowledge pooled = {0}, last = {0};
    for (unsigned rank = first; rank < end; rank++) {
        if (!is_among(rank, first, lanes)) continue;
        for (size_t i = 0; i < RP_COUNT(pooled.all); i++)
            if (self->known[rank].all[i] != last.all[i])
                rp_clocks_join(&pooled.all[i], self->known[rank].all[i]);
        last = self->known[rank];
    }
    return pooled;
}

static void share_out(rp_ordering *self, rp_knowledge pooled, unsigned first, unsigned end,
                      uint64_t lanes)
{
    for (unsigned rank = first; rank < end; rank++)
        if (is_among(rank, first, lanes)) assign(&self->known[rank], &pooled);
    assign(&pooled, &(rp_knowledge){0});
}

static bool has_room(rp_ordering *self, uint32_t ticks)
{
    self->overflowed |= self->barrier_clock + ticks >= self->layout.last_clock;
    return !self->overflowed;
}

void rp_ordering_barrier(rp_ordering *self)
{
    if (has_room(self, self->most_ticks)) self->barrier_clock += self->most_ticks + 1;
    self->before_barrier = (uint64_t)self->barrier_clock << self->layout.clock_shift;
    self->tracker.last_barrier = self->block_start + self->before_barrier;
    if (self->most_ticks) reset_ticks(self);
    if (self->learnt_since_barrier)
        share_out(self, pool(self, 0, self->threads, UINT64_MAX), 0, self->threads, UINT64_MAX);
    self->learnt_since_barrier = false;
}

/* Parts what a thread has done so far from what it does next, and gives its new clock. */
static uint32_t advance(rp_ordering *self, unsigned rank)
{
    rp_record *own = &self->tracker.since_barrier[rank];
    if (has_room(self, rp_record_clock(&self->layout, *own)))
        *own += (uint64_t)1 << self->layout.clock_shift;
    uint32_t ticks = rp_record_clock(&self->layout, *own);
    self->most_ticks = RP_MAX(self->most_ticks, ticks);
    return self->barrier_clock + ticks;
}

static void tick(rp_ordering *self, unsigned rank, rp_clocks **clocks)
{
    rp_clocks_raise(clocks, self->key_digits, thread_key(self, self->block, rank),
                    advance(self, rank));
    self->knows_any = true;
}

void rp_ordering_shuffle(rp_ordering *self, unsigned first, uint64_t lanes)
{
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
        unsigned rank = first + (unsigned)__builtin_ctzll(rest);
        advance(self, rank);
        self->last_shuffle[rank].at =
            self->tracker.last_barrier + self->tracker.since_barrier[rank];
        self->last_shuffle[rank].lanes = lanes;
    }
}

bool rp_read_precedes_shuffle(const rp_ordering *self, rp_record read)
{
    const rp_shuffle_made *last = &self->last_shuffle[rp_record_rank(&self->layout, read)];
    return !((read ^ self->tracker.now) & self->layout.wave_mask) &&
           !((read ^ last->at) & self->layout.thread_mask) && read < last->at &&
           last->lanes >> self->tracker.rank % 64 & 1;
}

void rp_ordering_group_barrier(rp_ordering *self, unsigned first, unsigned end, uint64_t lanes)
{
    rp_knowledge pooled = pool(self, first, end, lanes);
    for (unsigned rank = first; rank < end; rank++)
        if (is_among(rank, first, lanes)) tick(self, rank, &pooled.before);
    share_out(self, pooled, first, end, lanes);
}

static unsigned widest_scope(unsigned how)
{
    return how & RP_ACCESS_BLOCK_SCOPE ? RP_FOR_BLOCK : RP_FOR_DEVICE;
}

void rp_ordering_fence(rp_ordering *self, unsigned how)
{
    rp_knowledge *known = &self->known[self->tracker.rank];
    for (unsigned scope = 0; scope <= widest_scope(how); scope++) {
        rp_clocks_join(&known->before, known->unfenced[scope]);
        rp_clocks_assign(&known->unfenced[scope], NULL);
    }
    tick(self, self->tracker.rank, &known->before);
    rp_clocks_raise(&known->before, self->key_digits, barrier_key(self, self->block),
                    self->barrier_clock);
    for (unsigned scope = 0; scope <= widest_scope(how); scope++)
        rp_clocks_assign(&known->released[scope], known->before);
    self->learnt_since_barrier = true;
    rp_enter_thread(&self->tracker, self->tracker.rank);
}

static int by_word(const void *a, const void *b)
{
    return RP_COMPARE(((const signal *)a)->word, ((const signal *)b)->word);
}

static signal *find_signal(rp_ordering *self, unsigned scope, uintptr_t address, bool creates)
{
    void **tree = scope == RP_FOR_BLOCK ? &self->block_signals : self->grid_signals;
    signal wanted = {address / 4, NULL}, **found = *tree ? tfind(&wanted, tree, by_word) : NULL;
    if (found || !creates) return found ? *found : NULL;
    signal *fresh = rp_allocate(1, sizeof *fresh);
    *fresh = wanted;
    if (!tsearch(fresh, tree, by_word)) rp_out_of_memory();
    return fresh;
}

void rp_ordering_acquire(rp_ordering *self, uintptr_t address, unsigned how, bool takes_lock)
{
    rp_knowledge *known = &self->known[self->tracker.rank];
    for (unsigned scope = 0; scope <= widest_scope(how); scope++) {
        const signal *it = find_signal(self, scope, address, false);
        if (!it) continue;
        rp_clocks_join(takes_lock ? &known->unfenced[scope] : &known->before, it->clocks);
        self->knows_any = self->learnt_since_barrier = true;
    }
}

void rp_ordering_release(rp_ordering *self, uintptr_t address, unsigned how)
{
    for (unsigned scope = 0; scope <= widest_scope(how); scope++) {
        rp_clocks *released = self->known[self->tracker.rank].released[scope];
        if (released) rp_clocks_join(&find_signal(self, scope, address, true)->clocks, released);
    }
}
