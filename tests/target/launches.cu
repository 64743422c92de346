/* Each way of giving a kernel launch bounds or default arguments. */
#include <cuda_fp16.h>

#define LANES 32
#define BY_MACRO space::templated<float, 2 * LANES>

__global__ void __launch_bounds__(128) plain(int *y)
{
    *y = 1;
}

extern "C" __global__ void __launch_bounds__(LANES * 3, 2) declared(int *y);
extern "C" __global__ void declared(int *y)
{
    *y = 2;
}

__global__ void __launch_bounds__(64) declared_twice(int *y);
__launch_bounds__(160) __global__ void declared_twice(int *y)
{
    *y = 3;
}

template <class T, int Waves> struct shape {
    static constexpr int threads = Waves * sizeof(T) * 8;
};

namespace space
{
template <class T, int Threads = 96>
static __global__ void __launch_bounds__(Threads < 256 ? Threads : 256, 1) templated(int *y)
{
    *y = Threads;
}

__global__ void __launch_bounds__(224) brought_in(int *y)
{
    *y = 4;
}
} // namespace space
using space::brought_in;

template <class T> __global__ void __launch_bounds__((shape<T, 2>::threads)) specialised(int *y)
{
    *y = 5;
}

template <> __global__ void specialised<double>(int *y)
{
    *y = 6;
}

template <> __global__ void __launch_bounds__(320) specialised<char>(int *y)
{
    *y = 7;
}

template <int Width>
__global__ typename std::enable_if<(Width > 0)>::type __launch_bounds__(192) chosen(int *y)
{
    *y = 8;
}

template <int Width> __global__ typename std::enable_if<Width == 0>::type chosen(int *y)
{
    *y = 9;
}

__global__ void with_variable(int *y)
{
    __shared__ int fixed[256];
    extern __shared__ int rest[];
    fixed[threadIdx.x] = threadIdx.x;
    __syncthreads();
    *y = fixed[blockDim.x - 1];
}

struct tag {
};

struct options {
    short scale = 3;
    tag unused;
    double shift = 0.5;
};

__global__ void defaults(float *y, tag, int first = -7, const float *more = nullptr,
                         options all = {}, half last = __float2half(1.5f), tag = tag());

__global__ void __launch_bounds__(32)
    defaults(float *y, tag, int first, const float *more, options all, half last, tag)
{
    y[0] = first, y[1] = more ? *more : 11, y[2] = all.scale, y[3] = all.shift;
    y[4] = __half2float(last);
}

template <class T, int Count>
__global__ void dependent_defaults(float *y, T a = T(Count) / 2, bool b = (Count > 4),
                                   int c = shape<T, Count>::threads)
{
    y[0] = a, y[1] = b, y[2] = c;
}
