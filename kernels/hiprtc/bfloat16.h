/* bfloat16 in both spellings, which only some releases of hiprtc have, and differently. Arithmetic
 * is that of float, rounded once. The types' usual names are respelt as these. */
#pragma once

#include <reprise/hiprtc/narrow.h>

// clang-format off
struct alignas(2) rp_bfloat16_raw { unsigned short x; };
struct alignas(4) rp_bfloat162_raw { unsigned short x, y; };

struct rp_bfloat16 {
    unsigned short data;

    rp_bfloat16() = default;
    constexpr rp_bfloat16(const rp_bfloat16_raw &raw) : data(raw.x) {}
    RP_DEVICE operator rp_bfloat16_raw() const { return {data}; }
    RP_DEVICE rp_bfloat16(float x)
    {
        unsigned bits = __float_as_uint(x);
        data = x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
    template <class T, reprise::only_if<rp_std::is_arithmetic<T>::value> = 0>
    RP_DEVICE rp_bfloat16(T x) : data(reprise::narrow_format<7>::encode<FE_TONEAREST>(reprise::widened(x))) {}
    RP_DEVICE operator float() const { return __uint_as_float(unsigned(data) << 16); }
    RP_DEVICE rp_bfloat16 operator-() const { return -float(*this); }
};

struct alignas(4) rp_bfloat162 {
    rp_bfloat16 x, y;

    rp_bfloat162() = default;
    constexpr rp_bfloat162(rp_bfloat16 low, rp_bfloat16 high) : x(low), y(high) {}
    constexpr rp_bfloat162(const rp_bfloat162_raw &raw) : x(rp_bfloat16_raw{raw.x}), y(rp_bfloat16_raw{raw.y}) {}
    RP_DEVICE operator rp_bfloat162_raw() const { return {x.data, y.data}; }
};

RP_DEVICE rp_bfloat16 rp_low(rp_bfloat162 a) { return a.x; }
RP_DEVICE rp_bfloat16 rp_high(rp_bfloat162 a) { return a.y; }

/* Templates, so that arithmetic that mixes types is float's. */
template <class T> struct rp_only_bfloat16 {};
template <> struct rp_only_bfloat16<rp_bfloat16> { using type = rp_bfloat16; };
#define RP_BFLOAT16_OPERATOR(op, name) \
    template <class T> RP_DEVICE typename rp_only_bfloat16<T>::type operator op(T a, T b) { return float(a) op float(b); } \
    RP_DEVICE rp_bfloat16 &operator op##=(rp_bfloat16 &a, rp_bfloat16 b) { return a = a op b; } \
    RP_DEVICE rp_bfloat162 operator op(rp_bfloat162 a, rp_bfloat162 b) { return {a.x op b.x, a.y op b.y}; } \
    RP_DEVICE rp_bfloat162 &operator op##=(rp_bfloat162 &a, rp_bfloat162 b) { return a = a op b; } \
    RP_DEVICE rp_bfloat16 name(rp_bfloat16 a, rp_bfloat16 b) { return a op b; } \
    RP_DEVICE rp_bfloat162 name##2(rp_bfloat162 a, rp_bfloat162 b) { return a op b; }
RP_BFLOAT16_OPERATOR(+, __hadd) RP_BFLOAT16_OPERATOR(-, __hsub) RP_BFLOAT16_OPERATOR(*, __hmul)
RP_BFLOAT16_OPERATOR(/, __hdiv)

#define RP_BFLOAT16_FUNCTION(name, of_float) RP_DEVICE rp_bfloat16 name(rp_bfloat16 a) { return of_float(float(a)); }
RP_BFLOAT16_FUNCTION(__hneg, -) RP_BFLOAT16_FUNCTION(__habs, fabsf) RP_BFLOAT16_FUNCTION(hsqrt, sqrtf)
RP_BFLOAT16_FUNCTION(hrsqrt, rsqrtf) RP_BFLOAT16_FUNCTION(hexp, expf) RP_BFLOAT16_FUNCTION(hlog, logf)
RP_DEVICE rp_bfloat16 __hmax(rp_bfloat16 a, rp_bfloat16 b) { return fmaxf(a, b); }
RP_DEVICE rp_bfloat16 __hmin(rp_bfloat16 a, rp_bfloat16 b) { return fminf(a, b); }

/* The rest. */
namespace rp_cuda { RP_NARROW_FUNCTIONS(rp_bfloat16, rp_bfloat162, bfloat16, 7) }

#define RP_BFLOAT162_RELATION(op, name) RP_OVERRIDABLE bool operator op(rp_bfloat162 a, rp_bfloat162 b) { return name(a, b); }
RP_BFLOAT162_RELATION(==, __hbeq2) RP_BFLOAT162_RELATION(!=, __hbneu2) RP_BFLOAT162_RELATION(<, __hblt2)
RP_BFLOAT162_RELATION(<=, __hble2) RP_BFLOAT162_RELATION(>, __hbgt2) RP_BFLOAT162_RELATION(>=, __hbge2)

/* Nothing in their parameters would tell these from a release's own. */
RP_DEVICE rp_bfloat16 rp_double2bfloat16(double x) { return x; }
RP_DEVICE rp_bfloat16 rp_float2bfloat16(float x) { return x; }
RP_DEVICE rp_bfloat16 rp_ushort_as_bfloat16(unsigned short bits) { rp_bfloat16 a; a.data = bits; return a; }
RP_DEVICE rp_bfloat162 rp_floats2bfloat162(float x, float y) { return {x, y}; }
RP_DEVICE rp_bfloat162 rp_float22bfloat162(float2 a) { return {a.x, a.y}; }
RP_NARROW_ATOMICS(rp_bfloat16) RP_NARROW_ATOMICS(rp_bfloat162)
// clang-format on

#define __nv_bfloat16 rp_bfloat16
#define nv_bfloat16 rp_bfloat16
#define __hip_bfloat16 rp_bfloat16
#define hip_bfloat16 rp_bfloat16
#define __nv_bfloat162 rp_bfloat162
#define nv_bfloat162 rp_bfloat162
#define __hip_bfloat162 rp_bfloat162
#define __nv_bfloat16_raw rp_bfloat16_raw
#define __hip_bfloat16_raw rp_bfloat16_raw
#define __nv_bfloat162_raw rp_bfloat162_raw
#define __hip_bfloat162_raw rp_bfloat162_raw
#define __float2bfloat16 rp_float2bfloat16
#define __float2bfloat16_rn rp_float2bfloat16
#define __double2bfloat16 rp_double2bfloat16
#define __ushort_as_bfloat16 rp_ushort_as_bfloat16
#define __floats2bfloat162_rn rp_floats2bfloat162
#define __halves2bfloat162 rp_floats2bfloat162
#define make_bfloat162 rp_floats2bfloat162
#define __float22bfloat162_rn rp_float22bfloat162
