/* ATen's types for sums and intermediate results, and its limits. */
#pragma once

#include <reprise/torch/complex.h>
#include <reprise/torch/floats.h>

// clang-format off
namespace at
{

template <class T> struct OpMathType { using type = T; };
#define RP_TORCH_IN_FLOAT(T) template <> struct OpMathType<T> { using type = float; };
RP_TORCH_IN_FLOAT(Half) RP_TORCH_IN_FLOAT(BFloat16) RP_TORCH_IN_FLOAT(Float8_e4m3fn) RP_TORCH_IN_FLOAT(Float8_e5m2)
RP_TORCH_IN_FLOAT(Float8_e4m3fnuz) RP_TORCH_IN_FLOAT(Float8_e5m2fnuz)
template <class T> using opmath_type = typename OpMathType<T>::type;

template <class T, bool OnGpu> struct AccumulateType
    : RP_STD::conditional<RP_STD::is_integral<T>::value && !RP_STD::is_same<T, bool>::value, long, opmath_type<T>> {};
template <> struct AccumulateType<__half, true> { using type = float; };
template <> struct AccumulateType<float, false> { using type = double; };
template <> struct AccumulateType<complex<float>, false> { using type = complex<double>; };
template <class T, bool OnGpu> using acc_type = typename AccumulateType<T, OnGpu>::type;

template <class T, bool = RP_STD::numeric_limits<T>::has_infinity> struct numeric_limits {
    static RP_INLINE T lowest() { return RP_STD::numeric_limits<T>::lowest(); }
    static RP_INLINE T max() { return RP_STD::numeric_limits<T>::max(); }
    static RP_INLINE T lower_bound() { return lowest(); }
    static RP_INLINE T upper_bound() { return max(); }
};
template <class T> struct numeric_limits<T, true> : numeric_limits<T, false> {
    static RP_INLINE T lower_bound() { return -upper_bound(); }
    static RP_INLINE T upper_bound() { return RP_STD::numeric_limits<T>::infinity(); }
};

} // namespace at
// clang-format on
