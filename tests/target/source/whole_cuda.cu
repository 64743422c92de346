/* A whole application in CUDA's spelling. Each element of the result counts one feature's errors.
 */
#include <cfloat>
#include <cmath>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/cub.cuh>
#include <cuda_bf16.h>
#include <cufft.h>
#include <iostream>
#include <limits>
#include <vector>

#include "absent_timer.h"

using namespace std;
namespace hipcub = cub;
namespace cg = cooperative_groups;

#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif

static struct Banner {
    Banner() { abort(); }
} banner;
vector<float> values(100);
const string errors = "a name that the kernel has too";

template <class Element> struct Span {
    Element *data;
    cudaStream_t stream;
    Span(vector<Element> &from) : data(from.data()) {}
    BOTH explicit Span(Element *from) : data(from) {}
    BOTH Element &operator[](int i) const { return data[i]; }
    void print() const { cout << data[0]; }
};

BOTH inline int where()
{
#ifdef __CUDA_ARCH__
    return 1;
#else
    return printf("on the host");
#endif
}

inline BOTH float2 operator+(float2 a, float2 b)
{
    return make_float2(a.x + b.x, a.y + b.y);
}
inline BOTH float2 operator-(const float2 &a)
{
    return make_float2(-a.y, -a.x); // unlike HIP's own
}
inline BOTH void operator+=(float2 &a, float2 b)
{
    a = a + b;
}
inline BOTH void operator*=(float2 &a, float b)
{
    a = make_float2(a.x * b, a.y * b);
}

template <unsigned Threads> __global__ void check(int *result)
{
    extern __shared__ __align__(16) T staged[];
    Span<int> errors(result);
    register int id = threadIdx.x;
    staged[id] = id;
    cg::thread_block block = cg::this_thread_block();
    block.sync();
    atomicAdd(&errors[0], staged[Threads - 1 - id] != Threads - 1 - id || where() != 1);

    auto tile = cg::tiled_partition<4>(block);
    atomicAdd(&errors[1], cg::reduce(tile, id, cg::plus<int>()) != id / 4 * 16 + 6);
    atomicAdd(&errors[2], __shfl_xor_sync(~0U, id, 1) != (id ^ 1));

    using Reduce = cub::BlockReduce<int, Threads>;
    __shared__ typename Reduce::TempStorage sums, peaks;
    int sum = Reduce(sums).Sum(id), peak = Reduce(peaks).Reduce(id, hipcub::Max(), 35);
    if (id == 0) errors[3] = sum != Threads * (Threads - 1) / 2 || peak != 34;

    __nv_bfloat16 narrow = __float2bfloat16(257.0f);
    cufftComplex pair = make_float2(1, 2);
    pair += pair;
    pair *= 2.0f;
    atomicAdd(&errors[4], __bfloat162float(narrow) != 256 || (-pair).x != -8);

    static_assert(is_same<decltype(std::sqrt(2)), double>::value, "integers become doubles");
    static_assert(is_same<uint64_t, size_t>::value, "as on the host");
    static_assert(numeric_limits<float>::max() == FLT_MAX && numeric_limits<short>::min() == -32768,
                  "");
    static_assert(numeric_limits<double>::denorm_min() > 0 &&
                      numeric_limits<float>::infinity() > FLT_MAX,
                  "");
    atomicAdd(&errors[5],
              std::max({1, id, -3}) != max(id, 1) || std::pow(2.0f, 3) != 8 || !std::isnan(NAN));
    atomicAdd(&errors[6], min(threadIdx.x, blockDim.x) != id || sqrt(4) + fmax(1.0, 2.0f) != 4);
    assert(id < Threads);
    if (id < 0) printf("%d\n", id);
}

__global__ void textured(float *out, cudaTextureObject_t image)
{
    *out = tex2D<float>(image, 0.5f, 0.5f);
}

int main()
{
    cufftHandle plan;
    AbsentTimer timer;
    check<40><<<1, 40, 160>>>(nullptr);
    return cudaDeviceSynchronize();
}
