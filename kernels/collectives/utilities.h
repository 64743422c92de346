/* CUB's operators, traits and shuffles. */
#pragma once

#include <reprise/collectives/legacy.h>
#include <reprise/collectives/types.h>

// clang-format off
namespace cub
{

template <class K, class V> struct KeyValuePair {
    using Key = K;
    using Value = V;
    K key;
    V value;

    KeyValuePair() = default;
    RP_COLLECTIVE KeyValuePair(const K &its_key, const V &its_value) : key(its_key), value(its_value) {}
    RP_COLLECTIVE bool operator!=(const KeyValuePair &other) const { return key != other.key || value != other.value; }
};

/* A tie goes to the lesser key. */
#define RP_ARG_EXTREME(name, op) \
    struct name { \
        template <class K, class V> \
        RP_COLLECTIVE KeyValuePair<K, V> operator()(const KeyValuePair<K, V> &a, const KeyValuePair<K, V> &b) const \
        { return b.value op a.value || (b.value == a.value && b.key < a.key) ? b : a; } \
    };
RP_ARG_EXTREME(ArgMax, >) RP_ARG_EXTREME(ArgMin, <)

template <class To>
struct CastOp { template <class T> RP_COLLECTIVE To operator()(const T &x) const { return To(x); } };

template <int N> struct Log2 { static constexpr int VALUE = 1 + Log2<(N + 1) / 2>::VALUE; };
template <> struct Log2<1> { static constexpr int VALUE = 0; };
template <> struct Log2<0> : Log2<1> {};
template <int N> struct PowerOfTwo { static constexpr bool VALUE = (N & (N - 1)) == 0; };

RP_COLLECTIVE int RowMajorTid(int x, int y, int z)
{ return (z == 1 ? 0 : threadIdx.z * x * y) + (y == 1 ? 0 : threadIdx.y * x) + threadIdx.x; }

template <int Width> RP_COLLECTIVE rp::lane_mask WarpMask(unsigned warp)
{ return rp::first_lanes(Width) << (PowerOfTwo<Width>::VALUE && Width < rp::lanes ? warp * Width : 0); }

/* hipCUB takes no notice of the mask, which callers often keep in 32 bits. */
template <int Width, class T> RP_COLLECTIVE T ShuffleIndex(T value, int member, unsigned long long mask)
{
    return rp::shuffle(rp::lanes == 32 ? mask : rp::warp<Width>::mask(), value,
        rp::warp<Width>::start() + (member & (Width - 1)));
}

template <int Width, class T> RP_COLLECTIVE T ShuffleUp(T value, int distance, int first, unsigned long long mask)
{
    const int member = rp::warp<Width>::rank();
    return ShuffleIndex<Width>(value, member - distance >= (first & (Width - 1)) ? member - distance : member, mask);
}

template <int Width, class T> RP_COLLECTIVE T ShuffleDown(T value, int distance, int last, unsigned long long mask)
{
    const int member = rp::warp<Width>::rank();
    return ShuffleIndex<Width>(value, member + distance <= (last & (Width - 1)) ? member + distance : member, mask);
}

} // namespace cub
// clang-format on

namespace hipcub = cub;

#define HIPCUB_WARP_THREADS rp_collective::lanes
#define HIPCUB_DEVICE_WARP_THREADS rp_collective::lanes
