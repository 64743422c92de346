#include <hip/hip_runtime.h>

#include "rows.h"

/* The old way to end a reduction: it counts on 32 lanes taking each step together. */
__global__ void sum(const int *in, int *sums)
{
    __shared__ int partial[128];
    const unsigned rank = threadIdx.x;
    partial[rank] = in[column()];
    __syncthreads();
    if (rank < 64) partial[rank] += partial[rank + 64];
    __syncthreads();
    if (rank >= 32) return;
    volatile int *shared = partial;
#pragma unroll
    for (int distance = 32; distance; distance /= 2)
        shared[rank] = shared[rank] + shared[rank + distance];
    if (rank == 0) sums[blockIdx.x] = shared[0];
}
