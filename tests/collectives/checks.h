/* Kernels here compare each primitive with a plain loop over `in`. A thread's result is the line of
 * the first check that failed, or -1. */
#pragma once

#define BEGIN_CHECKS                                                                               \
    const int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;             \
    failed[t] = -1
#define CHECK(...) (failed[t] = failed[t] < 0 && !(__VA_ARGS__) ? __LINE__ : failed[t])
#define CHECK_ITEMS(...)                                                                           \
    for (int i = 0, at = t * N; i < N; i++, at++)                                                  \
    CHECK(__VA_ARGS__)

constexpr int N = 3;

/* Composes maps x -> high * x + low, so the order of the operands matters. */
struct Compose {
    __device__ unsigned operator()(unsigned a, unsigned b) const
    {
        const unsigned high = b >> 16 | 1;
        return (a >> 16 | 1) * high << 16 | ((a * high + b) & 0xffff);
    }
};

struct Less {
    __device__ bool operator()(unsigned a, unsigned b) const { return a % 16 < b % 16; }
};

/* Gives 7, and keeps the total. */
struct Carry {
    unsigned total;
    __device__ unsigned operator()(unsigned given) { return total = given, 7; }
};

__device__ __noinline__ unsigned composed(const unsigned *in, int begin, int end)
{
    unsigned value = in[begin];
    for (int i = begin + 1; i < end; i++)
        value = Compose()(value, in[i]);
    return value;
}

__device__ __noinline__ unsigned after_7(const unsigned *in, int begin, int end)
{
    return begin < end ? Compose()(7, composed(in, begin, end)) : 7;
}

__device__ __noinline__ unsigned added(const unsigned *in, int begin, int end)
{
    unsigned value = 0;
    for (int i = begin; i < end; i++)
        value += in[i];
    return value;
}

/* Where a stable sort by the low four bits puts in[at]. */
__device__ __noinline__ int sorted_place(const unsigned *in, int count, int at, bool descending)
{
    int place = 0;
    for (int i = 0; i < count; i++)
        place += in[i] % 16 == in[at] % 16 ? i < at : Less()(in[i], in[at]) != descending;
    return place;
}

/* Fresh storage for each use. */
template <class Class> __device__ Class make()
{
    __shared__ typename Class::TempStorage storage;
    __syncthreads();
    return Class(storage);
}
