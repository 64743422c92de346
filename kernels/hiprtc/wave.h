/* What the lanes of a wave do together. A wave runs in lockstep, so a mask only selects among the
 * votes. A program's warp is the wave, except that with RP_CUDA_WARPS a wave of 64 lanes holds two.
 * `lanes` has a bit for each lane of the wave, and a `mask` one for each of the caller's warp. */
#pragma once

/* From ROCm 7 warpSize is no constant, and the compiler may not have the macro. */
#if defined(__AMDGCN_WAVEFRONT_SIZE)
constexpr int rp_wave_size = __AMDGCN_WAVEFRONT_SIZE;
#elif defined(__GFX8__) || defined(__GFX9__)
constexpr int rp_wave_size = 64;
#else
constexpr int rp_wave_size = 32;
#endif

#if RP_CUDA_WARPS
constexpr int rp_warp_size = 32;
typedef unsigned rp_mask;
#else
constexpr int rp_warp_size = rp_wave_size;
typedef unsigned long long rp_mask;
#endif

// clang-format off
RP_DEVICE unsigned rp_warp_start() { return rp_warp_size < rp_wave_size ? __lane_id() & 32 : 0; }
RP_DEVICE unsigned long long rp_lanes_of(rp_mask mask) { return (unsigned long long)mask << rp_warp_start(); }
RP_DEVICE rp_mask rp_mask_of(unsigned long long lanes) { return rp_mask(lanes >> rp_warp_start()); }
// clang-format on

/* NVIDIA's hardware takes five bits of a distance. */
#define RP_SHUFFLE(name, Lane)                                                                     \
    template <class T>                                                                             \
    RP_DEVICE T rp##name##_sync(unsigned long long, T value, Lane lane, int width = rp_warp_size)  \
    {                                                                                              \
        int words[(sizeof(T) + 3) / 4] = {};                                                       \
        __builtin_memcpy(words, &value, sizeof value);                                             \
        for (int &word : words)                                                                    \
            word = name(word, RP_CUDA_WARPS ? lane & (width > 32 ? 63 : 31) : lane, width);        \
        __builtin_memcpy(&value, words, sizeof value);                                             \
        return value;                                                                              \
    }                                                                                              \
    template <class T> RP_DEVICE T rp##name(T value, Lane lane, int width = rp_warp_size)          \
    {                                                                                              \
        return rp##name##_sync(0, value, lane, width);                                             \
    }
RP_SHUFFLE(__shfl, int)
RP_SHUFFLE(__shfl_up, unsigned)
RP_SHUFFLE(__shfl_down, unsigned)
RP_SHUFFLE(__shfl_xor, int)

RP_OVERRIDABLE void rp_sync_wave(unsigned long long = ~0ULL)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/* Calls `visit` with each of the lanes and the value that it holds. */
template <class T, class Visit>
RP_DEVICE void rp_each_lane(unsigned long long lanes, T value, Visit visit)
{
    for (unsigned long long rest = __ballot(1); rest; rest &= rest - 1) {
        int lane = __builtin_ctzll(rest);
        T other = rp__shfl(value, lane, rp_wave_size);
        if (lanes >> lane & 1) visit(lane, other);
    }
}

/* Those of the lanes that hold the same bits. */
template <class T> RP_DEVICE unsigned long long rp_matching(unsigned long long lanes, T value)
{
    static_assert(sizeof value <= 8, "a match takes at most 64 bits");
    unsigned long long bits = 0, same = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    rp_each_lane(lanes, bits, [&](int lane, unsigned long long other) {
        same |= (other == bits ? 1ULL : 0) << lane;
    });
    return same;
}

// clang-format off
RP_OVERRIDABLE unsigned rp_lane_id() { return __lane_id() - rp_warp_start(); }
RP_OVERRIDABLE unsigned long long rp_ballot(int vote) { return rp_mask_of(__ballot(vote)); }
RP_OVERRIDABLE int rp_any(int vote) { return rp_ballot(vote) != 0; }
RP_OVERRIDABLE int rp_all(int vote) { return rp_ballot(!vote) == 0; }
RP_OVERRIDABLE rp_mask rp_active_mask() { return rp_ballot(1); }
RP_OVERRIDABLE rp_mask rp_ballot_sync(unsigned long long mask, int vote) { return rp_ballot(vote) & mask; }
RP_OVERRIDABLE int rp_any_sync(unsigned long long mask, int vote) { return rp_ballot_sync(mask, vote) != 0; }
RP_OVERRIDABLE int rp_all_sync(unsigned long long mask, int vote) { return rp_ballot_sync(mask, !vote) == 0; }
RP_OVERRIDABLE int __uni_sync(unsigned long long mask, int vote) { return rp_all_sync(mask, vote) | rp_all_sync(mask, !vote); }
template <class T> RP_DEVICE rp_mask rp_match_any_sync(unsigned long long mask, T value)
{ return rp_mask_of(rp_matching(rp_lanes_of(mask), value)); }
// clang-format on

template <class T> RP_DEVICE rp_mask rp_match_all_sync(unsigned long long mask, T value, int *same)
{
    const rp_mask present = rp_ballot_sync(mask, 1);
    *same = rp_match_any_sync(mask, value) == present;
    return *same ? present : 0;
}

#define RP_REDUCE(name, start, next)                                                               \
    template <class T> RP_DEVICE T name(unsigned long long mask, T value)                          \
    {                                                                                              \
        T result = start;                                                                          \
        rp_each_lane(rp_lanes_of(mask), value, [&](int, T other) { result = next; });              \
        return result;                                                                             \
    }
RP_REDUCE(rp_reduce_add_sync, 0, result + other)
RP_REDUCE(rp_reduce_min_sync, value, other < result ? other : result)
RP_REDUCE(rp_reduce_max_sync, value, other > result ? other : result)
RP_REDUCE(rp_reduce_and_sync, value, (result & other))
RP_REDUCE(rp_reduce_or_sync, value, result | other)
RP_REDUCE(rp_reduce_xor_sync, 0, result ^ other)
