#include <hip/hip_runtime.h>

#include "rows.h"

__device__ int sum_of_lanes(int value, int width)
{
    for (int distance = width / 2; distance; distance /= 2)
        value += __shfl_down(value, distance, width);
    return value;
}

/* The block ends in a partial wave. Sixteen lanes shuffle while all others wait at the barrier. */
__global__ void centre(const int *in, int *out)
{
    __shared__ int partial[16], total;
    const int x = in[column()], sum = sum_of_lanes(x, 16);
    if (threadIdx.x % 16 == 0) partial[threadIdx.x / 16] = sum;
    __syncthreads();
    if (threadIdx.x < 16) {
        const int all = sum_of_lanes(threadIdx.x < blockDim.x / 16 ? partial[threadIdx.x] : 0, 16);
        if (threadIdx.x == 0) total = all;
    }
    __syncthreads();
    out[column()] = x * int(blockDim.x) - total;
}
