// Each kind of code that no compiler here takes, beside code that they all do.
using Pointer = thrust::device_ptr<int>;
struct Holder {
    Pointer pointer;
};

template <class T> struct Width {
    __extension__ static constexpr int value = 1;
};
template <int N> struct Width<cute::Int<N>> {
    static constexpr int value = N;
};
template <> struct Width<double> : cute::Int<2> {
};

__device__ int pick(int x)
{
    return x + 1;
}
__device__ int pick(const Holder &holder)
{
    return holder.pointer[0];
}
__device__ int pick(thrust::complex<float> z)
{
    return z.real();
}
__device__ int pick(float x)
{
    auto sum = cute::add(x, x);
    return sum;
}

template <class T> __global__ void k(int *x)
{
    int result = pick(T(*x)) * Width<T>::value;
    if constexpr (std::is_same_v<T, cutlass::half_t>)
        result = cute::first();
    else if constexpr (sizeof(T) == 2) {
#pragma unroll
        for (int i = 0; i < 2; i++)
            result += cute::second();
    }
    *x = result;
    cudaTriggerProgrammaticLaunchCompletion();
}

__global__ void cases(int *x)
{
    cudaGridDependencySynchronize();
    switch (*x) {
    case 0: *x = cute::third(); break;
    case 1: *x = 10; break;
    default: *x = 20;
    }
}

__device__ void pick(long)
{
    asm volatile("prefetch.tensormap [0];");
}
