#include "block_reduce.h"

// Solves A x = b, where A is a five-point Laplacian with 5 on its diagonal.
__global__ void apply(const double *p, double *ap, int side)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % side, y = i / side;
    if (y >= side) return;
    ap[i] = 5 * p[i] - (x > 0 ? p[i - 1] : 0) - (x < side - 1 ? p[i + 1] : 0) -
            (y > 0 ? p[i - side] : 0) - (y < side - 1 ? p[i + side] : 0);
}

// One block of 128 threads.
__global__ void dot(const double *a, const double *b, double *result, int n)
{
    double sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        sum += a[i] * b[i];
    sum = block_reduce<128>(sum, add());
    if (threadIdx.x == 0) *result = sum;
}

__global__ void advance(double *x, double *r, const double *p, const double *ap, const double *rr,
                        const double *pap, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    x[i] += *rr / *pap * p[i];
    r[i] -= *rr / *pap * ap[i];
}

// rr holds the last two squared residuals.
__global__ void turn(double *p, const double *r, const double *rr, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) p[i] = r[i] + rr[1] / rr[0] * p[i];
}
