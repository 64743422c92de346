/* Barriers at which arriving and waiting are separate steps: PTX's mbarrier, on which cuda::barrier
 * is built, and its numbered barriers. */
#pragma once

#include <reprise/host/language/async_copies.h>

namespace reprise::phases
{

/* The 64 bits of a barrier. A phase ends when no arrivals and no bytes are pending. */
struct alignas(8) state {
    u64 pending : 20, parity : 1, expected : 20;
    long long bytes : 23;
};
constexpr unsigned most_arrivals = (1 << 20) - 1, most_barriers = 1024, numbered_barriers = 16;

/* What ref is told of a phase's order goes through a word of its own. With one word for all phases,
 * a thread that woke late would seem to follow what the others had done since. */
static __thread struct {
    block_mark block;
    unsigned count;
    struct {
        const void *barrier;
        unsigned words[2];
    } all[most_barriers];
    state numbered[numbered_barriers];
} of_block;

RP_UNWATCHED static void forget_earlier_blocks()
{
    if (!of_block.block.is_new()) return;
    of_block.count = 0;
    for (state &barrier : of_block.numbered)
        barrier.pending = barrier.parity = 0;
}

RP_UNWATCHED static unsigned *word_for(const void *barrier, bool parity)
{
    forget_earlier_blocks();
    unsigned index = 0;
    while (index < of_block.count && of_block.all[index].barrier != barrier)
        index++;
    if (index == most_barriers) return nullptr;
    if (index == of_block.count) of_block.all[of_block.count++].barrier = barrier;
    return &of_block.all[index].words[parity];
}

RP_INLINE void order_with(u64 *barrier, bool parity, order how, scope among)
{
    auto order_at = [=](auto *word) {
        if (how == acquire)
            atomic_load(word, among, acquire);
        else
            update(
                word, [](auto same) { return same; }, among, how);
    };
    if (!RP_STRICT) return;
    if (among == device_scope && !is_shared(barrier)) return order_at(barrier);
    unsigned *word = word_for(barrier, parity);
    if (!word) decline("a block uses more than %u barriers", most_barriers);
    order_at(word);
}

RP_INLINE void initialise(u64 *barrier, u64 count)
{
    if (count > most_arrivals) violation("a barrier expects %llu arrivals", count);
    *barrier = bits_of(state{count, 0, count, 0});
}

RP_INLINE bool parity_of(u64 token)
{
    return same_bits<state>(token).parity;
}

/* What the thread has done comes before the end of the present phase. */
RP_INLINE void release_to(u64 *barrier, scope among, order how = release)
{
    if (RP_STRICT)
        order_with(barrier, parity_of(atomic_load(barrier, among, unordered)), how, among);
}

struct arrival {
    u64 count = 1;
    bool drops = false, releases = true;
    int bytes = 0; /* more that the phase waits for, or with a minus those that have come */
    scope among = block_scope;
};

/* Lets the phase's copies land, by the thread that arrives last. */
RP_INLINE void complete_copies(u64 *barrier, bool parity, scope among)
{
    if (!copies::are_deferred || !copies::any_left_to(barrier)) return;
    order_with(barrier, parity, acquire, among);
    for (unsigned rank = 0; rank < block_size(); rank++)
        while (copies::complete(barrier, rank)) {
        }
    order_with(barrier, parity, release, among);
}

/* Gives a token for the phase. `conclude` is called before the phase ends, with its parity. */
template <class Conclude> RP_INLINE u64 arrive(u64 *barrier, arrival how, Conclude conclude)
{
    release_to(barrier, how.among, how.releases ? release : relaxed);
    auto counted = [=](u64 word) {
        state now = same_bits<state>(word);
        now.pending -= how.count, now.expected -= how.drops * how.count, now.bytes += how.bytes;
        return bits_of(now);
    };
    const u64 token = update(barrier, counted, how.among, unordered);
    const state before = same_bits<state>(token), after = same_bits<state>(counted(token));
    if (how.count > before.pending)
        violation("%llu arrivals come to a barrier that expects %u more", how.count,
                  unsigned(before.pending));
    if (after.pending || after.bytes) return token;
    complete_copies(barrier, before.parity, how.among);
    conclude(before.parity);
    atomic_store(barrier, bits_of(state{after.expected, !before.parity, after.expected, 0}),
                 how.among, unordered);
    return token;
}

RP_INLINE u64 arrive(u64 *barrier, arrival how)
{
    return arrive(barrier, how, [](bool) {});
}

RP_INLINE bool has_ended(u64 *barrier, bool parity, scope among = block_scope)
{
    if (parity_of(atomic_load(barrier, among, unordered)) == parity) return false;
    order_with(barrier, parity, acquire, among);
    return true;
}

/* The phase will complete the copies that the thread has started, whether or not it arrives. */
RP_INLINE void take_copies(u64 *barrier, scope among = block_scope)
{
    if (!copies::are_deferred) return;
    if (among == device_scope && !is_shared(barrier)) return copies::commit(), copies::await(0);
    copies::leave_to(barrier);
    release_to(barrier, among);
}

RP_UNWATCHED static bool numbered_parity(unsigned number)
{
    forget_earlier_blocks();
    return of_block.numbered[number].parity;
}

/* False if the arrivals disagree on the count. */
RP_UNWATCHED static bool count_warp(unsigned number, unsigned threads)
{
    state &it = of_block.numbered[number];
    if (!it.pending) it.pending = it.expected = threads;
    it.pending -= 32;
    it.parity ^= !it.pending;
    return it.expected == threads;
}

/* A warp counts as 32 threads, even if some of them have returned. */
RP_INLINE void meet(unsigned number, unsigned threads, bool waits)
{
    if (number >= numbered_barriers || !threads || threads % 32 || threads >= block_size() + 32)
        violation("uses barrier %u for %u threads, of %u barriers for whole warps of the block",
                  number, threads, numbered_barriers);
    u64 *barrier = reinterpret_cast<u64 *>(untraced(&of_block.numbered[number]));
    wave_exchange(0xffffffff, 0);
    const bool parity = numbered_parity(number);
    order_with(barrier, parity, release, block_scope);
    const u64 present = wave_exchange(0xffffffff, 0).present;
    if (lane_id() == unsigned(__builtin_ctzll(present)) && !count_warp(number, threads))
        violation("threads give different counts for barrier %u", number);
    if (!waits) return;
    while (numbered_parity(number) == parity)
        before_atomic(barrier);
    order_with(barrier, parity, acquire, block_scope);
}

} // namespace reprise::phases

// clang-format off
typedef uint64_t __mbarrier_t, __mbarrier_token_t;
#define RP_BARRIER reinterpret_cast<reprise::u64 *>(barrier)

RP_OVERRIDABLE unsigned __mbarrier_maximum_count() { return reprise::phases::most_arrivals; }
RP_OVERRIDABLE void __mbarrier_init(__mbarrier_t *barrier, unsigned count) { reprise::phases::initialise(RP_BARRIER, count); }
RP_OVERRIDABLE void __mbarrier_inval(__mbarrier_t *barrier) { reprise::mark_unwritten(barrier, sizeof *barrier); }
RP_OVERRIDABLE uint64_t __mbarrier_arrive(__mbarrier_t *barrier) { return reprise::phases::arrive(RP_BARRIER, {}); }
RP_OVERRIDABLE uint64_t __mbarrier_arrive_and_drop(__mbarrier_t *barrier) { return reprise::phases::arrive(RP_BARRIER, {1, true}); }
RP_OVERRIDABLE bool __mbarrier_test_wait_parity(__mbarrier_t *barrier, bool parity) { return reprise::phases::has_ended(RP_BARRIER, parity); }
RP_OVERRIDABLE bool __mbarrier_test_wait(__mbarrier_t *barrier, uint64_t token)
{ return __mbarrier_test_wait_parity(barrier, reprise::phases::parity_of(token)); }
RP_OVERRIDABLE bool __mbarrier_try_wait(__mbarrier_t *barrier, uint64_t token, unsigned) { return __mbarrier_test_wait(barrier, token); }
RP_OVERRIDABLE bool __mbarrier_try_wait_parity(__mbarrier_t *barrier, bool parity, unsigned) { return __mbarrier_test_wait_parity(barrier, parity); }
RP_OVERRIDABLE void __pipeline_arrive_on(__mbarrier_t *barrier) { reprise::phases::take_copies(RP_BARRIER); }
// clang-format on
