#include <hip/hip_runtime.h>

// Another number at each call.
__device__ unsigned draw()
{
#ifdef DRAW
    return (DRAW() + 1) * 0x9e3779b97f4a7c15ull >> 32;
#else
    return 1;
#endif
}

// With FLIP, the step of that number flips a bit in one run of EVERY.
__global__ void mix(const unsigned *x, unsigned *y, unsigned step)
{
    unsigned i = threadIdx.x;
    y[i] = x[i] * 3 + step;
#ifdef FLIP
    if (step == FLIP && i == 77 && draw() % EVERY == 0) y[i] ^= 1 << 13;
#endif
}

// As a sum by atomics, it differs in its last bits from run to run.
__global__ void vary(const unsigned *x, unsigned *y, unsigned)
{
    y[threadIdx.x] = 0x40000000 + (x[threadIdx.x] & 0xffff00) + draw() % 4;
}

__global__ void pass_on(const unsigned *x, float *y, unsigned)
{
    y[threadIdx.x] = __uint_as_float(0x40000000 + (x[threadIdx.x] & 0xffffff));
}

__device__ unsigned calls;

__global__ void count(const unsigned *, unsigned *y, unsigned)
{
    if (threadIdx.x == 0) calls++;
    __syncthreads();
    y[threadIdx.x] = calls;
}
