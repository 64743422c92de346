#include "block_reduce.h"

// One result for each block of 128 threads.
template <class T, class Combine> __global__ void reduce(const T *in, T *out, unsigned n, T neutral)
{
    T value = neutral;
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        value = Combine()(value, in[i]);
    value = block_reduce<128>(value, Combine());
    if (threadIdx.x == 0) out[blockIdx.x] = value;
}

__global__ void dot_atomic(const int *x, const int *y, float *sum, unsigned n)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float part = block_reduce<128>(i < n ? float(x[i] * y[i]) : 0.0f, add());
    if (threadIdx.x == 0) atomicAdd(sum, part);
}
