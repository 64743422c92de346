/* Arithmetic and conversions with a named rounding. */
#pragma once

#include <reprise/hiprtc/numbers.h>

// clang-format off
/* AMD's device library has these, but hiprtc's header leaves out the intrinsics that call them. */
#define RP_DIRECTED(name, suffix, Real, function, parameters, arguments) \
    extern "C" __device__ Real function parameters; \
    RP_OVERRIDABLE Real name##_##suffix parameters { return function arguments; }
#define RP_EACH_DIRECTION(name, Real, operation, type, ...) \
    RP_DIRECTED(name, rz, Real, __ocml_##operation##_rtz_##type, __VA_ARGS__) \
    RP_DIRECTED(name, ru, Real, __ocml_##operation##_rtp_##type, __VA_ARGS__) \
    RP_DIRECTED(name, rd, Real, __ocml_##operation##_rtn_##type, __VA_ARGS__)

/* HIP's are the plain operators, which the compiler may fuse or approximate. */
#define RP_NEAREST(name, Real, op) \
    RP_OVERRIDABLE Real name##_rn(Real a, Real b) \
    { return reprise::unfused(reprise::unfused(a) op reprise::unfused(b)); }

#define RP_ARITHMETIC_OF(prefix, fused, Real, type) \
    RP_EACH_DIRECTION(prefix##add, Real, add, type, (Real a, Real b), (a, b)) \
    RP_EACH_DIRECTION(prefix##sub, Real, sub, type, (Real a, Real b), (a, b)) \
    RP_EACH_DIRECTION(prefix##mul, Real, mul, type, (Real a, Real b), (a, b)) \
    RP_EACH_DIRECTION(fused, Real, fma, type, (Real a, Real b, Real c), (a, b, c)) \
    RP_NEAREST(prefix##add, Real, +) RP_NEAREST(prefix##sub, Real, -) RP_NEAREST(prefix##mul, Real, *)

namespace rp_cuda
{

RP_ARITHMETIC_OF(__f, __fmaf, float, f32)
RP_ARITHMETIC_OF(__d, __fma, double, f64)

/* HIP's are the hardware's approximations. A double has bits enough to round twice. */
RP_OVERRIDABLE float __fsqrt_rn(float x) { return float(sqrt(reprise::unfused(double(x)))); }
RP_OVERRIDABLE float __frsqrt_rn(float x) { return float(1 / reprise::unfused(sqrt(reprise::unfused(double(x))))); }
RP_OVERRIDABLE float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

/* HIP's are casts, which do not saturate at 64 bits, and make 0 of a double's NaN. */
RP_EACH_ROUNDING(RP_CONVERSION, __float2ll, round_to, long long, float)
RP_EACH_ROUNDING(RP_CONVERSION, __float2ull, round_to, unsigned long long, float)
RP_EACH_ROUNDING(RP_CONVERSION, __double2int, round_to, int, double)
RP_EACH_ROUNDING(RP_CONVERSION, __double2uint, round_to, unsigned, double)
RP_EACH_ROUNDING(RP_CONVERSION, __double2ll, round_to, long long, double)
RP_EACH_ROUNDING(RP_CONVERSION, __double2ull, round_to, unsigned long long, double)

} // namespace rp_cuda
// clang-format on
