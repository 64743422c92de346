/* The block and warp reductions of CUB and hipCUB, for the host and hiprtc. As there, only the
 * first thread's result means anything. Values combine in a tree within a wave, then from wave to
 * wave. */
#pragma once

#ifdef __HIP__
#define RP_CUB_FUNCTION RP_DEVICE
#define RP_FROM_LANE rp__shfl_sync
#define RP_WAVE rp_warp_size
#else
#define RP_CUB_FUNCTION RP_INLINE
#define RP_FROM_LANE __shfl_sync
#endif

// clang-format off
namespace cub
{

enum BlockReduceAlgorithm {
    BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS
};

struct Sum { template <class T> RP_CUB_FUNCTION T operator()(const T &a, const T &b) const { return a + b; } };
struct Max { template <class T> RP_CUB_FUNCTION T operator()(const T &a, const T &b) const { return b > a ? b : a; } };
struct Min { template <class T> RP_CUB_FUNCTION T operator()(const T &a, const T &b) const { return b < a ? b : a; } };

RP_CUB_FUNCTION int rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

/* Over the caller's run of `width` lanes, of which the first `valid` count. */
template <class T, class Operation> RP_CUB_FUNCTION T over_lanes(T value, Operation operation, int width, int valid)
{
    const int lane = rank_in_block() % RP_WAVE, member = lane % width;
    const unsigned long long lanes = ~0ULL >> (64 - width) << (lane - member);
    for (int distance = 1; distance < width; distance *= 2) {
        const bool has_partner = member + distance < valid;
        int words[(sizeof(T) + 3) / 4] = {};
        __builtin_memcpy(words, &value, sizeof value);
        for (int &word : words) word = RP_FROM_LANE(lanes, word, has_partner ? lane + distance : lane);
        T other = value;
        __builtin_memcpy((void *)&other, words, sizeof value);
        if (has_partner) value = operation(value, other);
    }
    return value;
}

template <class T, int Width = RP_WAVE, int = 0> struct WarpReduce {
    struct TempStorage {};

    RP_CUB_FUNCTION WarpReduce(TempStorage &) {}
    template <class Operation> RP_CUB_FUNCTION T Reduce(T value, Operation operation, int valid = Width)
    { return over_lanes(value, operation, Width, valid < Width ? valid : Width); }
    RP_CUB_FUNCTION T Sum(T value, int valid = Width) { return Reduce(value, cub::Sum(), valid); }
};

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 0>
struct BlockReduce {
    static constexpr int threads = X * Y * Z;
    struct TempStorage { alignas(T) char waves[(threads + RP_WAVE - 1) / RP_WAVE][sizeof(T)]; };
    TempStorage &storage;

    static RP_CUB_FUNCTION TempStorage &own_storage() { __shared__ TempStorage own; return own; }
    RP_CUB_FUNCTION BlockReduce() : storage(own_storage()) {}
    RP_CUB_FUNCTION BlockReduce(TempStorage &given) : storage(given) {}

    template <class Operation> RP_CUB_FUNCTION T Reduce(T value, Operation operation, int valid = threads)
    {
        const int rank = rank_in_block(), count = valid < threads ? valid : threads;
        const int left = count - rank / RP_WAVE * RP_WAVE;
        value = over_lanes(value, operation, RP_WAVE, left < RP_WAVE ? left : RP_WAVE);
        if (rank % RP_WAVE == 0) __builtin_memcpy(storage.waves[rank / RP_WAVE], &value, sizeof value);
        __syncthreads();
        for (int wave = 1; rank == 0 && wave * RP_WAVE < count; wave++) {
            T other = value;
            __builtin_memcpy((void *)&other, storage.waves[wave], sizeof value);
            value = operation(value, other);
        }
        return value;
    }

    template <int Count, class Operation> RP_CUB_FUNCTION T Reduce(T (&items)[Count], Operation operation)
    {
        T value = items[0];
        for (int i = 1; i < Count; i++) value = operation(value, items[i]);
        return Reduce(value, operation);
    }

    RP_CUB_FUNCTION T Sum(T value, int valid = threads) { return Reduce(value, cub::Sum(), valid); }
    template <int Count> RP_CUB_FUNCTION T Sum(T (&items)[Count]) { return Reduce(items, cub::Sum()); }
};

} // namespace cub
// clang-format on

namespace hipcub = cub;
