#include <hip/hip_runtime.h>

#include "rows.h"

/* A value passes from the last wave to the first, so every thread that starts early must wait. */
__global__ void relay(const unsigned *in, unsigned *out)
{
    __shared__ unsigned turn, carried;
    if (threadIdx.x == 0) turn = carried = 0;
    __syncthreads();
    if (threadIdx.x % 64) return;
    const unsigned place = (blockDim.x - 1 - threadIdx.x) / 64;
    while (atomicAdd(&turn, 0) != place) {
    }
    __threadfence_block();
    out[column() / 64] = carried = carried * 31 + in[column()];
    __threadfence_block();
    atomicExch(&turn, place + 1);
}

/* Whichever block finishes last combines the results of all. */
__global__ void last_block(const unsigned *in, volatile unsigned *partial, unsigned *finished,
                           unsigned *total)
{
    partial[blockIdx.x] = in[blockIdx.x] * 3;
    __threadfence();
    if (atomicAdd(finished, 1) != gridDim.x - 1) return;
    __threadfence();
    unsigned combined = 0;
    for (unsigned block = 0; block < gridDim.x; block++)
        combined = combined * 31 + partial[block];
    *total = combined;
}
