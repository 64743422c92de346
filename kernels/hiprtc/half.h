/* hiprtc has half built in. These are the functions that it lacks, or defines otherwise. */
#pragma once

#include <reprise/hiprtc/narrow.h>

// clang-format off
RP_DEVICE __half rp_low(__half2 a) { return __low2half(a); }
RP_DEVICE __half rp_high(__half2 a) { return __high2half(a); }
RP_NARROW_ATOMICS(__half) RP_NARROW_ATOMICS(__half2)

/* The rest are written with the conversions that this switch removes, from ROCm 6. */
#if defined(__HIP_NO_HALF_CONVERSIONS__) && __clang_major__ > 15
RP_OVERRIDABLE __half2 __hmax2(__half2 a, __half2 b) { return {__hmax(rp_low(a), rp_low(b)), __hmax(rp_high(a), rp_high(b))}; }
RP_OVERRIDABLE __half2 __hmin2(__half2 a, __half2 b) { return {__hmin(rp_low(a), rp_low(b)), __hmin(rp_high(a), rp_high(b))}; }
#else
namespace rp_cuda
{

RP_NARROW_FUNCTIONS(__half, __half2, half, 10)

/* HIP makes each of these by negating another, which differs for a NaN and for a pair. The
 * attribute makes clang choose ours. */
#if RP_CUDA_SOURCE
#define RP_HALF_RELATION(T, op, function) \
    RP_DEVICE bool __attribute__((enable_if(true, ""))) operator op(const T &a, const T &b) { return rp_cuda::function(a, b); }
RP_HALF_RELATION(__half, <=, __hle) RP_HALF_RELATION(__half, >=, __hge)
RP_HALF_RELATION(__half2, <=, __hble2) RP_HALF_RELATION(__half2, >=, __hbge2) RP_HALF_RELATION(__half2, !=, __hbneu2)
#endif

} // namespace rp_cuda
#endif
// clang-format on
