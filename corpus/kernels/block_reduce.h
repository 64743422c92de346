#pragma once

#include <hip/hip_runtime.h>

struct add {
    template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};

struct larger {
    template <class T> __device__ T operator()(T a, T b) const { return a > b ? a : b; }
};

// Every thread of a block of Threads, a power of two, gets the result.
template <int Threads, class T, class Combine> __device__ T block_reduce(T value, Combine combine)
{
    __shared__ T partial[Threads];
    partial[threadIdx.x] = value;
    __syncthreads();
    for (unsigned stride = Threads / 2; stride > 0; stride /= 2) {
        if (threadIdx.x < stride)
            partial[threadIdx.x] = combine(partial[threadIdx.x], partial[threadIdx.x + stride]);
        __syncthreads();
    }
    value = partial[0];
    __syncthreads();
    return value;
}
