#include <hip/hip_runtime.h>

#include "rows.h"

typedef unsigned long long u64;

__device__ void multiply(unsigned *product, unsigned factor)
{
    unsigned seen = 0, expected;
    do {
        expected = seen;
        seen = atomicCAS(product, expected, expected * factor);
    } while (seen != expected);
}

/* No result depends on the order: the floats are small multiples of a quarter. */
__global__ void contended(const int *in, int *ints, unsigned *words, u64 *longs, float *real,
                          double *wide_real, unsigned *histogram)
{
    __shared__ unsigned bins[16];
    const int x = in[column()];
    if (threadIdx.x < 16) bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[x & 15], 1);
    atomicAdd(&ints[0], x);
    atomicSub(&ints[1], x);
    atomicMin(&ints[2], x);
    atomicMax(&ints[3], x);
    atomicMin(&words[0], unsigned(x));
    atomicMax(&words[1], unsigned(x));
    atomicAnd(&words[2], x | 0xf0f0);
    atomicOr(&words[3], x & 0xf0f0);
    atomicXor(&words[4], x);
    atomicInc(&words[5], 99);
    atomicDec(&words[6], 99);
    multiply(&words[7], x | 1);
    atomicAdd(&longs[0], u64(x) << 20);
    atomicMax(&longs[1], u64(x) << 20);
    atomicAdd(real, x % 100 * 0.25f);
    atomicAdd(wide_real, x * 0.25);
    __syncthreads();
    if (threadIdx.x < 16) atomicAdd_system(&histogram[threadIdx.x], bins[threadIdx.x]);
}

/* Each thread has a cell to itself, so the values that come back are fixed too. */
__global__ void alone(unsigned *cells, unsigned *table)
{
    unsigned *cell = &cells[column()];
    Rows<unsigned>{table} << atomicInc(cell, 3) << atomicDec(cell, 2) << atomicCAS(cell, 2, 77)
                          << atomicSub(cell, 2) << atomicExch(cell, column()) << *cell;
}
