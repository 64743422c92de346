#include <hip/hip_runtime.h>

// A block of 64 threads for each row.
__global__ void row_softmax(const float *x, float *y, unsigned length)
{
    __shared__ float maxima[64], sums[64];
    x += blockIdx.x * length;
    y += blockIdx.x * length;
    float maximum = x[0], sum = 0;
    for (unsigned k = threadIdx.x; k < length; k += 64)
        maximum = fmaxf(maximum, x[k]);
    maxima[threadIdx.x] = maximum;
    __syncthreads();
    for (unsigned i = 0; i < 64; i++)
        maximum = fmaxf(maximum, maxima[i]);
    for (unsigned k = threadIdx.x; k < length; k += 64)
        sum += expf(x[k] - maximum);
    sums[threadIdx.x] = sum;
    for (unsigned half_way = 32; half_way; half_way /= 2) {
        __syncthreads();
        if (threadIdx.x < half_way) sums[threadIdx.x] += sums[threadIdx.x + half_way];
    }
    __syncthreads();
    for (unsigned k = threadIdx.x; k < length; k += 64)
        y[k] = expf(x[k] - maximum) / sums[0];
}

// Gives each of the named rows contents of its own, and leaves the rest alone.
__global__ void mark_rows(unsigned char *x, const int *rows, unsigned count)
{
    unsigned long long row = rows[blockIdx.x] + (rows[blockIdx.x] < 0 ? count : 0);
    x[row * blockDim.x + threadIdx.x] = (threadIdx.x * 3 + blockIdx.x * 41) % 251;
}
