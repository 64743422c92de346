#include <hip/hip_runtime.h>

#include "rows.h"

extern __shared__ unsigned words[];

template <class T> __device__ T *pool()
{
    extern __shared__ __align__(16) unsigned char bytes[];
    return reinterpret_cast<T *>(bytes);
}

/* All three names are the same memory, and the static array is apart from it. */
__global__ void aliases(const unsigned *in, unsigned *table, int count)
{
    extern __shared__ unsigned same_words[];
    __shared__ unsigned fixed[96];
    const int rank = threadIdx.x;
    for (int i = rank; i < count; i += blockDim.x)
        words[i] = in[column()] + i;
    fixed[rank] = ~in[column()];
    __syncthreads();
    Rows<unsigned>{table} << same_words[count - 1 - rank] << pool<unsigned char>()[5 * rank]
                          << pool<uint2>()[rank / 2].y << fixed[95 - rank];
}
