/* Cooperative groups. Older releases of hiprtc have none, and newer ones lack the
 * reductions and scans, so the namespace is respelt as this one. */
#pragma once

#define cooperative_groups rp_groups

/* See src/target/gpu/launch.c. */
extern "C" {
__device__ __attribute__((used)) int reprise_grid_refused;
}

// clang-format off
namespace rp_groups
{

RP_DEVICE unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

RP_DEVICE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
RP_DEVICE unsigned long long grid_size() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
RP_DEVICE unsigned long long rank_of_block() { return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

RP_DEVICE void sync_grid()
{
    if (__ockl_grid_is_valid()) return __ockl_grid_sync();
    reprise_grid_refused = 1;
    __builtin_amdgcn_endpgm();
}

/* Some lanes of a wave; or, with none, the block or the grid. */
struct thread_group {
    unsigned long long lanes;
    bool is_grid;

    RP_DEVICE unsigned size() const { return lanes ? __popcll(lanes) : block_size() * (is_grid ? grid_size() : 1); }
    RP_DEVICE unsigned num_threads() const { return size(); }
    RP_DEVICE unsigned thread_rank() const { return lanes ? __popcll(lanes & ((1ULL << __lane_id()) - 1)) : rank_in_block() + (is_grid ? rank_of_block() * block_size() : 0); }
    RP_DEVICE bool is_valid() const { return !is_grid || __ockl_grid_is_valid(); }
    RP_DEVICE void sync() const { if (lanes) rp_sync_wave(); else if (is_grid) sync_grid(); else __syncthreads(); }
};

struct thread_block : thread_group {
    RP_DEVICE thread_block() : thread_group{0} {}
    static RP_DEVICE void sync() { __syncthreads(); }
    static RP_DEVICE dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    static RP_DEVICE dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    static RP_DEVICE dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    static RP_DEVICE dim3 dim_threads() { return group_dim(); }
};

struct grid_group : thread_group {
    RP_DEVICE grid_group() : thread_group{0, true} {}
    static RP_DEVICE unsigned long long num_blocks() { return grid_size(); }
    static RP_DEVICE unsigned long long block_rank() { return rank_of_block(); }
    static RP_DEVICE unsigned long long size() { return grid_size() * block_size(); }
    static RP_DEVICE unsigned long long num_threads() { return size(); }
    static RP_DEVICE unsigned long long thread_rank() { return rank_of_block() * block_size() + rank_in_block(); }
    static RP_DEVICE dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    static RP_DEVICE dim3 group_dim() { return dim_blocks(); }
    static RP_DEVICE dim3 block_index() { return thread_block::group_index(); }
    static RP_DEVICE dim3 dim_threads() { return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z); }
    static RP_DEVICE dim3 thread_index()
    { return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z); }

    /* Arriving orders nothing until the wait, so the whole barrier can be there. */
    typedef unsigned arrival_token;
    RP_DEVICE arrival_token barrier_arrive() const { return 0; }
    RP_DEVICE void barrier_wait(arrival_token &&) const { sync(); }
};

struct coalesced_group : thread_group {
    unsigned part, part_count;

    RP_DEVICE explicit coalesced_group(unsigned long long lanes_, unsigned part_ = 0, unsigned part_count_ = 1)
        : thread_group{lanes_}, part(part_), part_count(part_count_) {}
    RP_DEVICE unsigned meta_group_rank() const { return part; }
    RP_DEVICE unsigned meta_group_size() const { return part_count; }
    RP_DEVICE int any(int vote) const { return (__ballot(vote) & lanes) != 0; }
    RP_DEVICE int all(int vote) const { return !any(!vote); }

    RP_DEVICE unsigned lane_of(unsigned member) const
    {
        unsigned long long rest = lanes, run = lanes >> __builtin_ctzll(lanes);
        if (!(run & (run + 1))) return __builtin_ctzll(lanes) + member;
        for (; member; member--) rest &= rest - 1;
        return __builtin_ctzll(rest);
    }

    RP_DEVICE unsigned long long members_of(unsigned long long some_lanes) const
    {
        unsigned long long found = 0, member = 1;
        for (unsigned long long rest = lanes; rest; rest &= rest - 1, member <<= 1)
            if (some_lanes & rest & -rest) found |= member;
        return found;
    }

    RP_DEVICE unsigned long long ballot(int vote) const { return members_of(__ballot(vote)); }
    template <class T> RP_DEVICE unsigned long long match_any(T value) const { return members_of(rp_matching(lanes, value)); }
    template <class T> RP_DEVICE unsigned long long match_all(T value, int &same) const
    { return (same = rp_matching(lanes, value) == lanes) ? members_of(lanes) : 0; }

    template <class T> RP_DEVICE T shfl(T value, unsigned member) const { return rp__shfl(value, lane_of(member % size()), rp_wave_size); }
    template <class T> RP_DEVICE T shfl_xor(T value, unsigned bits) const { return shfl(value, thread_rank() ^ bits); }
    template <class T> RP_DEVICE T shfl_up(T value, unsigned delta) const
    { return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0)); }
    template <class T> RP_DEVICE T shfl_down(T value, unsigned delta) const
    { return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0)); }
};

/* Of a block or of a tile. */
RP_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size)
{
    if (size > rp_wave_size) __builtin_trap();
    return coalesced_group(~0ULL >> (64 - size) << (__lane_id() & -size), parent.thread_rank() / size,
                           (parent.size() + size - 1) / size);
}

template <unsigned Size, class Parent = void> struct thread_block_tile : coalesced_group {
    static_assert(Size && !(Size & (Size - 1)), "a tile's size must be a power of two");
    static_assert(Size <= rp_wave_size, "reprise declines: the kernel uses a tile of several waves, which AMD's GPUs lack");
    RP_DEVICE thread_block_tile(const coalesced_group &group) : coalesced_group(group) {}
    static constexpr unsigned size() { return Size; }
    static constexpr unsigned num_threads() { return Size; }
};

template <unsigned Size> RP_DEVICE thread_block_tile<Size> tiled_partition(const thread_group &parent) { return tiled_partition(parent, Size); }
RP_DEVICE thread_block this_thread_block() { return {}; }
RP_DEVICE grid_group this_grid() { return {}; }
RP_DEVICE coalesced_group coalesced_threads() { return coalesced_group(rp_lanes_of(rp_active_mask())); }
RP_DEVICE coalesced_group binary_partition(const coalesced_group &parent, bool side)
{
    unsigned long long yes = __ballot(side) & parent.lanes, same = side ? yes : parent.lanes & ~yes;
    return coalesced_group(same, same != parent.lanes && side, 1 + (same != parent.lanes));
}
/* The parts are ranked by their first lanes. */
template <class Label> RP_DEVICE coalesced_group labeled_partition(const coalesced_group &parent, Label label)
{
    unsigned long long same = rp_matching(parent.lanes, label), first = same & -same;
    unsigned long long firsts = __ballot(first == 1ULL << __lane_id()) & parent.lanes;
    return coalesced_group(same, __popcll(firsts & (first - 1)), __popcll(firsts));
}
template <class Group> RP_DEVICE void sync(const Group &group) { group.sync(); }

/* Copies are made at once, so a wait has only the other threads to wait for. */
template <class Group, class T> RP_DEVICE void memcpy_async(const Group &group, T *to, const T *from, size_t bytes)
{ for (size_t i = group.thread_rank(); i < bytes; i += group.size()) ((char *)to)[i] = ((const char *)from)[i]; }
template <class Group, class T> RP_DEVICE void memcpy_async(const Group &group, T *to, size_t to_count, const T *from, size_t from_count)
{ memcpy_async(group, to, from, (to_count < from_count ? to_count : from_count) * sizeof(T)); }
template <class Group> RP_DEVICE void wait(const Group &group) { group.sync(); }
template <unsigned Recent, class Group> RP_DEVICE void wait_prior(const Group &group) { group.sync(); }

#define RP_GROUP_OPERATION(name, result) template <class T> struct name { RP_DEVICE T operator()(T a, T b) const { return result; } };
RP_GROUP_OPERATION(plus, a + b) RP_GROUP_OPERATION(less, b < a ? b : a) RP_GROUP_OPERATION(greater, a < b ? b : a)
RP_GROUP_OPERATION(bit_and, a & b) RP_GROUP_OPERATION(bit_or, a | b) RP_GROUP_OPERATION(bit_xor, a ^ b)

template <class T, class Operation = plus<T>> RP_DEVICE T inclusive_scan(const coalesced_group &group, T value, Operation operation = {})
{
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (distance <= group.thread_rank()) value = operation(value, earlier);
    }
    return value;
}

template <class T, class Operation = plus<T>> RP_DEVICE T exclusive_scan(const coalesced_group &group, T value, Operation operation = {})
{
    T earlier = group.shfl_up(inclusive_scan(group, value, operation), 1);
    return group.thread_rank() ? earlier : T{};
}

template <class T, class Operation> RP_DEVICE T reduce(const coalesced_group &group, T value, Operation operation)
{ return group.shfl(inclusive_scan(group, value, operation), group.size() - 1); }

template <unsigned Size, class Parent, class T, class Operation>
RP_DEVICE T reduce(const thread_block_tile<Size, Parent> &tile, T value, Operation operation)
{
    for (unsigned bit = Size / 2; bit; bit /= 2) value = operation(value, tile.shfl_xor(value, bit));
    return value;
}

} // namespace rp_groups
// clang-format on
