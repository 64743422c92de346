/* cooperative_groups.h with its reduce.h, scan.h and memcpy_async.h, and HIP's counterpart. */
#pragma once

#include <reprise/host/language.h>
#include <reprise/host/language/async_copies.h>

namespace reprise
{

/* Who is in a group, as one of its threads sees it. */
struct membership {
    enum kind_of_group { GRID, BLOCK, WAVES, LANES } kind;
    u64 rank, size;
    u64 lanes = 0;                     /* for LANES; WAVES is a tile of several whole waves */
    unsigned part = 0, part_count = 1; /* among the groups that its parent was cut into */

    static RP_INLINE membership of_lanes(u64 lanes, unsigned part = 0, unsigned part_count = 1)
    {
        const u64 rank = __popcll(lanes & __lanemask_lt());
        return {LANES, rank, u64(__popcll(lanes)), lanes, part, part_count};
    }

    /* The caller's run of `count` members. */
    RP_INLINE membership tile(unsigned count) const
    {
        if (count == 0 || (count & (count - 1)))
            violation("a tile has %u threads, which is not a power of two", count);
        const unsigned index = unsigned(rank / count), tiles = unsigned((size + count - 1) / count);
        if (count > RP_WAVE) return {WAVES, rank % count, count, 0, index, tiles};
        if (kind != LANES) {
            const u64 run = ~0ull >> (64 - count) << (lane_id() & -count);
            return {LANES, lane_id() % count, count, run, index, tiles};
        }
        return of_lanes(lanes_of(~0ull >> (64 - count) << index * count), index, tiles);
    }

    /* From a bit for each member to a bit for each lane, and back. */
    u64 lanes_of(u64 members) const
    {
        u64 found = 0;
        for (u64 rest = lanes; rest; rest &= rest - 1, members >>= 1)
            if (members & 1) found |= rest & -rest;
        return found;
    }

    lane_mask members_of(u64 some_lanes) const
    {
        lane_mask found = 0, member = 1;
        for (u64 rest = lanes; rest; rest &= rest - 1, member <<= 1)
            if (some_lanes & rest & -rest) found |= member;
        return found;
    }

    RP_INLINE const uint64_t *exchange_between_waves(u64 offer) const
    {
        return tile_exchange(unsigned(thread_rank() - rank), unsigned(size), offer);
    }

    RP_INLINE void sync(unsigned site) const
    {
        if (kind == GRID) grid_barrier(site);
        if (kind == BLOCK) block_barrier(site);
        if (kind == WAVES) exchange_between_waves(0);
        if (kind == LANES) __syncwarp(lanes);
    }

    template <class T> RP_INLINE T from_member(T value, u64 member) const
    {
        if (kind == WAVES)
            return traded(value, [&](u64 word) { return exchange_between_waves(word)[member]; });
        const unsigned first = __builtin_ctzll(lanes);
        const bool contiguous = lanes >> first == ~0ull >> (64 - size);
        return from_lane(masked{lanes}, value,
                         contiguous ? first + member : __builtin_ctzll(lanes_of(1ull << member)));
    }

    bool any(bool predicate) const
    {
        if (kind == LANES) return __any_sync(lanes, predicate);
        const uint64_t *offers = exchange_between_waves(predicate);
        for (u64 member = 0; member < size; member++)
            if (offers[member]) return true;
        return false;
    }
};

template <class T> RP_INLINE T volume(dim3 extent)
{
    return T(extent.x) * extent.y * extent.z;
}

RP_INLINE u64 block_rank()
{
    return (u64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

} // namespace reprise

namespace cooperative_groups
{

struct thread_group {
    reprise::membership members;

    RP_INLINE explicit thread_group(const reprise::membership &members_) : members(members_) {}
    RP_INLINE unsigned long long thread_rank() const { return members.rank; }
    RP_INLINE unsigned long long size() const { return members.size; }
    RP_INLINE unsigned long long num_threads() const { return members.size; }
    RP_INLINE bool is_valid() const { return true; }
    RP_INLINE void sync(RP_SITE) const
    {
        /* With CUDA 13.0 that does not wait for the grid at all. */
        if (members.kind == reprise::membership::GRID)
            reprise::decline("the kernel synchronises its grid through a plain thread_group");
        members.sync(site);
    }
};

struct grid_group : thread_group {
    RP_INLINE grid_group() : thread_group({reprise::membership::GRID, thread_rank(), size()}) {}
    RP_INLINE void sync(RP_SITE) const { members.sync(site); }
    struct arrival_token {
    };
    RP_INLINE arrival_token barrier_arrive() const { return {}; }
    RP_INLINE void barrier_wait(arrival_token &&, RP_SITE) const { sync(site); }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
    static dim3 block_index() { return blockIdx; }
    static unsigned long long block_rank() { return reprise::block_rank(); }
    static unsigned long long num_blocks() { return reprise::volume<reprise::u64>(gridDim); }
    static unsigned long long size() { return num_blocks() * reprise::block_size(); }
    static unsigned long long num_threads() { return size(); }

    static unsigned long long thread_rank()
    {
        return block_rank() * reprise::block_size() + reprise::thread_rank();
    }

    static dim3 dim_threads()
    {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }

    static dim3 thread_index()
    {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

struct thread_block : thread_group {
    RP_INLINE thread_block() : thread_group({reprise::membership::BLOCK, thread_rank(), size()}) {}
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_dim() { return blockDim; }
    static dim3 dim_threads() { return blockDim; }
    static unsigned thread_rank() { return reprise::thread_rank(); }
    static unsigned size() { return reprise::block_size(); }
    static unsigned num_threads() { return size(); }
    static RP_INLINE void sync(RP_SITE) { __syncthreads(site); }
};

/* A group whose threads can trade values. Distances and masks count members, not lanes. */
struct coalesced_group : thread_group {
    using thread_group::thread_group;
    unsigned thread_rank() const { return unsigned(members.rank); }
    unsigned size() const { return unsigned(members.size); }
    unsigned num_threads() const { return size(); }
    unsigned meta_group_rank() const { return members.part; }
    unsigned meta_group_size() const { return members.part_count; }
    int any(int predicate) const { return members.any(predicate); }
    int all(int predicate) const { return !members.any(!predicate); }

    template <class T> T shfl(T value, unsigned member) const
    {
        return members.from_member(value, member % size());
    }

    template <class T> T shfl_up(T value, unsigned delta) const
    {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }

    template <class T> T shfl_down(T value, unsigned delta) const
    {
        return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
    }

    reprise::lane_mask ballot(int predicate) const
    {
        return members.members_of(__ballot_sync(members.lanes, predicate));
    }

    template <class T> reprise::lane_mask match_any(T value) const
    {
        return members.members_of(__match_any_sync(members.lanes, value));
    }

    template <class T> reprise::lane_mask match_all(T value, int &out_same) const
    {
        return members.members_of(__match_all_sync(members.lanes, value, &out_same));
    }
};

template <unsigned Size, class Parent = void> struct thread_block_tile : coalesced_group {
    static_assert(Size && !(Size & (Size - 1)), "a tile's size must be a power of two");

    using coalesced_group::coalesced_group;
    template <class Other>
    thread_block_tile(const thread_block_tile<Size, Other> &tile) : coalesced_group(tile.members)
    {
    }

    static constexpr unsigned size() { return Size; }
    static constexpr unsigned num_threads() { return Size; }

    template <class T> T shfl_xor(T value, unsigned bits) const
    {
        if (Size > RP_WAVE) return shfl(value, thread_rank() ^ bits);
        return reprise::from_lane(reprise::masked{members.lanes}, value,
                                  reprise::lane_across(bits, Size));
    }
};

/* A GPU needs this for tiles of several waves. */
template <unsigned... Sizes> struct block_tile_memory {
};

// clang-format off
RP_INLINE grid_group this_grid() { return {}; }
RP_INLINE thread_block this_thread_block() { return {}; }
template <unsigned... Sizes> RP_INLINE thread_block this_thread_block(block_tile_memory<Sizes...> &) { return {}; }
RP_INLINE thread_block_tile<1> this_thread() { return thread_block_tile<1>(thread_block().members.tile(1)); }
RP_INLINE coalesced_group coalesced_threads(RP_SITE)
{ return coalesced_group(reprise::membership::of_lanes(__activemask(site))); }

template <class Group> RP_INLINE void sync(const Group &group, RP_SITE) { group.sync(site); }
template <class Group> RP_INLINE void synchronize(const Group &group, RP_SITE) { group.sync(site); }
template <class Group> RP_INLINE auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> RP_INLINE auto group_size(const Group &group) { return group.size(); }

template <unsigned Size, class Parent> RP_INLINE auto tiled_partition(const Parent &parent)
{ return thread_block_tile<Size, Parent>(parent.members.tile(Size)); }
RP_INLINE thread_group tiled_partition(const thread_group &parent, unsigned size)
{ return thread_group(parent.members.tile(size)); }
RP_INLINE coalesced_group tiled_partition(const coalesced_group &parent, unsigned size)
{ return coalesced_group(parent.members.tile(size)); }
// clang-format on

/* The parts are ranked by their first lanes. */
template <class Label> coalesced_group labeled_partition(const coalesced_group &parent, Label label)
{
    const reprise::u64 same = __match_any_sync(parent.members.lanes, label), first = same & -same;
    const reprise::u64 firsts = __ballot_sync(parent.members.lanes, first == __lanemask_eq());
    return coalesced_group(
        reprise::membership::of_lanes(same, __popcll(firsts & (first - 1)), __popcll(firsts)));
}

inline coalesced_group binary_partition(const coalesced_group &parent, bool predicate)
{
    const reprise::u64 same = __match_any_sync(parent.members.lanes, predicate);
    const bool split = same != parent.members.lanes;
    return coalesced_group(reprise::membership::of_lanes(same, split && predicate, 1 + split));
}

// clang-format off
#define RP_GROUP_OPERATION(name, result) \
    template <class T> struct name { T operator()(T a, T b) const { return result; } };
RP_GROUP_OPERATION(plus, a + b)
RP_GROUP_OPERATION(less, b < a ? b : a)
RP_GROUP_OPERATION(greater, a < b ? b : a)
RP_GROUP_OPERATION(bit_and, a & b)
RP_GROUP_OPERATION(bit_or, a | b)
RP_GROUP_OPERATION(bit_xor, a ^ b)
// clang-format on

/* Within a wave, scans and reductions combine values in the order that CUDA's do. */
template <class T, class Operation = plus<T>>
T inclusive_scan(const coalesced_group &group, T value, Operation operation = {})
{
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        const T earlier = group.shfl_up(value, distance);
        if (distance <= group.thread_rank()) value = operation(value, earlier);
    }
    return value;
}

template <class T, class Operation = plus<T>>
T exclusive_scan(const coalesced_group &group, T value, Operation operation = {})
{
    const T earlier = group.shfl_up(inclusive_scan(group, value, operation), 1);
    return group.thread_rank() ? earlier : T{};
}

template <class T, class Operation>
auto reduce(const coalesced_group &group, T value, Operation operation)
{
    using Result = decltype(operation(value, value));
    return group.shfl(inclusive_scan<Result>(group, value, operation), group.size() - 1);
}

template <unsigned Size, class Parent, class T, class Operation>
auto reduce(const thread_block_tile<Size, Parent> &tile, T value, Operation operation)
{
    decltype(operation(value, value)) result = value;
    for (unsigned bit = Size / 2; bit; bit /= 2)
        result = operation(result, tile.shfl_xor(result, bit));
    return result;
}

template <class Group, class Function, class... Arguments>
void invoke_one(const Group &group, Function &&function, Arguments &&...arguments)
{
    if (group.thread_rank() == 0) function(static_cast<Arguments &&>(arguments)...);
}

template <class Function, class... Arguments>
auto invoke_one_broadcast(const coalesced_group &group, Function &&function,
                          Arguments &&...arguments)
{
    decltype(function(static_cast<Arguments &&>(arguments)...)) result{};
    invoke_one(group, [&] { result = function(static_cast<Arguments &&>(arguments)...); });
    return group.shfl(result, 0);
}

/* Each thread copies its share. */
template <class Group, class T>
void memcpy_async(const Group &group, T *to, const T *from, size_t bytes)
{
    const size_t share = (bytes + group.size() - 1) / group.size();
    const size_t start = share * group.thread_rank();
    const size_t size = start < bytes ? min(share, bytes - start) : 0;
    if (size) reprise::copies::start((char *)to + start, (const char *)from + start, size, size);
    reprise::copies::commit();
}

/* With cuda::aligned_size_t. */
template <class Group, class T, template <size_t> class Size, size_t Alignment>
void memcpy_async(const Group &group, T *to, const T *from, Size<Alignment> bytes)
{
    reprise::copies::require_aligned(to, from, bytes, Alignment);
    memcpy_async(group, to, from, size_t(bytes));
}

template <class Group, class T, template <size_t> class Size, size_t Alignment>
void memcpy_async(const Group &group, T *to, Size<Alignment> to_count, const T *from,
                  Size<Alignment> from_count)
{
    const size_t count = min(size_t(to_count), size_t(from_count));
    memcpy_async(group, to, from, Size<Alignment>(count * sizeof(T)));
}

template <class Group, class T>
void memcpy_async(const Group &group, T *to, size_t to_count, const T *from, size_t from_count)
{
    memcpy_async(group, to, from, min(to_count, from_count) * sizeof(T));
}

// clang-format off
template <class Group> RP_INLINE void wait(const Group &group, RP_SITE)
{ reprise::copies::await(0), group.sync(site); }
template <unsigned Recent, class Group> RP_INLINE void wait_prior(const Group &group, RP_SITE)
{ reprise::copies::await(Recent), group.sync(site); }
// clang-format on

} // namespace cooperative_groups
