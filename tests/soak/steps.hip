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

// With FAULT, the step numbered STEP does one of these in one run of EVERY. The first number that
// lrand48 gives is 0, so STICK spares only the first run of a process.
#define FLIP y[i] = right ^ 1 << 13
#define LOSE
#define OVERRUN y[i] = y[256] = right
#define STICK y[i] = right ^ (lrand48() > 50000) << 13
__global__ void mix(const unsigned *x, unsigned *y, unsigned step)
{
    unsigned i = threadIdx.x, right = x[i] * 3 + step;
#ifdef FAULT
    if (step == STEP && i == 77 && (EVERY == 1 || draw() % EVERY == 0)) {
        FAULT;
        return;
    }
#endif
    y[i] = right;
}

// As a sum by atomics, it differs in its last bits from run to run.
__global__ void vary(const unsigned *x, unsigned *y, unsigned)
{
    y[threadIdx.x] = 0x40000000 + (x[threadIdx.x] & 0xffff00) + draw() % 4;
#ifdef GROSS
    if (threadIdx.x == 0 && draw() % GROSS == 0) y[0] += 1 << 22;
#endif
}

__global__ void pass_on(const unsigned *x, float *y, unsigned)
{
    y[threadIdx.x] = __uint_as_float(0x40000000 + (x[threadIdx.x] & 0xffffff));
}

__device__ unsigned calls;

__global__ void count(const unsigned *, unsigned *y, unsigned step)
{
    if (threadIdx.x == 0) calls++;
    __syncthreads();
    y[threadIdx.x] = calls >> 5 * step;
}
