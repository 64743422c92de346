#include <hip/hip_runtime.h>

// An inclusive scan within each block, which also gives each block's total.
__global__ void scan_blocks(const unsigned *in, unsigned *out, unsigned *totals, unsigned n)
{
    extern __shared__ unsigned window[];
    const unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    window[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
        unsigned earlier = t >= distance ? window[t - distance] : 0;
        __syncthreads();
        window[t] += earlier;
        __syncthreads();
    }
    if (i < n) out[i] = window[t];
    if (totals && t == blockDim.x - 1) totals[blockIdx.x] = window[t];
}

__global__ void add_earlier_blocks(unsigned *out, const unsigned *scanned_totals, unsigned n)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x > 0 && i < n) out[i] += scanned_totals[blockIdx.x - 1];
}
