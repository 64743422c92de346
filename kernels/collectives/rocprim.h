/* rocPRIM's spelling of the block and warp primitives, for every compiler. */
#pragma once

#include <reprise/collectives/neighbours.h>
#include <reprise/collectives/scan.h>
#include <reprise/collectives/sort.h>

// clang-format off
namespace rocprim
{

namespace rp = rp_collective;

using empty_type = rp::nothing;

#define RP_ROCPRIM_FUNCTOR(name, Result, result) \
    template <class T = void> \
    struct name { constexpr Result operator()(const T &a, const T &b) const { return result; } }; \
    template <> struct name<void> { \
        template <class T> constexpr Result operator()(const T &a, const T &b) const { return result; } \
    };
RP_ROCPRIM_FUNCTOR(plus, T, a + b) RP_ROCPRIM_FUNCTOR(minus, T, a - b) RP_ROCPRIM_FUNCTOR(multiplies, T, a * b)
RP_ROCPRIM_FUNCTOR(maximum, T, a < b ? b : a) RP_ROCPRIM_FUNCTOR(minimum, T, a < b ? a : b)
RP_ROCPRIM_FUNCTOR(less, bool, a < b) RP_ROCPRIM_FUNCTOR(greater, bool, a > b)
RP_ROCPRIM_FUNCTOR(less_equal, bool, a <= b) RP_ROCPRIM_FUNCTOR(greater_equal, bool, a >= b)
RP_ROCPRIM_FUNCTOR(equal_to, bool, a == b) RP_ROCPRIM_FUNCTOR(not_equal_to, bool, a != b)
template <class T> constexpr T max(const T &a, const T &b) { return maximum<T>()(a, b); }
template <class T> constexpr T min(const T &a, const T &b) { return minimum<T>()(a, b); }

constexpr unsigned warp_size() { return rp::lanes; }
constexpr unsigned device_warp_size() { return rp::lanes; }
RP_COLLECTIVE unsigned lane_id() { return rp::lane(); }
RP_COLLECTIVE unsigned flat_block_thread_id() { return rp::thread(); }
RP_COLLECTIVE unsigned warp_id() { return rp::thread() / rp::lanes; }
RP_COLLECTIVE void syncthreads() { __syncthreads(); }

template <class Op, class T>
using if_operator = decltype(rp::traits::declval<Op &>()(rp::traits::declval<T &>(), rp::traits::declval<T &>()));

/* Each method has a form with no storage, which has shared memory of its own, as in rocPRIM. The arguments are the
 * template's head, the name, the parameters before and after the storage, and the body. */
#define RP_LIST(...) __VA_ARGS__
#define RP_WITH_STORAGE(head, name, before, after, ...) \
    RP_LIST head RP_COLLECTIVE void name(RP_LIST before, storage_type &storage RP_LIST after) { __VA_ARGS__; }
#define RP_METHOD(head, name, before, after, ...) \
    RP_WITH_STORAGE(head, name, before, after, __VA_ARGS__) \
    RP_LIST head RP_COLLECTIVE void name(RP_LIST before RP_LIST after) { __shared__ storage_type storage; __VA_ARGS__; }
#define RP_OF_VALUE (template <class Op = plus<T>, class = if_operator<Op, T>>)
#define RP_OF_ARRAY (template <unsigned Count, class Op = plus<T>, class = if_operator<Op, T>>)
#define RP_OP (, Op op = Op())
#define RP_BASE(...) using base = RP_CUB::__VA_ARGS__; using storage_type = typename base::TempStorage;

template <class T, unsigned Width = rp::lanes, bool ToAll = false> struct warp_reduce {
    RP_BASE(WarpReduce<T, Width>)
    RP_WITH_STORAGE(RP_OF_VALUE, reduce, (T in, T &out, int valid), RP_OP,
                    out = base(storage).Reduce(in, op, valid); if (ToAll) out = rp::warp<Width>::from(0, out))
    RP_WITH_STORAGE(RP_OF_VALUE, reduce, (T in, T &out), RP_OP, reduce(in, out, Width, storage, op))
    RP_WITH_STORAGE(RP_OF_VALUE, head_segmented_reduce, (T in, T &out, bool flag), RP_OP,
                    out = base(storage).HeadSegmentedReduce(in, flag, op))
    RP_WITH_STORAGE(RP_OF_VALUE, tail_segmented_reduce, (T in, T &out, bool flag), RP_OP,
                    out = base(storage).TailSegmentedReduce(in, flag, op))
};

enum class block_reduce_algorithm {
    raking_reduce_commutative_only, raking_reduce, using_warp_reduce, default_algorithm = using_warp_reduce
};

template <class T, unsigned X, block_reduce_algorithm How = block_reduce_algorithm::default_algorithm,
          unsigned Y = 1, unsigned Z = 1>
struct block_reduce {
    RP_BASE(BlockReduce<T, X, RP_CUB::BlockReduceAlgorithm(How), Y, Z>)
    RP_METHOD(RP_OF_VALUE, reduce, (T in, T &out), RP_OP, out = base(storage).Reduce(in, op))
    RP_METHOD(RP_OF_VALUE, reduce, (T in, T &out, unsigned valid), RP_OP, out = base(storage).Reduce(in, op, valid))
    RP_METHOD(RP_OF_ARRAY, reduce, (T (&in)[Count], T &out), RP_OP, out = base(storage).Reduce(in, op))
};

#define RP_SCANS(METHOD, head, ...) \
    METHOD(head, inclusive_scan, (__VA_ARGS__), RP_OP, base(storage).InclusiveScan(in, out, op)) \
    METHOD(head, inclusive_scan, (__VA_ARGS__, T &total), RP_OP, base(storage).InclusiveScan(in, out, op, total)) \
    METHOD(head, exclusive_scan, (__VA_ARGS__, T first), RP_OP, base(storage).ExclusiveScan(in, out, first, op)) \
    METHOD(head, exclusive_scan, (__VA_ARGS__, T first, T &total), RP_OP, \
        base(storage).ExclusiveScan(in, out, first, op, total))

template <class T, unsigned Width = rp::lanes> struct warp_scan {
    RP_BASE(WarpScan<T, Width>)
    RP_SCANS(RP_WITH_STORAGE, RP_OF_VALUE, T in, T &out)
    RP_WITH_STORAGE(RP_OF_VALUE, exclusive_scan, (T in, T &out), RP_OP, base(storage).ExclusiveScan(in, out, op))
    RP_WITH_STORAGE(RP_OF_VALUE, scan, (T in, T &inclusive, T &exclusive, T first), RP_OP,
                    inclusive_scan(in, inclusive, storage, op), exclusive_scan(in, exclusive, first, storage, op))
    RP_WITH_STORAGE(RP_OF_VALUE, scan, (T in, T &inclusive, T &exclusive, T first, T &total), RP_OP,
                    inclusive_scan(in, inclusive, total, storage, op),
                        exclusive_scan(in, exclusive, first, storage, op))
    RP_COLLECTIVE T broadcast(T in, unsigned member, storage_type &storage)
    { return base(storage).Broadcast(in, member); }
};

enum class block_scan_algorithm {
    reduce_then_scan = RP_CUB::BLOCK_SCAN_RAKING, using_warp_scan = RP_CUB::BLOCK_SCAN_WARP_SCANS,
    default_algorithm = using_warp_scan
};

template <class T, unsigned X, block_scan_algorithm How = block_scan_algorithm::default_algorithm,
          unsigned Y = 1, unsigned Z = 1>
struct block_scan {
    RP_BASE(BlockScan<T, X, RP_CUB::BlockScanAlgorithm(How), Y, Z>)
    RP_SCANS(RP_METHOD, RP_OF_VALUE, T in, T &out)
    RP_SCANS(RP_METHOD, RP_OF_ARRAY, T (&in)[Count], T (&out)[Count])
    RP_WITH_STORAGE((template <int = 0, class In, class Out, class Callback, class Op>), inclusive_scan,
        (const In &in, Out &out),
                    (, Callback &callback, Op op), base(storage).InclusiveScan(in, out, op, callback))
    RP_WITH_STORAGE((template <int = 0, class In, class Out, class Callback, class Op>), exclusive_scan,
        (const In &in, Out &out),
                    (, Callback &callback, Op op), base(storage).ExclusiveScan(in, out, op, callback))
};

#define RP_TRANSFERS(verb) \
    enum class block_##verb##_method { \
        block_##verb##_direct, block_##verb##_striped, block_##verb##_vectorize, block_##verb##_transpose, \
        block_##verb##_warp_transpose, default_method = block_##verb##_direct \
    };
RP_TRANSFERS(load) RP_TRANSFERS(store)

RP_DIRECT_TRANSFERS(block_load_direct_, block_store_direct_, blocked, rp::blocked<Count>{rank}, class T)
RP_DIRECT_TRANSFERS(block_load_direct_, block_store_direct_, striped, (rp::striped{rank, Threads}), int Threads,
    class T)

template <class T, unsigned X, unsigned Count, block_load_method How = block_load_method::default_method,
    unsigned Y = 1, unsigned Z = 1>
struct block_load {
    RP_BASE(BlockLoad<T, X, Count, RP_CUB::BlockLoadAlgorithm(How), Y, Z>)
    RP_METHOD((template <class In>), load, (In in, T (&items)[Count]), (), base(storage).Load(in, items))
    RP_METHOD((template <class In>), load, (In in, T (&items)[Count], unsigned valid), (),
        base(storage).Load(in, items, valid))
    RP_METHOD((template <class In, class Default>), load, (In in, T (&items)[Count], unsigned valid, Default rest), (),
              base(storage).Load(in, items, valid, rest))
};

template <class T, unsigned X, unsigned Count, block_store_method How = block_store_method::default_method,
    unsigned Y = 1, unsigned Z = 1>
struct block_store {
    using way = rp::transposer<T, Count, rp::block<X * Y * Z>, int(How)>;
    using storage_type = rp::raw<typename way::memory>;
    RP_METHOD((template <class Out>), store, (Out out, T (&items)[Count], unsigned valid), (),
              way::before_store(storage.Alias(), items), rp::store(way::places(), out, items, valid))
    RP_METHOD((template <class Out>), store, (Out out, T (&items)[Count]), (),
        store(out, items, X * Y * Z * Count, storage))
};

template <class T, unsigned X, unsigned Count, unsigned Y = 1, unsigned Z = 1> struct block_exchange {
    RP_BASE(BlockExchange<T, X, Count, false, Y, Z>)
#define RP_ROCPRIM_EXCHANGE(name, Name) \
    RP_METHOD((template <class Out>), name, (const T (&in)[Count], Out (&out)[Count]), (), base(storage).Name(in, out))
#define RP_ROCPRIM_SCATTER(name, Name) \
    RP_METHOD((template <class Out, class Rank>), name, \
        (const T (&in)[Count], Out (&out)[Count], const Rank (&ranks)[Count]), (), \
              base(storage).Name(in, out, ranks))
    RP_ROCPRIM_EXCHANGE(blocked_to_striped, BlockedToStriped)
    RP_ROCPRIM_EXCHANGE(blocked_to_warp_striped, BlockedToWarpStriped)
    RP_ROCPRIM_EXCHANGE(striped_to_blocked, StripedToBlocked)
    RP_ROCPRIM_EXCHANGE(warp_striped_to_blocked, WarpStripedToBlocked)
    RP_ROCPRIM_SCATTER(scatter_to_blocked, ScatterToBlocked) RP_ROCPRIM_SCATTER(scatter_to_striped, ScatterToStriped)
    RP_ROCPRIM_SCATTER(scatter_to_striped_guarded, ScatterToStripedGuarded)
    RP_DECLINED_METHOD(scatter_to_striped_flagged) RP_DECLINED_METHOD(scatter_to_warp_striped)
    RP_DECLINED_METHOD(gather_from_striped)
};

template <class Key, unsigned X, unsigned Count, class Value = empty_type, unsigned Y = 1, unsigned Z = 1, unsigned = 0>
struct block_radix_sort {
    RP_BASE(BlockRadixSort<Key, X * Y * Z, Count, Value>)
#define RP_BITS (, unsigned begin = 0, unsigned end = 8 * sizeof(Key))
#define RP_ROCPRIM_SORT(name, Name) \
    RP_METHOD((), name, (Key (&keys)[Count]), RP_BITS, base(storage).Name(keys, begin, end)) \
    RP_METHOD((), name, (Key (&keys)[Count], Value (&values)[Count]), RP_BITS, \
        base(storage).Name(keys, values, begin, end))
    RP_ROCPRIM_SORT(sort, Sort) RP_ROCPRIM_SORT(sort_to_striped, SortBlockedToStriped)
    RP_ROCPRIM_SORT(sort_desc, SortDescending) RP_ROCPRIM_SORT(sort_desc_to_striped, SortDescendingBlockedToStriped)
    RP_DECLINED_METHOD(sort_warp_striped_to_striped) RP_DECLINED_METHOD(sort_desc_warp_striped_to_striped)
};

template <class T, unsigned X, unsigned Y = 1, unsigned Z = 1> struct block_discontinuity {
    RP_BASE(BlockDiscontinuity<T, X, Y, Z>)
#define RP_ROCPRIM_FLAG(name, before, ...) \
    RP_METHOD((template <unsigned Count, class Flag, class Test>), name, (RP_LIST before, RP_ITEMS), (), \
        base(storage).__VA_ARGS__)
    RP_ROCPRIM_FLAG(flag_heads, (RP_FLAGS(heads)), FlagHeads(heads, items, test))
    RP_ROCPRIM_FLAG(flag_heads, (RP_FLAGS(heads), T before), FlagHeads(heads, items, test, before))
    RP_ROCPRIM_FLAG(flag_tails, (RP_FLAGS(tails)), FlagTails(tails, items, test))
    RP_ROCPRIM_FLAG(flag_tails, (RP_FLAGS(tails), T after), FlagTails(tails, items, test, after))
    RP_DECLINED_METHOD(flag_heads_and_tails)
};

} // namespace rocprim
// clang-format on
