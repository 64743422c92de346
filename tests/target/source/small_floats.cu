// 8-bit floats, PyTorch's types and Thrust's tuples, against the values in test_small_floats.py.
#include <ATen/cuda/DeviceUtils.cuh>
#include <ATen/cuda/detail/KernelUtils.h>
#include <cuda_fp8.h>
#include <cutlass/array.h>
#include <thrust/tuple.h>
#include <torch/extension.h>

template <class T> C10_DEVICE C10_ALWAYS_INLINE float stored(float x)
{
    return float(T(x));
}

__global__ void round_each(const float *in, float *out, int n)
{
    CUDA_KERNEL_LOOP(i, n)
    {
        const float x = in[i];
        const __nv_fp8x4_e4m3 four(make_float4(1, 2, x, 3));
        const __hip_fp8x2_e5m2 two = make_float2(1, x);
        __nv_fp8_e5m2 unlimited;
        unlimited.__x = __nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E5M2);
        const float results[] = {stored<__nv_fp8_e4m3>(x),
                                 stored<__nv_fp8_e5m2>(x),
                                 float4(four).z,
                                 float(unlimited),
                                 __half2float(__nv_cvt_fp8_to_halfraw(
                                     __nv_cvt_double_to_fp8(x, __NV_NOSAT, __NV_E4M3), __NV_E4M3)),
                                 stored<__hip_fp8_e4m3_fnuz>(x),
                                 __high2float(two.operator __half2()),
                                 stored<c10::Float8_e4m3fn>(x),
                                 stored<at::Float8_e5m2>(x),
                                 stored<c10::Float8_e4m3fnuz>(x),
                                 stored<torch::Float8_e5m2fnuz>(x)};
        for (int row = 0; row < 11; row++)
            out[row * n + i] = results[row];
    }
}

namespace at
{
namespace native
{

template <class T>
__global__ void arithmetic(PackedTensorAccessor32<const float, 2, RestrictPtrTraits> in, float *out)
{
    static_assert(std::is_same<acc_type<T, true>, float>::value, "");
    static_assert(std::is_same<acc_type<short, true>, int64_t>::value, "");
    static_assert(std::is_same<opmath_type<double>, double>::value, "");
    const int i = threadIdx.x, n = in.size(0);
    const T a = in[i][0], b = in[i][1];
    T updated = a;
    updated *= in[i][1];
    const float results[] = {a * b + a,
                             a / in[i][1],
                             float(a - 0.1),
                             a * 2049,
                             updated,
                             float(a < b),
                             float(-a >= 1),
                             std::fabs(a),
                             at::numeric_limits<T>::lowest(),
                             at::numeric_limits<T>::lower_bound()};
    for (int row = 0; row < 10; row++)
        out[row * n + i] = results[row];
}

} // namespace native
} // namespace at

__global__ void sums(at::Half *halves, c10::BFloat16 *bfloats, int64_t *total,
                     c10::complex<float> *z)
{
    static_assert(alignof(cutlass::Array<short, 6>) == 4 && C10_WARP_SIZE % 32 == 0, "");
    cutlass::AlignedArray<at::Half, 2> steps;
    steps.fill(0.5f);
    gpuAtomicAdd(halves + threadIdx.x % 2, steps[1]);
    at::native::fastAtomicAdd(bfloats, 1, 2, c10::BFloat16(2), true);
    gpuAtomicAddNoReturn(total, -1);
    const c10::complex<float> w(1, 2);
    gpuAtomicAdd(z, std::conj(w * w) / c10::complex<float>(0, 2) + 1.0f);
}

__global__ void extremes(at::Half *halves, float *floats, int8_t *bytes, double *product)
{
    const int t = threadIdx.x;
    gpuAtomicMax(halves + 1, at::Half(t % 50));
    gpuAtomicMin(floats, -0.5f * t);
    gpuAtomicMax(floats + 1, t == 7 ? NAN : float(t));
    gpuAtomicMin(bytes + t % 4, int8_t(-t));
    gpuAtomicMul(product, t % 8 ? 1.0 : 2.0);
}

__global__ void shuffles(int *out)
{
    const int t = threadIdx.x;
    const int results[] = {WARP_SHFL(t, 3, 16), WARP_SHFL_UP(t, 2, 8), WARP_SHFL_XOR(t, 5),
                           int(WARP_SHFL_DOWN(at::Half(t), 1, 32)),
                           int(WARP_BALLOT(t % 4 == 1) & 0xffff)};
    for (int row = 0; row < 5; row++)
        out[64 * row + t] = results[row];
}

__device__ thrust::tuple<int, float2, double> three(int x)
{
    return thrust::make_tuple(x, make_float2(x + 1, x + 2), x + 3.0f);
}

__global__ void tuples(thrust::tuple<int, int, int> *out)
{
    using thrust::get;
    static_assert(thrust::tuple_size<thrust::pair<int, char>>::value == 2, "");
    static_assert(std::is_same_v<thrust::tuple_element<2, decltype(three(0))>::type, double>, "");
    auto [d, e, f] = three(10);
    const auto [a, b, c] = three(1);
    out[0] = {a, int(b.y + c), int(d + e.x + f)};
    int x = 5, y = 6;
    thrust::tie(x, y) = thrust::make_pair(y, x);
    thrust::pair<int, long> pair = thrust::make_pair(x, y);
    get<1>(pair) += get<0>(three(2));
    thrust::tuple<int, int, int> kept;
    get<2>(kept) = pair.second;
    thrust::swap(get<0>(kept), pair.first);
    out[1] = kept;
    out[2] = {out[0] < kept, thrust::make_pair(1, 2) >= thrust::make_pair(1, 3),
              kept == thrust::make_tuple(6, 0, 7L)};
}
