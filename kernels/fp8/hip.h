/* hip/hip_fp8.h, which hiprtc does not have built in either. */
#pragma once

#include <reprise/fp8/types.h>

enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };

/* Unlike CUDA, HIP never makes an infinity finite. */
RP_OVERRIDABLE unsigned char __hip_cvt_double_to_fp8(double x, __hip_saturation_t saturation,
                                                     __hip_fp8_interpretation_t kind)
{
    const bool saturate = saturation && reprise::bits_of(x) << 1 < 0x7ffull << 53;
    return kind == __HIP_E4M3        ? reprise::e4m3::encode(x, saturate)
           : kind == __HIP_E5M2      ? reprise::e5m2::encode(x, saturate)
           : kind == __HIP_E4M3_FNUZ ? reprise::e4m3_fnuz::encode(x, saturate)
                                     : reprise::e5m2_fnuz::encode(x, saturate);
}

RP_INLINE float rp_hip_fp8_to_float(unsigned bits, __hip_fp8_interpretation_t kind)
{
    return kind == __HIP_E4M3        ? reprise::e4m3::decode(bits)
           : kind == __HIP_E5M2      ? reprise::e5m2::decode(bits)
           : kind == __HIP_E4M3_FNUZ ? reprise::e4m3_fnuz::decode(bits)
                                     : reprise::e5m2_fnuz::decode(bits);
}

RP_FP8_STORAGE(hip)
RP_FP8_FUNCTIONS(hip)
RP_FP8_TYPES(hip, e4m3, __HIP_E4M3, __HIP_SATFINITE, )
RP_FP8_TYPES(hip, e5m2, __HIP_E5M2, __HIP_SATFINITE, )
RP_FP8_TYPES(hip, e4m3_fnuz, __HIP_E4M3_FNUZ, __HIP_SATFINITE, )
RP_FP8_TYPES(hip, e5m2_fnuz, __HIP_E5M2_FNUZ, __HIP_SATFINITE, )
