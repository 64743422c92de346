/* What the lanes of a wave do together: shuffles, votes, matches and reductions. The forms that end
 * in _sync wait for the lanes of a mask; the others take the lanes that are there. */
#pragma once

#include <reprise/host/language/common.h>

namespace reprise
{

using lane_mask = std::conditional<RP_WAVE == 32, unsigned, u64>::type;

/* The two ways to say who takes part. */
struct masked {
    u64 mask;
    RP_INLINE wave_values exchange(u64 value) const
    {
        return wave_exchange(lane_mask(mask), value);
    }
};

struct converged {
    unsigned site;
    RP_INLINE wave_values exchange(u64 value) const { return wave_exchange_converged(value, site); }
};

RP_INLINE u64 absent_lane(unsigned lane, u64 usual)
{
    const u64 fill = fill_of(lane < RP_WAVE ? RP_ABSENT_LANE : RP_WIDER_WAVE, nullptr, lane);
    return fill ? fill * 0x0101010101010101 : usual;
}

RP_INLINE u64 offer_of(const wave_values &wave, unsigned lane)
{
    if (RP_STRICT && lane >= RP_WAVE) return absent_lane(lane, wave.values[lane - RP_WAVE]);
    return wave.present >> lane & 1 ? wave.values[lane] : absent_lane(lane, 0);
}

/* Passes `value` through `trade` eight bytes at a time. */
template <class T, class Trade> RP_INLINE T traded(T value, Trade trade)
{
    u64 words[(sizeof(T) + 7) / 8] = {};
    __builtin_memcpy(words, static_cast<const void *>(&value), sizeof value);
    for (u64 &word : words)
        word = trade(word);
    __builtin_memcpy(static_cast<void *>(&value), words, sizeof value);
    return value;
}

template <class Lanes, class T> RP_INLINE T from_lane(Lanes lanes, T value, unsigned lane)
{
    return traded(value, [=](u64 word) { return offer_of(lanes.exchange(word), lane); });
}

/* The first lane of the caller's run of `width` lanes. */
RP_INLINE unsigned segment_start(int width)
{
    if (width < 1 || width > RP_WAVE || (width & (width - 1)))
        violation("a shuffle has width %d, which is not a power of two up to %d", width, RP_WAVE);
    return lane_id() & -width;
}

/* The lane that each kind of shuffle reads. NVIDIA's hardware takes five bits of a distance; AMD's,
 * the only kind with 64 lanes, takes them all. */
RP_INLINE unsigned distance_of(unsigned delta)
{
    return RP_WAVE == 32 ? delta % 32 : delta;
}

/* Half of a wave of 64 is a distance that makes no sense in one of 32. A GPU gives the lane its own
 * value, and ref reports it if that matters. */
RP_INLINE unsigned unless_for_wider_wave(unsigned lane, unsigned distance)
{
    return RP_STRICT && RP_WAVE == 32 && distance == 32 ? lane_id() + RP_WAVE : lane;
}

RP_INLINE unsigned lane_at(unsigned index, int width)
{
    return segment_start(width) + (index & (width - 1));
}

RP_INLINE unsigned lane_above(unsigned delta, int width)
{
    const unsigned lane = lane_id(), distance = distance_of(delta);
    return unless_for_wider_wave(distance <= lane - segment_start(width) ? lane - distance : lane,
                                 delta);
}

RP_INLINE unsigned lane_below(unsigned delta, int width)
{
    const unsigned lane = lane_id(), distance = distance_of(delta);
    return unless_for_wider_wave(
        distance < segment_start(width) + width - lane ? lane + distance : lane, delta);
}

/* An earlier segment can be read, but not a later one. */
RP_INLINE unsigned lane_across(unsigned bits, int width)
{
    const unsigned other = lane_id() ^ distance_of(bits);
    return unless_for_wider_wave(other < segment_start(width) + width ? other : lane_id(), bits);
}

/* The lanes that offered `value`. */
inline u64 lanes_with(const wave_values &wave, u64 value)
{
    u64 found = 0;
    for (unsigned lane = 0; lane < RP_WAVE; lane++)
        if ((wave.present >> lane & 1) && wave.values[lane] == value) found |= u64(1) << lane;
    return found;
}

struct tally {
    u64 present, agreeing;
    bool unanimous() const { return agreeing == present; }
};

template <class Lanes> RP_INLINE tally count_lanes(Lanes lanes, u64 offer, u64 wanted)
{
    const wave_values wave = lanes.exchange(offer);
    return {wave.present, lanes_with(wave, wanted)};
}

template <class Lanes> RP_INLINE lane_mask ballot(Lanes lanes, bool predicate)
{
    return lane_mask(count_lanes(lanes, predicate, true).agreeing);
}

template <class Lanes, class T> RP_INLINE tally match(Lanes lanes, T value)
{
    return count_lanes(lanes, bits_of(value), bits_of(value));
}

template <class Lanes, class T> RP_INLINE lane_mask match_all(Lanes lanes, T value, int *out_same)
{
    const tally found = match(lanes, value);
    *out_same = found.unanimous();
    return *out_same ? lane_mask(found.present) : 0;
}

template <class T, class Operation> RP_INLINE T reduce_lanes(u64 mask, T value, Operation operation)
{
    const wave_values wave = masked{mask}.exchange(bits_of(value));
    auto offer = [&](u64 lanes) {
        return same_bits<T>(word_of<T>(wave.values[__builtin_ctzll(lanes)]));
    };
    T result = offer(wave.present);
    for (u64 rest = wave.present; rest &= rest - 1;)
        result = operation(result, offer(rest));
    return result;
}

/* Small integers are widened, as they are by a GPU's overloads. */
template <class T>
using shuffled = typename std::conditional<(std::is_integral<T>::value && sizeof(T) < sizeof(int)),
                                           int, T>::type;

} // namespace reprise

// clang-format off
#define RP_SITE unsigned site = __builtin_LINE()

#define RP_SHUFFLE(name, source) \
    template <class T> RP_INLINE reprise::shuffled<T> \
    name(T value, unsigned where, int width = RP_WAVE, RP_SITE) \
    { return reprise::from_lane(reprise::converged{site}, value, reprise::source(where, width)); } \
    template <class T> RP_INLINE reprise::shuffled<T> \
    name##_sync(reprise::u64 mask, T value, unsigned where, int width = RP_WAVE) \
    { return reprise::from_lane(reprise::masked{mask}, value, reprise::source(where, width)); }
RP_SHUFFLE(__shfl, lane_at)
RP_SHUFFLE(__shfl_up, lane_above)
RP_SHUFFLE(__shfl_down, lane_below)
RP_SHUFFLE(__shfl_xor, lane_across)

/* Only HIP still has the forms without a mask, and its masks always have 64 bits. */
#define RP_VOTE(name, Result, SyncResult, result) \
    RP_OVERRIDABLE Result name(int predicate, RP_SITE) \
    { const reprise::converged lanes{site}; return result; } \
    RP_OVERRIDABLE SyncResult name##_sync(reprise::u64 mask, int predicate) \
    { const reprise::masked lanes{mask}; return result; }
RP_VOTE(__ballot, reprise::u64, reprise::lane_mask, reprise::ballot(lanes, predicate))
RP_VOTE(__any, int, int, reprise::ballot(lanes, predicate) != 0)
RP_VOTE(__all, int, int, reprise::ballot(lanes, !predicate) == 0)
RP_VOTE(__uni, int, int, reprise::match(lanes, predicate != 0).unanimous())
RP_OVERRIDABLE reprise::u64 __ballot64(int predicate, RP_SITE) { return __ballot(predicate, site); }

template <class T> RP_INLINE reprise::u64 __match_any(T value, RP_SITE)
{ return reprise::match(reprise::converged{site}, value).agreeing; }
template <class T> RP_INLINE reprise::lane_mask __match_any_sync(reprise::u64 mask, T value)
{ return reprise::lane_mask(reprise::match(reprise::masked{mask}, value).agreeing); }
template <class T> RP_INLINE reprise::u64 __match_all(T value, int *same, RP_SITE)
{ return reprise::match_all(reprise::converged{site}, value, same); }
template <class T> RP_INLINE reprise::lane_mask __match_all_sync(reprise::u64 mask, T value, int *same)
{ return reprise::match_all(reprise::masked{mask}, value, same); }

#define RP_REDUCTION(name, result) \
    template <class Value, class T = reprise::shuffled<Value>> \
    RP_INLINE T name(reprise::u64 mask, Value value) \
    { return reprise::reduce_lanes<T>(mask, value, [](T a, T b) { return T(result); }); }
RP_REDUCTION(__reduce_add_sync, reprise::wrapping<T>(a) + reprise::wrapping<T>(b))
RP_REDUCTION(__reduce_min_sync, reprise::minimum(a, b))
RP_REDUCTION(__reduce_max_sync, reprise::maximum(a, b))
RP_REDUCTION(__reduce_and_sync, a & b)
RP_REDUCTION(__reduce_or_sync, a | b)
RP_REDUCTION(__reduce_xor_sync, a ^ b)

RP_OVERRIDABLE reprise::lane_mask __activemask(RP_SITE)
{ return reprise::lane_mask(reprise::converged{site}.exchange(0).present); }
RP_OVERRIDABLE void __syncwarp(reprise::u64 mask = ~0ull) { reprise::wave_barrier(reprise::lane_mask(mask)); }

RP_OVERRIDABLE unsigned __lane_id() { return reprise::lane_id(); }
RP_OVERRIDABLE reprise::u64 __lanemask_eq() { return 1ull << reprise::lane_id(); }
RP_OVERRIDABLE reprise::u64 __lanemask_lt() { return (1ull << reprise::lane_id()) - 1; }
RP_OVERRIDABLE reprise::u64 __lanemask_gt() { return reprise::lane_mask(~1ull << reprise::lane_id()); }

RP_INLINE int __syncthreads_count(int predicate, RP_SITE)
{ return reprise::block_barrier_count(predicate, site).count; }
RP_INLINE int __syncthreads_or(int predicate, RP_SITE) { return __syncthreads_count(predicate, site) != 0; }
RP_INLINE int __syncthreads_and(int predicate, RP_SITE) { return __syncthreads_count(!predicate, site) == 0; }
// clang-format on
