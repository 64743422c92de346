#include <hip/hip_runtime.h>

#include "rows.h"

/* Widths are at most 32, so the results are the same with 32 lanes and with 64. */
template <class T> __global__ void shuffle(const T *in, T *table)
{
    const T x = in[column()];
    const int rank = rank_in_block();
    Rows<T> rows{table};
    for (int width = 2; width <= 32; width *= 4)
        rows << __shfl(x, 1, width) << __shfl(x, rank * 5 + 3, width) << __shfl_up(x, 1, width)
             << __shfl_up(x, 9, width) << __shfl_down(x, 3, width)
             << __shfl_down(x, rank % 4, width) << __shfl_xor(x, 1, width)
             << __shfl_xor(x, width - 1, width);
}

/* The caller's 32 lanes of a ballot. */
__device__ unsigned ballot32(int predicate)
{
    return (unsigned long long)__ballot(predicate) >> (rank_in_block() % warpSize & 32);
}

__global__ void vote(const int *in, unsigned *table)
{
    const int x = in[column()];
    Rows<unsigned>{table} << ballot32(x & 4) << ballot32(1) << !!__any(threadIdx.x % 32 == 7)
                          << !!__any(blockIdx.x == 1) << !!__all(threadIdx.x % 32 != 7)
                          << !!__all(threadIdx.x + 2);
}
