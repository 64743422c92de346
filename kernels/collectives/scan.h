/* WarpScan and BlockScan. Values combine in CUB's order. */
#pragma once

#include <reprise/collectives/reduce.h>

// clang-format off
namespace rp_collective
{

/* What comes before a thread's values, if anything does. */
template <class T> struct prefix {
    T value;
    bool exists;

    template <class Op> RP_COLLECTIVE T then(const T &next, Op op) const { return exists ? T(op(value, next)) : next; }
    template <class Op> RP_COLLECTIVE prefix then(const prefix &next, Op op) const
    { return next.exists ? prefix{then(next.value, op), true} : *this; }
    RP_COLLECTIVE T result() const
    { return exists ? value : undefined(value, "the first result of an exclusive scan with no initial value"); }
};

template <class T> struct scanned {
    prefix<T> before;
    T through, total;

    template <class Op> RP_COLLECTIVE scanned after(const prefix<T> &start, Op op) const
    { return {start.then(before, op), start.then(through, op), total}; }
};

template <class Warp, class T, class Op> RP_COLLECTIVE scanned<T> scan_lanes(T value, Op op)
{
    const int member = Warp::rank();
    for (int distance = 1; distance < Warp::size; distance *= 2) {
        const T other = Warp::from(member < distance ? member : member - distance, value);
        if (member >= distance) value = op(other, value);
    }
    const T before = Warp::from(member ? member - 1 : 0, value);
    return {{before, member > 0}, value, Warp::from(Warp::size - 1, value)};
}

/* `in` and `out` may be the same. */
template <bool Inclusive, class T, class Op>
RP_COLLECTIVE void scan_items(const T *in, T *out, int count, prefix<T> before, Op op)
{
    for (int i = 0; i < count; i++) {
        const T through = before.then(T(in[i]), op);
        out[i] = Inclusive ? through : before.exists ? before.value : through;
        before = {through, true};
    }
}

/* The three ways to start a scan. Each gives the prefix from the total. A callback runs in every lane of the first
 * warp, and the first lane's answer counts. */
struct from_nothing {
    static constexpr bool calls = false, exists = false;
    template <class Warp, class T> RP_COLLECTIVE prefix<T> get(const T &total) const { return {total, false}; }
};
template <class T> struct from_value {
    static constexpr bool calls = false, exists = true;
    T value;
    template <class Warp> RP_COLLECTIVE prefix<T> get(const T &) const { return {value, true}; }
};
template <class Callback> struct from_callback {
    static constexpr bool calls = true, exists = true;
    Callback &callback;
    template <class Warp, class T> RP_COLLECTIVE prefix<T> get(T total) const
    { return {Warp::from(0, T(callback(total))), true}; }
};

} // namespace rp_collective

/* The methods that both classes have, over a member `scan`. An item is a value or, in a block, an array. */
#define RP_SCAN(...) template <int = 0, __VA_ARGS__, class Out> RP_COLLECTIVE void
#define RP_SCAN_METHODS(Kind, inclusive, start_of_sums) \
    RP_SCAN(class In) Kind##Sum(const In &in, Out &out) \
    { scan<inclusive>(in, out, rp::sum(), start_of_sums, nullptr); } \
    RP_SCAN(class In) Kind##Sum(const In &in, Out &out, T &total) \
    { scan<inclusive>(in, out, rp::sum(), start_of_sums, &total); } \
    RP_SCAN(class In, class Op) Kind##Scan(const In &in, Out &out, Op op) \
    { scan<inclusive>(in, out, op, rp::from_nothing(), nullptr); } \
    RP_SCAN(class In, class Op) Kind##Scan(const In &in, Out &out, Op op, T &total) \
    { scan<inclusive>(in, out, op, rp::from_nothing(), &total); } \
    RP_SCAN(class In, class Op) Kind##Scan(const In &in, Out &out, T first, Op op) \
    { scan<inclusive>(in, out, op, rp::from_value<T>{first}, nullptr); } \
    RP_SCAN(class In, class Op) Kind##Scan(const In &in, Out &out, T first, Op op, T &total) \
    { scan<inclusive>(in, out, op, rp::from_value<T>{first}, &total); }
#define RP_CALLBACK_METHODS(Kind, inclusive) \
    RP_SCAN(class In, class Op, class Callback) Kind##Scan(const In &in, Out &out, Op op, Callback &callback) \
    { scan<inclusive>(in, out, op, rp::from_callback<Callback>{callback}, nullptr); } \
    RP_SCAN(class In, class Callback) Kind##Sum(const In &in, Out &out, Callback &callback) \
    { Kind##Scan(in, out, rp::sum(), callback); }

namespace RP_CUB
{

template <class T, int Width = rp::lanes, int = 0> struct WarpScan {
    RP_TEMP_STORAGE(WarpScan, rp::nothing)
    using warp = rp::warp<Width>;

    RP_SCAN_METHODS(Inclusive, true, rp::from_nothing())
    RP_SCAN_METHODS(Exclusive, false, rp::from_value<T>{T()})
    template <class Op> RP_COLLECTIVE void Scan(T value, T &inclusive, T &exclusive, Op op)
    { InclusiveScan(value, inclusive, op), ExclusiveScan(value, exclusive, op); }
    template <class Op> RP_COLLECTIVE void Scan(T value, T &inclusive, T &exclusive, T first, Op op)
    { InclusiveScan(value, inclusive, first, op), ExclusiveScan(value, exclusive, first, op); }
    RP_COLLECTIVE T Broadcast(T value, unsigned member) { return warp::from(member % Width, value); }
    RP_DECLINED_METHOD(InclusiveScanPartial) RP_DECLINED_METHOD(ExclusiveScanPartial) RP_DECLINED_METHOD(ScanPartial)

    template <bool Inclusive, class Op, class Start>
    RP_COLLECTIVE void scan(T value, T &out, Op op, Start start, T *total)
    {
        const rp::scanned<T> alone = rp::scan_lanes<warp>(value, op);
        const rp::scanned<T> all = alone.after(start.template get<warp>(alone.total), op);
        out = Inclusive ? all.through : all.before.result();
        if (total) *total = all.total;
    }
};

template <class T, int X, BlockScanAlgorithm Algorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, int = 0>
struct BlockScan {
    static constexpr int threads = X * Y * Z, warps = rp::runs_in(threads, rp::lanes);
    using raking = BlockRakingLayout<T, threads>;
    struct of_warps { T totals[warps]; char unused[warps]; T start; };
    union padded { rp::raw<of_warps> used; alignas(16) char whole[rp::runs_in(sizeof(of_warps), 32) * 32]; };
    struct of_rakers { char unused; typename raking::TempStorage grid; T total; };
    using layout = rp::either<Algorithm == BLOCK_SCAN_WARP_SCANS && threads % rp::lanes == 0, padded, of_rakers>;
    RP_TEMP_STORAGE(BlockScan, layout)

    RP_SCAN_METHODS(Inclusive, true, rp::from_nothing()) RP_CALLBACK_METHODS(Inclusive, true)
    RP_SCAN_METHODS(Exclusive, false, rp::from_value<T>{T()}) RP_CALLBACK_METHODS(Exclusive, false)

    template <bool Inclusive, class Op, class Start>
    RP_COLLECTIVE void scan(T value, T &out, Op op, Start start, T *total)
    { out = across<Inclusive>(storage, value, op, start, total).result(); }

    template <bool Inclusive, int Count, class Op, class Start>
    RP_COLLECTIVE void scan(const T (&in)[Count], T (&out)[Count], Op op, Start start, T *total)
    {
        if (Count == 1) return scan<Inclusive>(in[0], out[0], op, start, total);
        const rp::prefix<T> before = across<false>(storage, rp::reduce_items(in, op), op, start, total);
        rp::scan_items<Inclusive>(in, out, Count, before, op);
        if (!Inclusive) out[0] = before.result();
    }

    template <bool Inclusive> static RP_COLLECTIVE rp::prefix<T> chosen(const rp::scanned<T> &all, T *total)
    {
        if (total) *total = all.total;
        return Inclusive ? rp::prefix<T>{all.through, true} : all.before;
    }

    template <bool Inclusive, class Op, class Start>
    static RP_COLLECTIVE rp::prefix<T> across(padded &memory, T value, Op op, Start start, T *total)
    {
        using warp = rp::warp<rp::lanes>;
        of_warps &shared = memory.used.Alias();
        const int own = rp::thread() / rp::lanes;
        rp::scanned<T> all = rp::scan_lanes<warp>(value, op);
        if (rp::lane() == rp::lanes - 1) shared.totals[own] = all.total;
        __syncthreads();
        const rp::prefix<T> earlier = {rp::fold(shared.totals, own, op), own > 0};
        all.total = rp::fold(shared.totals, warps, op);
        if (!Start::calls)
            return chosen<Inclusive>(all.after(start.template get<warp>(all.total).then(earlier, op), op), total);
        if (own == 0) value = start.template get<warp>(all.total).value;
        if (rp::thread() == 0) shared.start = value;
        __syncthreads();
        return chosen<Inclusive>(all.after(earlier, op).after({shared.start, true}, op), total);
    }

    template <bool Inclusive, class Op, class Start>
    static RP_COLLECTIVE rp::prefix<T> across(of_rakers &shared, T value, Op op, Start start, T *total)
    {
        using rakers = rp::warp<raking::RAKING_THREADS>;
        const int thread = rp::thread();
        const int count = rp::least(raking::SEGMENT_LENGTH, threads - thread * raking::SEGMENT_LENGTH);
        if (warps == 1) {
            const rp::scanned<T> all = rp::scan_lanes<rakers>(value, op);
            return chosen<Inclusive>(all.after(start.template get<rakers>(all.total), op), total);
        }
        T &place = *raking::PlacementPtr(shared.grid, thread);
        place = value;
        __syncthreads();
        if (thread < rakers::size) {
            T *segment = raking::RakingPtr(shared.grid, thread);
            const rp::scanned<T> all = rp::scan_lanes<rakers>(rp::fold(segment, count, op), op);
            rp::scan_items<Inclusive>(segment, segment, count,
                start.template get<rakers>(all.total).then(all.before, op), op);
            if (total && thread == 0) shared.total = all.total;
        }
        __syncthreads();
        if (total) *total = shared.total;
        return {place, Inclusive || Start::exists || thread > 0};
    }
};

} // namespace RP_CUB
// clang-format on
