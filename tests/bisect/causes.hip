#include <hip/hip_runtime.h>

__global__ void multiply_add(const float *x, float *y)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i] * x[i] - 1;
}

__global__ void through_subnormals(const float *x, float *y, float small, float large)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    volatile float tiny = x[i] * small;
    y[i] = tiny * large;
}

__global__ void rounding_error(const float *x, float *y, float large)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = (x[i] + large) - large;
}

__global__ void by_lane(const float *x, float *y)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i - i % warpSize];
}

// With -DLUCK these two lose the luck that they depend on, as they might under another driver.
__global__ void unset_shared(const float *x, float *y)
{
    __shared__ float sums[32];
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef LUCK
    sums[threadIdx.x] = 5;
#endif
    y[i] = x[i] + *(volatile float *)&sums[threadIdx.x];
    sums[threadIdx.x] = 0;
}

__global__ void no_barrier(const float *x, float *y)
{
    __shared__ float last;
#ifdef LUCK
    last = 0;
#endif
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = threadIdx.x ? last : 0;
    last = x[i];
}

__device__ float carried;

__global__ void remember(const float *x)
{
    if (blockIdx.x + threadIdx.x == 0) carried = *x;
}

__global__ void recall(const float *x, float *y)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i] + carried;
}
