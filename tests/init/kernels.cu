/* Kernels of the ordinary kinds, each with something of its own for `init` to work out. */
#include <cuda_fp16.h>

#define TILE 32
typedef double real;
constexpr int BINS = 16, TAPS = 5;

__global__ void saxpy(int n, float a, const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void matmul(const real *a, const real *b, real *c, size_t m, size_t n, size_t k)
{
    size_t row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || col >= n) return;
    real sum = 0;
    for (size_t i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

__global__ void transpose(float *to, const float *from, int width, int height)
{
    __shared__ float tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += 8)
        tile[threadIdx.y + j][threadIdx.x] = from[(y + j) * width + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += 8)
        to[(y + j) * height + x] = tile[threadIdx.x][threadIdx.y + j];
}

namespace sums
{
template <class T, int Threads>
__global__ void __launch_bounds__(Threads) reduce(const T *values, T *partial, unsigned count)
{
    extern __shared__ unsigned char bytes[];
    T *each = reinterpret_cast<T *>(bytes);
    T sum = 0;
    for (unsigned i = blockIdx.x * Threads + threadIdx.x; i < count; i += Threads * gridDim.x)
        sum += values[i];
    each[threadIdx.x] = sum;
    for (int half = Threads / 2; half > 0; half >>= 1) {
        __syncthreads();
        if (threadIdx.x < half) each[threadIdx.x] += each[threadIdx.x + half];
    }
    if (threadIdx.x == 0) partial[blockIdx.x] = each[0];
}
} // namespace sums

__global__ void gather(float *out, const float *table, const long long *ids, int tokens, int dim)
{
    if (blockIdx.x >= tokens) return;
    const float *row = table + ids[blockIdx.x] * dim;
    for (int i = threadIdx.x; i < dim; i += blockDim.x)
        out[blockIdx.x * dim + i] = row[i];
}

__global__ void scatter(float *out, const float *in, const int *places, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[places[i]] = in[i];
}

__global__ void histogram(const unsigned *keys, unsigned *counts, int n)
{
    __shared__ unsigned own[BINS];
    if (threadIdx.x < BINS) own[threadIdx.x] = 0;
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&own[keys[i]], 1);
    __syncthreads();
    if (threadIdx.x < BINS) atomicAdd(counts + threadIdx.x, own[threadIdx.x]);
}

enum class side { left = 2, right };
struct tag {
};
struct image {
    float *pixels;
    int2 size;
    int pitch;
};

__device__ float &pixel(image of, int x, int y)
{
    return of.pixels[y * of.pitch + x];
}

__global__ void brighten(image picture, side, tag, bool twice, float by = 0.25f)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < picture.size.x && y < picture.size.y) pixel(picture, x, y) += twice ? 2 * by : by;
}

__constant__ float weights[TAPS];

__global__ void smooth(const half *x, void *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n / 4) return;
    float sum = 0;
    for (int tap = 0; tap < TAPS; tap++)
        sum += weights[tap] * __half2float(x[4 * i + tap]);
    static_cast<float4 *>(y)[i] = make_float4(sum, sum, sum, sum);
}

template <class T> struct parts;
template <> struct parts<double> {
    using pair = double2;
};
struct halve {
    __device__ double operator()(double x) const { return x / 2; }
};

template <class T, class Function>
__global__ void apply(typename parts<T>::pair *pairs, const int *divisors, Function function)
{
    pairs[threadIdx.x].y = function(pairs[threadIdx.x].x) + 1000 / divisors[threadIdx.x];
}

template <class Traits> __global__ void opaque(float *y)
{
    *y = Traits::value;
}

void launch(const int *values, int *partial, unsigned count)
{
    const int threads = 2 * 64;
    dim3 block(threads);
    sums::reduce<int, threads><<<8, block, threads * sizeof(int)>>>(values, partial, count);
}
