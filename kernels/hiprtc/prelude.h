/* What comes before every source that hiprtc compiles: the parts of CUDA that HIP lacks, or has
 * only in some releases. A wave runs in lockstep, so a mask only selects among the votes. */
#pragma once

#include <reprise/rtc/types.h>

typedef long clock_t;

#ifndef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif

#define RP_SHUFFLE(name, Lane)                                                                     \
    template <class T>                                                                             \
    RP_DEVICE T rp##name##_sync(unsigned long long, T value, Lane lane, int width = warpSize)      \
    {                                                                                              \
        int words[(sizeof(T) + 3) / 4] = {};                                                       \
        __builtin_memcpy(words, &value, sizeof value);                                             \
        for (int &word : words)                                                                    \
            word = name(word, lane, width);                                                        \
        __builtin_memcpy(&value, words, sizeof value);                                             \
        return value;                                                                              \
    }
RP_SHUFFLE(__shfl, int)
RP_SHUFFLE(__shfl_up, unsigned)
RP_SHUFFLE(__shfl_down, unsigned)
RP_SHUFFLE(__shfl_xor, int)

// clang-format off
RP_OVERRIDABLE unsigned long long rp_active_mask() { return __ballot(1); }
RP_OVERRIDABLE unsigned long long rp_ballot_sync(unsigned long long mask, int vote) { return __ballot(vote) & mask; }
RP_OVERRIDABLE int rp_any_sync(unsigned long long mask, int vote) { return rp_ballot_sync(mask, vote) != 0; }
RP_OVERRIDABLE int rp_all_sync(unsigned long long mask, int vote) { return rp_ballot_sync(mask, !vote) == 0; }
RP_OVERRIDABLE void __trap() { __builtin_trap(); }
RP_OVERRIDABLE void __nanosleep(unsigned) { __builtin_amdgcn_s_sleep(1); }
template <class T> RP_DEVICE T __ldcg(const T *from) { return *from; }
template <class T> RP_DEVICE T __ldcs(const T *from) { return *from; }
template <class T> RP_DEVICE T __ldca(const T *from) { return *from; }
template <class T> RP_DEVICE void __stcg(T *to, T value) { *to = value; }
template <class T> RP_DEVICE void __stcs(T *to, T value) { *to = value; }
template <class T, class U> RP_DEVICE T atomicAdd_block(T *to, U value) { return atomicAdd(to, T(value)); }
RP_OVERRIDABLE unsigned umin(unsigned a, unsigned b) { return a < b ? a : b; }
RP_OVERRIDABLE unsigned umax(unsigned a, unsigned b) { return a < b ? b : a; }
// clang-format on

#define RP_DOT_PRODUCT(Word, Byte)                                                                 \
    RP_OVERRIDABLE Word __dp4a(Word a, Word b, Word sum)                                           \
    {                                                                                              \
        for (int shift = 0; shift < 32; shift += 8)                                                \
            sum = Word(unsigned(sum) + Byte(a >> shift) * Byte(b >> shift));                       \
        return sum;                                                                                \
    }
RP_DOT_PRODUCT(int, int8_t)
RP_DOT_PRODUCT(unsigned, uint8_t)

/* For the 16-bit floats and their pairs, through the word that holds them. */
template <class T> RP_DEVICE T rp_atomic_add_narrow(T *to, T value)
{
    unsigned *word = (unsigned *)((size_t)to & ~size_t(3)), seen = *(volatile unsigned *)word;
    for (;;) {
        T old;
        unsigned next = seen, expected = seen;
        __builtin_memcpy((void *)&old, (char *)&seen + (size_t)to % 4, sizeof old);
        T sum = old + value;
        __builtin_memcpy((char *)&next + (size_t)to % 4, &sum, sizeof sum);
        if ((seen = atomicCAS(word, expected, next)) == expected) return old;
    }
}
#define RP_NARROW_ATOMIC(name, T)                                                                  \
    RP_OVERRIDABLE T name(T *to, T value)                                                          \
    {                                                                                              \
        return rp_atomic_add_narrow(to, value);                                                    \
    }
#define RP_NARROW_ATOMICS(T) RP_NARROW_ATOMIC(atomicAdd, T) RP_NARROW_ATOMIC(unsafeAtomicAdd, T)

RP_OVERRIDABLE void rp_sync_wave(unsigned long long = ~0ULL)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/* Calls `visit` with each lane of the mask and the value that it holds. */
template <class T, class Visit>
RP_DEVICE void rp_each_lane(unsigned long long mask, T value, Visit visit)
{
    for (unsigned long long rest = __ballot(1); rest; rest &= rest - 1) {
        int lane = __builtin_ctzll(rest);
        T other = rp__shfl_sync(mask, value, lane);
        if (mask >> lane & 1) visit(lane, other);
    }
}

template <class T> RP_DEVICE unsigned long long rp_match_any_sync(unsigned long long mask, T value)
{
    unsigned long long same = 0;
    rp_each_lane(mask, value,
                 [&](int lane, T other) { same |= (other == value ? 1ULL : 0) << lane; });
    return same;
}

#define RP_REDUCE(name, start, next)                                                               \
    template <class T> RP_DEVICE T name(unsigned long long mask, T value)                          \
    {                                                                                              \
        T result = start;                                                                          \
        rp_each_lane(mask, value, [&](int, T other) { result = next; });                           \
        return result;                                                                             \
    }
RP_REDUCE(rp_reduce_add_sync, 0, result + other)
RP_REDUCE(rp_reduce_min_sync, value, other < result ? other : result)
RP_REDUCE(rp_reduce_max_sync, value, other > result ? other : result)
