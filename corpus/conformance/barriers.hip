#include <hip/hip_runtime.h>

#include "rows.h"

__global__ void transpose(const int *in, int *out, int height, int width)
{
    __shared__ int tile[16][17];
    const int left = blockIdx.x * 16, top = blockIdx.y * 16, x = threadIdx.x, y = threadIdx.y;
    if (top + y < height && left + x < width) tile[y][x] = in[(top + y) * width + left + x];
    __syncthreads();
    if (left + y < width && top + x < height) out[(left + y) * height + top + x] = tile[x][y];
}

/* Shared memory and barriers inside a function that is called twice. */
__device__ int prefix_sum(int value)
{
    __shared__ int sums[1024];
    const unsigned rank = rank_in_block();
    for (unsigned distance = 1; distance < block_threads(); distance *= 2) {
        sums[rank] = value;
        __syncthreads();
        if (rank >= distance) value += sums[rank - distance];
        __syncthreads();
    }
    return value;
}

__global__ void scan_and_count(const int *in, int *table)
{
    const int value = in[column()], once = prefix_sum(value);
    Rows<int> rows{table};
    rows << once << prefix_sum(once % 5);
    rows << __syncthreads_count(value > 0) << !!__syncthreads_and(value > 0)
         << !!__syncthreads_and(value + 100) << !!__syncthreads_or(column() == 1500);
}
