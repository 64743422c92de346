/* What the preludes of the run-time compilers share. */
#pragma once

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long ptrdiff_t;
typedef long ssize_t;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;

/* The run-time compilers make these "long long", where hipcc and nvcc have "long". */
typedef long rp_int64_t;
typedef unsigned long rp_uint64_t;

#define RP_DEVICE __device__ __forceinline__
/* Gives way to a program's own function with the same parameters. */
#define RP_OVERRIDABLE template <class = void> RP_DEVICE

/* Those of <cmath>, by what they take and give. */
// clang-format off
#define RP_MATH_FUNCTIONS \
    RP_CLASSIFIER(isnan) RP_CLASSIFIER(isinf) RP_CLASSIFIER(isfinite) RP_CLASSIFIER(signbit) \
    RP_MATH_1(acos) RP_MATH_1(acosh) RP_MATH_1(asin) RP_MATH_1(asinh) RP_MATH_1(atan) RP_MATH_1(atanh) \
    RP_MATH_1(cbrt) RP_MATH_1(ceil) RP_MATH_1(cos) RP_MATH_1(cosh) RP_MATH_1(erf) RP_MATH_1(erfc) \
    RP_MATH_1(exp) RP_MATH_1(exp2) RP_MATH_1(expm1) RP_MATH_1(fabs) RP_MATH_1(floor) RP_MATH_1(ilogb) \
    RP_MATH_1(lgamma) RP_MATH_1(llrint) RP_MATH_1(llround) RP_MATH_1(log) RP_MATH_1(log10) RP_MATH_1(log1p) \
    RP_MATH_1(log2) RP_MATH_1(logb) RP_MATH_1(lrint) RP_MATH_1(lround) RP_MATH_1(nearbyint) RP_MATH_1(rint) \
    RP_MATH_1(round) RP_MATH_1(sin) RP_MATH_1(sinh) RP_MATH_1(sqrt) RP_MATH_1(tan) RP_MATH_1(tanh) \
    RP_MATH_1(tgamma) RP_MATH_1(trunc) \
    RP_MATH_2(atan2) RP_MATH_2(copysign) RP_MATH_2(fdim) RP_MATH_2(fmax) RP_MATH_2(fmin) RP_MATH_2(fmod) \
    RP_MATH_2(hypot) RP_MATH_2(nextafter) RP_MATH_2(pow) RP_MATH_2(remainder)
// clang-format on
