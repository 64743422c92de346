#include <hip/hip_runtime.h>

#include "rows.h"

/* Thread 0 leaves before any barrier, as does all of block 1. Half of the others leave each round.
 */
__global__ void fold(const int *in, int *visits, int *rounds, int *sums)
{
    __shared__ int partial[128];
    const int rank = 127 - threadIdx.x;
    visits[column()]++;
    partial[rank] = in[column()];
    if (threadIdx.x == 0 || blockIdx.x == 1) return;
    for (int remaining = 64; remaining; remaining /= 2) {
        __syncthreads();
        if (rank >= remaining) return;
        partial[rank] += rank + remaining == 127 ? 0 : partial[rank + remaining];
        rounds[column()]++;
    }
    sums[blockIdx.x] = partial[0];
}
