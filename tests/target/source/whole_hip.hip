/* A whole application in HIP's spelling. Each element of the result counts one feature's errors. */
#include <hip/hip_complex.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <rocblas/rocblas.h>

#include <array>
#include <functional>
#include <stdexcept>

#define CHECK(call)                                                                                \
    if ((call) != hipSuccess) throw std::runtime_error(#call)
#define DEFINE_STEP(name, op)                                                                      \
    __device__ int name##_step(int a, int b)                                                       \
    {                                                                                              \
        return a op b;                                                                             \
    }
DEFINE_STEP(add, +)
DEFINE_STEP(unused, no such operator)

typedef unsigned long long uint64_t;
constexpr int UNROLL = 2;

template <unsigned Threads, class Operation = std::plus<int>>
__global__ void __launch_bounds__(64) check(int *errors)
{
    HIP_DYNAMIC_SHARED(T, staged)
    __shared__ int lanes[warpSize];
    const rocblas_int id = hipThreadIdx_x;
    staged[id] = lanes[id % warpSize] = 0;
    __syncthreads();
    uchar sum = 0;
#pragma unroll UNROLL
    for (int i = 0; i < 4; i++)
        sum = Operation()(sum, add_step(i, staged[id]));
    atomicAdd(errors, sum != 6 || hipBlockDim_x != Threads);
    atomicAdd(errors + 1,
              __shfl_xor(id, 1) != (id ^ 1) || !__any(id % 8 == 0) || !(__ballot(1) & 1));

    float4 vector = make_float4(1, 2, 3, 4);
    vector = 2.0f * vector + vector / 2;
    vector -= vector * make_float4(0, 0, 0, 1);
    atomicAdd(errors + 2, vector != make_float4(2.5f, 5, 7.5f, 0));

    hipFloatComplex square = hipCmulf(make_hipFloatComplex(1, 2), make_hipFloatComplex(1, 2));
    half third = __float2half(1.0f / 3);
    atomicAdd(errors + 3, hipCrealf(square) != -3 || __half2float(third) != 0.333251953125f);

    std::array<uint64_t, 2> pair{1, UINT64_MAX};
    atomicAdd(errors + 4, pair[0] + pair[1] != 0 || __builtin_nontemporal_load(staged + id) != 0);
}

int main()
{
    rocblas_handle handle;
    hipLaunchKernelGGL(HIP_KERNEL_NAME(check<40>), 1, 40, 160, 0, nullptr);
    CHECK(hipDeviceSynchronize());
}
