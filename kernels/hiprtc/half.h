/* hiprtc has half built in. These are the functions that some releases lack. */
#pragma once

// clang-format off
RP_OVERRIDABLE __half __hmax(__half a, __half b) { return __float2half(fmaxf(__half2float(a), __half2float(b))); }
RP_OVERRIDABLE __half __hmin(__half a, __half b) { return __float2half(fminf(__half2float(a), __half2float(b))); }
RP_OVERRIDABLE __half2 __hmax2(__half2 a, __half2 b)
{ return __halves2half2(__hmax(__low2half(a), __low2half(b)), __hmax(__high2half(a), __high2half(b))); }
RP_OVERRIDABLE __half2 __hmin2(__half2 a, __half2 b)
{ return __halves2half2(__hmin(__low2half(a), __low2half(b)), __hmin(__high2half(a), __high2half(b))); }
RP_NARROW_ATOMICS(__half) RP_NARROW_ATOMICS(__half2)
    // clang-format on
