/* Kernels for test_races.c. Each is sound, unless *bug is set. `data` starts as zeros. */
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#define KERNEL(name) __global__ void name(int *data, const int *bug)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(mirror)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x + 1;
    if (!*bug) __syncthreads();
    data[THREAD] = tile[63 - threadIdx.x];
}

KERNEL(neighbour_lane)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x + 1;
    if (*bug)
        __shfl_xor_sync(~0u, 0, 1);
    else
        __syncwarp();
    data[THREAD] = tile[threadIdx.x ^ 1];
}

KERNEL(half_waves)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x + 1;
    __syncwarp(threadIdx.x & 16 ? 0xffff0000 : 0xffff);
    data[THREAD] = tile[threadIdx.x ^ (*bug ? 16 : 8)];
}

/* All lanes read before the first meeting, so only the later read of one can be in the way. */
KERNEL(read_between_meetings)
{
    __shared__ int value;
    if (threadIdx.x == 0) value = 1;
    __syncwarp();
    int sum = value;
    __syncwarp();
    if (threadIdx.x == 5) sum += value;
    if (!*bug) __syncwarp();
    if (threadIdx.x == 6) value = 2;
    data[THREAD] = sum;
}

KERNEL(tile_of_two_waves)
{
    __shared__ int tile[128];
    tile[threadIdx.x] = threadIdx.x + 1;
    cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block()).sync();
    data[THREAD] = tile[threadIdx.x ^ (*bug ? 64 : 32)];
}

KERNEL(shift_in_place)
{
    const int next = data[threadIdx.x + 1];
    if (!*bug) __syncthreads();
    data[threadIdx.x] = next + 1;
}

/* The narrow stores come after wide ones, and lie side by side. */
KERNEL(narrow_stores)
{
    if (threadIdx.x < 4) reinterpret_cast<int4 *>(data)[threadIdx.x] = make_int4(1, 2, 3, 4);
    __syncthreads();
    reinterpret_cast<half *>(data)[threadIdx.x / 2] = half(float(threadIdx.x / 2));
    __syncthreads();
    reinterpret_cast<char *>(data)[threadIdx.x >> *bug] = threadIdx.x;
}

struct Triple {
    int a, b, c;
};

__device__ Triple doubled(Triple x)
{
    return {2 * x.a, 2 * x.b, 2 * x.c};
}

KERNEL(struct_copies)
{
    __shared__ Triple mine[64], first;
    mine[threadIdx.x] = doubled({int(threadIdx.x), 1, 2});
    __syncthreads();
    first = mine[*bug ? threadIdx.x : 0];
    memcpy(data + 3 * THREAD, &first, sizeof first);
}

KERNEL(one_value)
{
    data[0] = *bug && THREAD == 50000 ? 2 : 1;
    data[0] = *bug && THREAD == 50000 ? 2 : 1;
}

/* The compiler would like to read the variable whether or not the source does. */
KERNEL(guarded_read)
{
    __shared__ int value;
    if (threadIdx.x == 0) value = 1;
    int sum = 0;
    for (unsigned i = 0; i < blockDim.x; i++)
        if (threadIdx.x <= unsigned(*bug) && i % 3) sum += value;
    data[THREAD] = sum;
}

KERNEL(counter_set_late)
{
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    if (!*bug) __syncthreads();
    atomicAdd(&count, 1);
}

KERNEL(narrow_scope)
{
    atomicAdd_block(data + (*bug ? 0 : blockIdx.x), 1);
}

KERNEL(maximum_by_swaps)
{
    const int mine = 1000 - THREAD;
    for (int old = *data, guess; old < mine; old = guess == old ? mine : old)
        old = atomicCAS(data, guess = old, mine);
    if (*bug) data[1 + THREAD] = *data;
}

__device__ unsigned blocks_done;

KERNEL(last_block_done)
{
    __shared__ bool is_last;
    data[1 + THREAD] = 1;
    if (*bug)
        __threadfence_block();
    else
        __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) is_last = atomicAdd(data, 1) == gridDim.x - 1;
    __syncthreads();
    if (!is_last) return;
    for (unsigned block = 0; block < gridDim.x; block++)
        if (threadIdx.x == 0) blocks_done += data[1 + block * blockDim.x + 7];
}

KERNEL(counter_reset)
{
    if (atomicAdd(data, 1) == (*bug ? 3 : gridDim.x * blockDim.x - 1)) data[0] = 0;
}

KERNEL(spin_lock)
{
    while (atomicCAS(data, 0, 1)) {
    }
    if (!*bug) __threadfence();
    data[1]++;
    __threadfence();
    atomicExch(data, 0);
}

KERNEL(lock_of_block)
{
    __shared__ int lock, total;
    if (threadIdx.x == 0) lock = total = 0;
    __syncthreads();
    while (atomicCAS_block(&lock, 0, 1)) {
    }
    __threadfence_block();
    total++;
    if (!*bug) __threadfence_block();
    atomicExch_block(&lock, 0);
}

/* Each block hands on what it was handed, and the first waits for the last. */
KERNEL(chain_of_flags)
{
    int *flags = data + 100;
    if (blockIdx.x + 1 < gridDim.x)
        while (!__atomic_load_n(&flags[blockIdx.x + 1], __ATOMIC_ACQUIRE)) {
        }
    data[blockIdx.x] = data[gridDim.x - 1] + 1;
    if (*bug)
        __atomic_store_n(&flags[blockIdx.x], 1, __ATOMIC_RELAXED);
    else
        __atomic_store_n(&flags[blockIdx.x], 1, __ATOMIC_RELEASE);
}

KERNEL(across_the_grid)
{
    const auto grid = cooperative_groups::this_grid();
    for (int turn = 0; turn < 3; turn++) {
        const int next = data[(THREAD + 70) % grid.size()];
        grid.sync();
        data[THREAD] = next + 1;
        if (!*bug) grid.sync();
    }
}

KERNEL(copy_then_wait)
{
    __shared__ int tile[64];
    const auto block = cooperative_groups::this_thread_block();
    cooperative_groups::memcpy_async(block, tile, data + 64, sizeof tile);
    if (*bug) __syncthreads();
    if (*bug) data[threadIdx.x] = tile[63 - threadIdx.x];
    cooperative_groups::wait(block);
    data[threadIdx.x] = tile[63 - threadIdx.x];
}

KERNEL(wide_loads)
{
    data[1000 + threadIdx.x] = reinterpret_cast<const int4 *>(data + 4 - 2 * *bug)[threadIdx.x].y;
}

KERNEL(local_index)
{
    int taps[4] = {1, 2, 3, 4}, rows[2][4] = {};
    for (int *tap = taps; tap != &taps[4]; tap++)
        rows[0][tap - taps + 2] = *tap;
    data[0] = taps[3 + *bug] + rows[1][*bug];
}

__device__ void clear(int *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = 0;
}

KERNEL(local_by_pointer)
{
    int values[4];
    clear(values, 4 + *bug);
    data[0] = values[*bug];
}

KERNEL(barriers_by_wave)
{
    if (threadIdx.x < (*bug ? 16 : 32))
        __syncthreads();
    else
        __syncthreads();
}

KERNEL(block_leaves_grid)
{
    if (!*bug || blockIdx.x != 1) cooperative_groups::this_grid().sync();
}

KERNEL(read_of_common_value)
{
    __shared__ int found;
    if (threadIdx.x < 8) found = 1;
    if (threadIdx.x < 8 + unsigned(*bug)) data[THREAD] = found;
    __syncthreads();
    data[THREAD] += found;
}

/* The next three are launched with enough threads for src/target/host/check/owners.h. */
KERNEL(own_element_then_another)
{
    data[THREAD] += THREAD + 1;
    if (*bug && THREAD == 70000) data[THREAD] = data[300];
}

KERNEL(own_element_at_two_offsets)
{
    data[THREAD + (*bug && blockIdx.x >= 200 ? -1 : 0)] = THREAD + 1;
}

KERNEL(own_element_past_the_end)
{
    if (THREAD < (1u << 18) + *bug) data[THREAD] = 1;
}

KERNEL(index_of_row)
{
    int rows[3][4] = {};
    rows[1][3 + *bug] = 1;
    data[0] = rows[2][*bug];
}

KERNEL(index_of_member)
{
    struct {
        int first[2], second;
    } both = {};
    both.first[1 + *bug] = 1;
    data[0] = both.second;
}

KERNEL(index_of_table)
{
    static const int primes[] = {2, 3, 5};
    data[0] = primes[2 + *bug];
}

KERNEL(vector_in_local_array)
{
    alignas(16) int values[6] = {};
    data[0] = reinterpret_cast<int4 *>(&values[4 * *bug])->w;
}
