/* cuda_bf16.h, hip/hip_bf16.h and hip/hip_bfloat16.h. The first two bring half with them. */
#pragma once

#include <reprise/host/language/half.h>

RP_NARROW_FLOAT(__nv_bfloat16, __nv_bfloat162, bfloat16, 7)

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
using __hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat162 = __nv_bfloat162;
using __hip_bfloat16_raw = __nv_bfloat16_raw;
using __hip_bfloat162_raw = __nv_bfloat162_raw;

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)

/* HIP's older type. It is only ever made from a float explicitly, so mixed arithmetic is float's.
 */
struct hip_bfloat16 {
    unsigned short data;
    enum truncate_t { truncate };

    hip_bfloat16() = default;
    explicit hip_bfloat16(float x) : data(__float2bfloat16_rn(x).__x) {}
    explicit hip_bfloat16(float x, truncate_t) : data(__float2bfloat16_rz(x).__x) {}
    static hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
    static hip_bfloat16 round_to_bfloat16(float x, truncate_t) { return hip_bfloat16(x, truncate); }
    hip_bfloat16 &operator=(float x) { return *this = hip_bfloat16(x); }
    operator float() const { return __ushort_as_bfloat16(data); }
    hip_bfloat16 operator+() const { return *this; }
    hip_bfloat16 operator-() const { return hip_bfloat16(-float(*this)); }
};

// clang-format off
#define RP_HIP_BFLOAT16_OPERATOR(op) \
    RP_INLINE hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) \
    { return hip_bfloat16(float(a) op float(b)); } \
    RP_INLINE hip_bfloat16 &operator op##=(hip_bfloat16 &a, hip_bfloat16 b) { return a = a op b; }
RP_HIP_BFLOAT16_OPERATOR(+) RP_HIP_BFLOAT16_OPERATOR(-)
RP_HIP_BFLOAT16_OPERATOR(*) RP_HIP_BFLOAT16_OPERATOR(/)
RP_NARROW_STEP(hip_bfloat16, ++, operator+, hip_bfloat16(1))
RP_NARROW_STEP(hip_bfloat16, --, operator-, hip_bfloat16(1))
    // clang-format on
