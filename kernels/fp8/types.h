/* What cuda_fp8.h and hip/hip_fp8.h have in common. */
#pragma once

#include <reprise/fp8/formats.h>

namespace reprise
{

/* Between the 16-bit floats and their raw forms, whose members differ from release to release. */
template <class To, class From> RP_INLINE To as_layout(const From &from)
{
    To to;
    __builtin_memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

template <class T>
using if_whole = only_if<std::is_integral<T>::value && !std::is_same<T, bool>::value>;

} // namespace reprise

/* `v` is the vendor's prefix. __v_cvt_double_to_fp8 and rp_v_fp8_to_float must be declared. */
// clang-format off
#define RP_FP8_STORAGE(v) \
    typedef unsigned char __##v##_fp8_storage_t; \
    typedef unsigned short __##v##_fp8x2_storage_t; \
    typedef unsigned __##v##_fp8x4_storage_t;

#define RP_FP8_FROM(v, name, From, value) \
    RP_OVERRIDABLE unsigned char __##v##_cvt_##name##_to_fp8(From x, __##v##_saturation_t saturate, __##v##_fp8_interpretation_t kind) \
    { return __##v##_cvt_double_to_fp8(value, saturate, kind); }
#define RP_FP8X2_FROM(v, name, From, low, high) \
    RP_OVERRIDABLE unsigned short __##v##_cvt_##name##2_to_fp8x2(From x, __##v##_saturation_t saturate, __##v##_fp8_interpretation_t kind) \
    { return __##v##_cvt_double_to_fp8(low, saturate, kind) | __##v##_cvt_double_to_fp8(high, saturate, kind) << 8; }
#define RP_FP8_FUNCTIONS(v) \
    RP_FP8_FROM(v, float, float, x) \
    RP_FP8_FROM(v, halfraw, __half_raw, __half2float(reprise::as_layout<__half>(x))) \
    RP_FP8_FROM(v, bfloat16raw, __nv_bfloat16_raw, __bfloat162float(__ushort_as_bfloat16(x.x))) \
    RP_FP8X2_FROM(v, double, double2, x.x, x.y) RP_FP8X2_FROM(v, float, float2, x.x, x.y) \
    RP_FP8X2_FROM(v, halfraw, __half2_raw, __low2float(reprise::as_layout<__half2>(x)), __high2float(reprise::as_layout<__half2>(x))) \
    RP_FP8X2_FROM(v, bfloat16raw, __nv_bfloat162_raw, __bfloat162float(__ushort_as_bfloat16(x.x)), __bfloat162float(__ushort_as_bfloat16(x.y))) \
    RP_OVERRIDABLE __half_raw __##v##_cvt_fp8_to_halfraw(unsigned char x, __##v##_fp8_interpretation_t kind) \
    { return reprise::as_layout<__half_raw>(__float2half(rp_##v##_fp8_to_float(x, kind))); } \
    RP_OVERRIDABLE __half2_raw __##v##_cvt_fp8x2_to_halfraw2(unsigned short x, __##v##_fp8_interpretation_t kind) \
    { return reprise::as_layout<__half2_raw>(__floats2half2_rn(rp_##v##_fp8_to_float(x & 0xff, kind), rp_##v##_fp8_to_float(x >> 8, kind))); }

/* Element 0 is the lowest byte. */
#define RP_FP8_ELEMENTS(v, Storage, kind, saturate) \
    Storage __x; \
    static constexpr __##v##_saturation_t __default_saturation = saturate; \
    static constexpr __##v##_fp8_interpretation_t __default_interpret = kind; \
    RP_INLINE float rp_at(int i) const { return rp_##v##_fp8_to_float(__x >> 8 * i & 0xff, kind); } \
    static RP_INLINE unsigned rp_one(double x) { return __##v##_cvt_double_to_fp8(x, saturate, kind); } \
    template <class Pair> static RP_INLINE unsigned rp_two(const Pair &a) { return rp_one(a.x) | rp_one(a.y) << 8; } \
    template <class Four> static RP_INLINE unsigned rp_four(const Four &a) { return rp_two(a) | rp_one(a.z) << 16 | rp_one(a.w) << 24; }

/* CUDA's conversions are `explicit`, and HIP's are not. */
#define RP_FP8_TYPES(v, format, kind, saturate, how) \
    struct __##v##_fp8_##format { \
        RP_FP8_ELEMENTS(v, unsigned char, kind, saturate) \
        __##v##_fp8_##format() = default; \
        how RP_INLINE __##v##_fp8_##format(double x) : __x(rp_one(x)) {} \
        how RP_INLINE __##v##_fp8_##format(float x) : __x(rp_one(x)) {} \
        how RP_INLINE __##v##_fp8_##format(__half x) : __x(rp_one(__half2float(x))) {} \
        how RP_INLINE __##v##_fp8_##format(__nv_bfloat16 x) : __x(rp_one(__bfloat162float(x))) {} \
        template <class T, reprise::if_whole<T> = 0> how RP_INLINE __##v##_fp8_##format(T x) : __x(rp_one(float(x))) {} \
        how RP_INLINE operator float() const { return rp_at(0); } \
        how RP_INLINE operator double() const { return rp_at(0); } \
        how RP_INLINE operator __half() const { return __float2half(rp_at(0)); } \
        how RP_INLINE operator __nv_bfloat16() const { return __float2bfloat16(rp_at(0)); } \
        how RP_INLINE operator bool() const { return rp_at(0) != 0; } \
        template <class T, reprise::if_whole<T> = 0> how RP_INLINE operator T() const { return reprise::saturate_to<T>(rp_at(0)); } \
    }; \
    struct __##v##_fp8x2_##format { \
        RP_FP8_ELEMENTS(v, unsigned short, kind, saturate) \
        __##v##_fp8x2_##format() = default; \
        how RP_INLINE __##v##_fp8x2_##format(double2 a) : __x(rp_two(a)) {} \
        how RP_INLINE __##v##_fp8x2_##format(float2 a) : __x(rp_two(a)) {} \
        how RP_INLINE __##v##_fp8x2_##format(__half2 a) : __x(rp_two(__half22float2(a))) {} \
        how RP_INLINE __##v##_fp8x2_##format(__nv_bfloat162 a) : __x(rp_two(__bfloat1622float2(a))) {} \
        how RP_INLINE operator float2() const { return make_float2(rp_at(0), rp_at(1)); } \
        how RP_INLINE operator __half2() const { return __floats2half2_rn(rp_at(0), rp_at(1)); } \
    }; \
    struct __##v##_fp8x4_##format { \
        RP_FP8_ELEMENTS(v, unsigned, kind, saturate) \
        __##v##_fp8x4_##format() = default; \
        how RP_INLINE __##v##_fp8x4_##format(const double4 &a) : __x(rp_four(a)) {} \
        how RP_INLINE __##v##_fp8x4_##format(float4 a) : __x(rp_four(a)) {} \
        how RP_INLINE __##v##_fp8x4_##format(__half2 low, __half2 high) \
            : __x(rp_two(__half22float2(low)) | rp_two(__half22float2(high)) << 16) {} \
        how RP_INLINE __##v##_fp8x4_##format(__nv_bfloat162 low, __nv_bfloat162 high) \
            : __x(rp_two(__bfloat1622float2(low)) | rp_two(__bfloat1622float2(high)) << 16) {} \
        how RP_INLINE operator float4() const { return make_float4(rp_at(0), rp_at(1), rp_at(2), rp_at(3)); } \
    };
// clang-format on
