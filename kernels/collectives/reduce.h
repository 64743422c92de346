/* WarpReduce and BlockReduce. Values combine in CUB's order. */
#pragma once

#include <reprise/collectives/types.h>

// clang-format off
namespace rp_collective
{

template <class T, class Op> RP_COLLECTIVE T fold(const T *items, int count, Op op)
{
    T value = items[0];
    for (int i = 1; i < count; i++) value = op(value, T(items[i]));
    return value;
}

template <int Count, class T, class Op> RP_COLLECTIVE T reduce_items(const T (&items)[Count], Op op)
{ return fold(items, Count, op); }

/* CUB adds a thread's floats in a tree. */
template <int Count> RP_COLLECTIVE float reduce_items(const float (&items)[Count], sum)
{
    float sums[Count];
    for (int i = 0; i < Count; i++) sums[i] = items[i];
    for (int distance = 1; distance < Count; distance *= 2)
        for (int i = 0; i + distance < Count; i += 2 * distance) sums[i] += sums[i + distance];
    return sums[0];
}

/* Over the members from the caller up to `end`. */
template <class Warp, class T, class Op> RP_COLLECTIVE T reduce_lanes(T value, Op op, int end = Warp::size)
{
    const int member = Warp::rank();
    for (int distance = 1; distance < Warp::size; distance *= 2) {
        const bool has_partner = member + distance < least(end, Warp::size);
        const T other = Warp::from(has_partner ? member + distance : member, value);
        if (has_partner) value = op(value, other);
    }
    return value;
}

} // namespace rp_collective

namespace RP_CUB
{

template <class T, int Width = rp::lanes, int = 0> struct WarpReduce {
    RP_TEMP_STORAGE(WarpReduce, rp::nothing)
    using warp = rp::warp<Width>;

    template <class Op> RP_COLLECTIVE T Reduce(T value, Op op, int valid = Width)
    {
        value = rp::reduce_lanes<warp>(value, op, valid);
        if (warp::rank() == 0) return value;
        return rp::undefined(value, "the result of a warp's reduction in a lane other than the first");
    }
    template <int Count, class Op> RP_COLLECTIVE T Reduce(const T (&items)[Count], Op op)
    { return Reduce(rp::reduce_items(items, op), op); }

    template <class Flag, class Op> RP_COLLECTIVE T TailSegmentedReduce(T value, Flag is_tail, Op op)
    { return in_segments(value, rp::vote(warp::mask(), is_tail), op); }
    template <class Flag, class Op> RP_COLLECTIVE T HeadSegmentedReduce(T value, Flag is_head, Op op)
    { return in_segments(value, rp::vote(warp::mask(), is_head) >> 1, op); }
    template <class Flag> RP_COLLECTIVE T TailSegmentedSum(T value, Flag is_tail)
    { return TailSegmentedReduce(value, is_tail, rp::sum()); }
    template <class Flag> RP_COLLECTIVE T HeadSegmentedSum(T value, Flag is_head)
    { return HeadSegmentedReduce(value, is_head, rp::sum()); }

    struct greater { RP_COLLECTIVE T operator()(const T &a, const T &b) const { return a < b ? b : a; } };
    struct lesser { RP_COLLECTIVE T operator()(const T &a, const T &b) const { return b < a ? b : a; } };
#define RP_NAMED_REDUCTION(name, op) \
    RP_COLLECTIVE T name(T value, int valid = 1 << 30) { return Reduce(value, op, valid); } \
    template <int Count> RP_COLLECTIVE T name(const T (&items)[Count]) { return Reduce(items, op); }
    RP_NAMED_REDUCTION(Sum, rp::sum()) RP_NAMED_REDUCTION(Max, greater()) RP_NAMED_REDUCTION(Min, lesser())

    template <class Op> RP_COLLECTIVE T in_segments(T value, rp::lane_mask tails, Op op)
    {
        const int member = warp::rank();
        int last = member;
        tails >>= warp::start();
        while (last < Width - 1 && !(tails >> last & 1)) last++;
        value = rp::reduce_lanes<warp>(value, op, last + 1);
        if (member == 0 || (tails >> (member - 1) & 1)) return value;
        return rp::undefined(value, "the result of a segmented reduction in a lane that starts no segment");
    }
};

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };

template <class T, int X, BlockReduceAlgorithm Algorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 0>
struct BlockReduce {
    static constexpr int threads = X * Y * Z, warps = rp::runs_in(threads, rp::lanes);
    static constexpr bool by_warps = Algorithm == BLOCK_REDUCE_WARP_REDUCTIONS;
    using raking = BlockRakingLayout<T, threads>;
    struct as_in_cub { char unused[warps]; T totals[warps], spare; };
    struct as_in_hipcub { T totals[warps]; };
    using of_warps = rp::either<rp::lanes == 32, as_in_cub, as_in_hipcub>;
    using layout = rp::either<by_warps, of_warps, typename raking::TempStorage>;
    RP_TEMP_STORAGE(BlockReduce, layout)

    template <class Op> RP_COLLECTIVE T Reduce(T value, Op op, int valid = threads)
    {
        value = reduce(storage, value, op, rp::least(valid, threads));
        if (rp::thread() == 0) return value;
        return rp::undefined(value, "the result of a block's reduction in a thread other than the first");
    }
    template <int Count, class Op> RP_COLLECTIVE T Reduce(const T (&items)[Count], Op op)
    { return Reduce(rp::reduce_items(items, op), op); }
    RP_NAMED_REDUCTION(Sum, rp::sum())

    template <class Op> static RP_COLLECTIVE T reduce(of_warps &shared, T value, Op op, int valid)
    {
        const int warp = rp::thread() / rp::lanes;
        value = rp::reduce_lanes<rp::warp<rp::least(threads, rp::lanes)>>(value, op, valid - warp * rp::lanes);
        if (rp::lane() == 0) shared.totals[warp] = value;
        __syncthreads();
        for (int other = 1; rp::thread() == 0 && other * rp::lanes < valid; other++)
            value = op(value, T(shared.totals[other]));
        return value;
    }

    template <class Op> static RP_COLLECTIVE T reduce(typename raking::TempStorage &grid, T value, Op op, int valid)
    {
        constexpr int length = raking::SEGMENT_LENGTH;
        using rakers = rp::warp<raking::RAKING_THREADS>;
        const int thread = rp::thread();
        if (warps == 1) return rp::reduce_lanes<rakers>(value, op, valid);
        /* Where the order is free, the first warp keeps its own values. */
        const bool keeps =
            Algorithm == BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY && threads % rp::lanes == 0 && valid == threads;
        if (!keeps) *raking::PlacementPtr(grid, thread) = value;
        else if (thread >= rp::lanes) raking::RakingPtr(grid, 0)[thread - rp::lanes] = value;
        __syncthreads();
        if (thread >= rakers::size) return value;
        if (keeps) {
            rp::raw<T[length]> memory;
            T (&items)[length] = memory.Alias();
            items[0] = value;
            for (int i = 1; i < length; i++) items[i] = raking::RakingPtr(grid, 0)[thread * (length - 1) + i - 1];
            return rp::reduce_lanes<rakers>(rp::reduce_items(items, op), op);
        }
        if (thread * length < valid)
            value = rp::fold(raking::RakingPtr(grid, thread), rp::least(length, valid - thread * length), op);
        rakers::sync();
        return rp::reduce_lanes<rakers>(value, op, rp::runs_in(valid, length));
    }
};

} // namespace RP_CUB
// clang-format on
