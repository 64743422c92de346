/* The types that several of CUB's classes name. */
#pragma once

#include <reprise/collectives/core.h>

// clang-format off
namespace RP_CUB
{

namespace rp = rp_collective;

using NullType = rp::nothing;
template <class T> struct Uninitialized : rp::raw<T> {};

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

/* Maps a number's bits to an unsigned integer with the same order, and back. A class is a 16-bit float. */
template <class T> struct Traits {
    static_assert(rp::traits::is_arithmetic<T>::value || sizeof(T) == 2,
                  "reprise declines: the kernel uses the radix order of a type that is no number");
    using UnsignedBits = rp::either<sizeof(T) <= 2, rp::either<sizeof(T) == 1, unsigned char, unsigned short>,
                                    rp::either<sizeof(T) == 4, unsigned, unsigned long long>>;
    static constexpr bool is_real = !rp::traits::is_integral<T>::value;
    static constexpr UnsignedBits sign = rp::traits::is_unsigned<T>::value ? 0 : 1ULL << (8 * sizeof(T) - 1);
    static constexpr UnsignedBits MAX_KEY = ~sign, LOWEST_KEY = is_real ? ~UnsignedBits(0) : sign;
    static constexpr UnsignedBits HIGH_BIT = 1ULL << (8 * sizeof(T) - 1);

    /* The largest float comes just before infinity. */
    static RP_COLLECTIVE T Max() { return from_bits(is_real ? bits_of_infinity() - 1 : MAX_KEY); }
    static RP_COLLECTIVE T Lowest() { return from_bits(is_real ? (bits_of_infinity() - 1) | sign : LOWEST_KEY); }

    static constexpr UnsignedBits TwiddleIn(UnsignedBits bits) { return is_real && bits & sign ? ~bits : bits ^ sign; }
    static constexpr UnsignedBits TwiddleOut(UnsignedBits bits)
    { return is_real && !(bits & sign) ? ~bits : bits ^ sign; }

private:
    static RP_COLLECTIVE T from_bits(UnsignedBits bits)
    {
        if (rp::traits::is_same<T, bool>::value) bits &= 1;
        T value;
        memcpy(static_cast<void *>(&value), &bits, sizeof value);
        return value;
    }
    static RP_COLLECTIVE UnsignedBits bits_of_infinity()
    {
        const rp::either<is_real, T, double> infinity(__builtin_huge_valf());
        UnsignedBits bits;
        memcpy(&bits, &infinity, sizeof bits);
        return bits;
    }
};

/* One value from each thread, in segments that the lanes of the first warp each go through. */
template <class T, int Threads, int = 0> struct BlockRakingLayout {
    static constexpr int SHARED_ELEMENTS = Threads;
    static constexpr int SEGMENT_LENGTH = rp::runs_in(Threads, rp::lanes);
    static constexpr int RAKING_THREADS = rp::runs_in(Threads, SEGMENT_LENGTH);
    static constexpr bool USE_SEGMENT_PADDING = SEGMENT_LENGTH > 2 && SEGMENT_LENGTH % 2 == 0;
    static constexpr int GRID_ELEMENTS = RAKING_THREADS * (SEGMENT_LENGTH + USE_SEGMENT_PADDING);
    static constexpr bool UNGUARDED = Threads % RAKING_THREADS == 0;
    struct alignas(16) alignas(T) grid { T items[GRID_ELEMENTS]; };
    struct TempStorage : rp::raw<grid> {};

    static RP_COLLECTIVE T *RakingPtr(TempStorage &storage, unsigned segment)
    { return storage.Alias().items + segment * (SEGMENT_LENGTH + USE_SEGMENT_PADDING); }
    static RP_COLLECTIVE T *PlacementPtr(TempStorage &storage, unsigned thread)
    { return RakingPtr(storage, thread / SEGMENT_LENGTH) + thread % SEGMENT_LENGTH; }
};

} // namespace RP_CUB
// clang-format on
