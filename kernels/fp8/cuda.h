/* cuda_fp8.h, for the host and hiprtc. */
#pragma once

#include <reprise/fp8/types.h>

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

RP_OVERRIDABLE unsigned char __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturate,
                                                    __nv_fp8_interpretation_t kind)
{
    return kind == __NV_E4M3 ? reprise::e4m3::encode(x, saturate)
                             : reprise::e5m2::encode(x, saturate);
}

RP_INLINE float rp_nv_fp8_to_float(unsigned bits, __nv_fp8_interpretation_t kind)
{
    return kind == __NV_E4M3 ? reprise::e4m3::decode(bits) : reprise::e5m2::decode(bits);
}

RP_FP8_STORAGE(nv)
RP_FP8_FUNCTIONS(nv)
RP_FP8_TYPES(nv, e4m3, __NV_E4M3, __NV_SATFINITE, explicit)
RP_FP8_TYPES(nv, e5m2, __NV_E5M2, __NV_SATFINITE, explicit)
