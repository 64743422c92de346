#include <hip/hip_runtime.h>

#include "rows.h"

__constant__ int weights[5];
__constant__ int primes[4] = {2, 3, 5, 7};
__device__ int bias = 100;
__device__ unsigned odd_count;

__global__ void filter(const int *in, int *out)
{
    int sum = bias;
    for (int i = 0; i < 5; i++)
        sum += weights[i] * in[column() + i];
    out[column()] = sum * primes[column() % 4];
    if (sum & 1) atomicAdd(&odd_count, 1);
}

__global__ void raise_bias()
{
    bias += 11;
}
