/* The classes that load, store and rearrange a tile, in which each thread has the same number of
 * items. */
#pragma once

#include <reprise/collectives/types.h>

// clang-format off
namespace rp_collective
{

/* Arrangements: where in the tile a thread's item i belongs. A negative place is none. */
template <int Count> struct blocked {
    int rank;
    RP_COLLECTIVE int operator()(int i) const { return rank * Count + i; }
};
struct striped {
    int first, stride;
    RP_COLLECTIVE int operator()(int i) const { return first + i * stride; }
};
template <int Count> RP_COLLECTIVE striped warp_striped(int rank, int threads = 1 << 30)
{
    const int start = rank / lanes * lanes;
    return {start * Count + rank - start, least(lanes, threads - start)};
}
template <class Rank, class Flag = bool> struct ranked {
    const Rank *ranks;
    int size;
    bool negative_is_none;
    const Flag *flags;

    RP_COLLECTIVE int operator()(int i) const
    {
        if (flags ? !flags[i] : negative_is_none && ranks[i] < 0) return -1;
        require((unsigned long long)ranks[i] < size, "an exchange has rank %lld, outside its tile of %d items",
            (long long)ranks[i], size);
        return ranks[i];
    }
};

template <class Places, class In, class T, int Count> RP_COLLECTIVE void load(Places place, In in, T (&items)[Count])
{ for (int i = 0; i < Count; i++) items[i] = in[place(i)]; }
template <class Places, class In, class T, int Count>
RP_COLLECTIVE void load(Places place, In in, T (&items)[Count], int valid)
{ for (int i = 0; i < Count; i++) if (place(i) < valid) items[i] = in[place(i)]; }
template <class Places, class In, class T, int Count, class Default>
RP_COLLECTIVE void load(Places place, In in, T (&items)[Count], int valid, Default otherwise)
{
    for (T &item : items) item = otherwise;
    load(place, in, items, valid);
}
template <class Places, class Out, class T, int Count>
RP_COLLECTIVE void store(Places place, Out out, const T (&items)[Count], int valid = 0x7fffffff)
{ for (int i = 0; i < Count; i++) if (place(i) < valid) out[place(i)] = items[i]; }

/* Shared memory for `Size` items of a tile. A larger tile goes through it in turns. */
template <class T, int Count, int Size, int Spare = 0> struct alignas(T) alignas(Spare ? 1 : 16) tile {
    static constexpr bool is_padded = Count > 4 && (Count & (Count - 1)) == 0;
    T slots[Size + Spare + (is_padded ? (Size + Spare) / 32 : 0)];

    RP_COLLECTIVE T &operator[](int place) { return slots[is_padded ? place + place / 32 : place]; }

    /* `Group` are the threads that trade with each other. `in` and `out` may be the same. */
    template <class Group, int Turns = 1, class Out, class To, class From>
    RP_COLLECTIVE void move(const T (&in)[Count], Out (&out)[Count], To to, From from, bool waits_first = Turns > 1)
    {
        raw<T[Count]> given;
        for (int i = 0; i < Count; i++) given.Alias()[i] = in[i];
        for (int start = 0; start < Turns * Size; start += Size) {
            if (start || waits_first) __syncthreads();
            for (int i = 0; i < Count; i++)
                if (unsigned(to(i) - start) < Size) (*this)[to(i) - start] = given.Alias()[i];
            Group::sync();
            for (int i = 0; i < Count; i++) if (unsigned(from(i) - start) < Size) out[i] = (*this)[from(i) - start];
        }
    }
};

/* In the order of CUB's enumerations. */
enum transfer { as_blocked, as_striped, as_vectors, by_transpose, by_warp_transpose, by_warp_transpose_in_turns };

/* How a group's items lie in memory, and how they get from there to the blocked arrangement. */
template <class T, int Count, class Group, int How, int Spare = 0> struct transposer {
    static constexpr bool transposes = How >= by_transpose, within_warps = How >= by_warp_transpose;
    static constexpr int turns = How == by_warp_transpose_in_turns ? runs_in(Group::size, lanes) : 1;
    using traders = either<within_warps, warp<lanes>, Group>;
    using memory = either<transposes, tile<T, Count, (turns > 1 ? lanes : Group::size) * Count, Spare>, nothing>;

    static RP_COLLECTIVE striped places()
    {
        if (within_warps) return warp_striped<Count>(Group::rank(), Group::size);
        return How == as_striped || transposes ? striped{Group::rank(), Group::size} :
            striped{Group::rank() * Count, 1};
    }
    static RP_COLLECTIVE void after_load(memory &shared, T (&items)[Count])
    {
        if constexpr (transposes)
            shared.template move<traders, turns>(items, items, places(), blocked<Count>{Group::rank()});
    }
    static RP_COLLECTIVE void before_store(memory &shared, T (&items)[Count])
    {
        if constexpr (transposes)
            shared.template move<traders, turns>(items, items, blocked<Count>{Group::rank()}, places(), false);
    }
};

} // namespace rp_collective

namespace RP_CUB
{

#define RP_DIRECT_TRANSFERS(loader, storer, name, places, ...) \
    template <__VA_ARGS__, int Count, class In, class... Limit> \
    RP_COLLECTIVE void loader##name(int rank, In in, T (&items)[Count], Limit... limit) \
    { rp::load(places, in, items, limit...); } \
    template <__VA_ARGS__, int Count, class Out, class... Limit> \
    RP_COLLECTIVE void storer##name(int rank, Out out, T (&items)[Count], Limit... limit) \
    { rp::store(places, out, items, limit...); }
RP_DIRECT_TRANSFERS(LoadDirect, StoreDirect, Blocked, rp::blocked<Count>{rank}, class T)
RP_DIRECT_TRANSFERS(LoadDirect, StoreDirect, BlockedVectorized, rp::blocked<Count>{rank}, class T)
RP_DIRECT_TRANSFERS(LoadDirect, StoreDirect, Striped, (rp::striped{rank, Threads}), int Threads, class T)
RP_DIRECT_TRANSFERS(LoadDirect, StoreDirect, WarpStriped, rp::warp_striped<Count>(rank), class T)

enum BlockLoadAlgorithm {
    BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE, BLOCK_LOAD_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE,
    BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
    BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE, BLOCK_STORE_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE,
    BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};
enum WarpLoadAlgorithm { WARP_LOAD_DIRECT, WARP_LOAD_STRIPED, WARP_LOAD_VECTORIZE, WARP_LOAD_TRANSPOSE };
enum WarpStoreAlgorithm { WARP_STORE_DIRECT, WARP_STORE_STRIPED, WARP_STORE_VECTORIZE, WARP_STORE_TRANSPOSE };
enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM };

#define RP_LOADER(Class, ...) \
    using way = rp::transposer<T, Count, __VA_ARGS__>; \
    RP_TEMP_STORAGE(Class, typename way::memory) \
    template <class In, class... Limit> RP_COLLECTIVE void Load(In in, T (&items)[Count], Limit... limit) \
    { rp::load(way::places(), in, items, limit...), way::after_load(storage, items); }

template <class T, int X, int Count, BlockLoadAlgorithm How = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockLoad { RP_LOADER(BlockLoad, rp::block<X * Y * Z>, How) };

template <class T, int Count, WarpLoadAlgorithm How = WARP_LOAD_DIRECT, int Width = rp::lanes, int = 0>
struct WarpLoad { RP_LOADER(WarpLoad, rp::warp<Width>, How, 1) };

/* As in CUB, a store that transposes leaves the items transposed. */
template <class T, int X, int Count, BlockStoreAlgorithm How = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockStore {
    using way = rp::transposer<T, Count, rp::block<X * Y * Z>, How>;
    struct layout { typename way::memory tile; rp::either<way::transposes, int, char> valid; };
    RP_TEMP_STORAGE(BlockStore, rp::either<way::transposes, layout, rp::nothing>)

    template <class Out> RP_COLLECTIVE void Store(Out out, T (&items)[Count])
    {
        if constexpr (way::transposes) way::before_store(storage.tile, items);
        rp::store(way::places(), out, items);
    }

    template <class Out> RP_COLLECTIVE void Store(Out out, T (&items)[Count], int valid)
    {
        if constexpr (way::transposes) {
            way::before_store(storage.tile, items);
            /* CUB takes the first thread's count, behind a barrier that hipCUB does not have. */
            if (rp::lanes == 32) {
                if (rp::thread() == 0) storage.valid = valid;
                __syncthreads();
                valid = storage.valid;
            }
        }
        rp::store(way::places(), out, items, valid);
    }
};

template <class T, int Count, WarpStoreAlgorithm How = WARP_STORE_DIRECT, int Width = rp::lanes, int = 0>
struct WarpStore {
    using way = rp::transposer<T, Count, rp::warp<Width>, How, 1>;
    RP_TEMP_STORAGE(WarpStore, typename way::memory)

    template <class Out, class... Limit> RP_COLLECTIVE void Store(Out out, T (&items)[Count], Limit... limit)
    { way::before_store(storage, items), rp::store(way::places(), out, items, limit...); }
};

/* Each has a form that works in place. */
#define RP_EXCHANGE(name, Group, ...) \
    template <class Out> RP_COLLECTIVE void name(const T (&in)[Count], Out (&out)[Count]) \
    { storage.template move<Group, turns>(in, out, __VA_ARGS__); } \
    RP_COLLECTIVE void name(T (&items)[Count]) { name(items, items); }
#define RP_SCATTER(name, negative_is_none, from) \
    template <class Out, class Rank> \
    RP_COLLECTIVE void name(const T (&in)[Count], Out (&out)[Count], const Rank (&ranks)[Count]) \
    { storage.template move<group, turns>(in, out, \
        rp::ranked<Rank>{ranks, group::size * Count, negative_is_none, nullptr}, from); } \
    template <class Rank> RP_COLLECTIVE void name(T (&items)[Count], const Rank (&ranks)[Count]) \
    { name(items, items, ranks); }
#define RP_EXCHANGES \
    static RP_COLLECTIVE rp::blocked<Count> blocked() { return {group::rank()}; } \
    static RP_COLLECTIVE rp::striped striped() { return {group::rank(), group::size}; } \
    RP_EXCHANGE(BlockedToStriped, group, blocked(), striped()) \
    RP_EXCHANGE(StripedToBlocked, group, striped(), blocked()) \
    RP_SCATTER(ScatterToStriped, false, striped())

template <class T, int X, int Count, bool InTurns = false, int Y = 1, int Z = 1, int = 0> struct BlockExchange {
    using group = rp::block<X * Y * Z>;
    static constexpr int turns = InTurns ? rp::runs_in(group::size, rp::lanes) : 1;
    RP_TEMP_STORAGE(BlockExchange, rp::tile<T, Count, (turns > 1 ? rp::lanes : group::size) * Count>)

    RP_EXCHANGES
    RP_EXCHANGE(BlockedToWarpStriped, rp::warp<rp::lanes>, blocked(),
        rp::warp_striped<Count>(group::rank(), group::size), false)
    RP_EXCHANGE(WarpStripedToBlocked, rp::warp<rp::lanes>, rp::warp_striped<Count>(group::rank(), group::size),
        blocked())
    RP_SCATTER(ScatterToBlocked, false, blocked())
    RP_SCATTER(ScatterToStripedGuarded, true, striped())

    template <class Out, class Rank, class Flag>
    RP_COLLECTIVE void ScatterToStripedFlagged(const T (&in)[Count], Out (&out)[Count], const Rank (&ranks)[Count],
        const Flag (&flags)[Count])
    {
        const rp::ranked<Rank, Flag> places = {ranks, group::size * Count, false, flags};
        storage.template move<group, turns>(in, out, places, striped());
    }
    template <class Rank, class Flag>
    RP_COLLECTIVE void ScatterToStripedFlagged(T (&items)[Count], const Rank (&ranks)[Count],
        const Flag (&flags)[Count])
    { ScatterToStripedFlagged(items, items, ranks, flags); }
};

template <class T, int Count, int Width = rp::lanes, int = 0> struct WarpExchange {
    using group = rp::warp<Width>;
    static constexpr int turns = 1;
    RP_TEMP_STORAGE(WarpExchange, rp::tile<T, Count, Width * Count, 1>)

    RP_EXCHANGES
};

} // namespace RP_CUB
// clang-format on
