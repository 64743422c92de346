#include <hip/hip_runtime.h>

// Blocks of 32 x 8 threads move tiles of 32 x 32, padded against bank conflicts.
__global__ void transpose(const unsigned short *in, unsigned short *out, uint2 size)
{
    __shared__ unsigned short tile[32][33];
    const unsigned left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
    for (unsigned y = threadIdx.y; y < 32; y += 8)
        if (left + x < size.x && top + y < size.y) tile[y][x] = in[(top + y) * size.x + left + x];
    __syncthreads();
    for (unsigned y = threadIdx.y; y < 32; y += 8)
        if (top + x < size.y && left + y < size.x) out[(left + y) * size.y + top + x] = tile[x][y];
}
