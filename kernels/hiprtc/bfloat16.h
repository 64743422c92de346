/* bfloat16 in both spellings, which only some releases of hiprtc have, and differently. Arithmetic
 * is that of float, rounded once. The types' usual names are respelt as these. */
#pragma once

// clang-format off
struct rp_bfloat16 {
    unsigned short data;

    rp_bfloat16() = default;
    RP_DEVICE rp_bfloat16(float x)
    {
        unsigned bits = __float_as_uint(x);
        data = x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
    RP_DEVICE operator float() const { return __uint_as_float(unsigned(data) << 16); }
    RP_DEVICE rp_bfloat16 operator-() const { return -float(*this); }
};

struct alignas(4) rp_bfloat162 {
    rp_bfloat16 x, y;
};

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

#define RP_BFLOAT16_COMPARISON(name, op) RP_DEVICE bool name(rp_bfloat16 a, rp_bfloat16 b) { return float(a) op float(b); }
RP_BFLOAT16_COMPARISON(__heq, ==) RP_BFLOAT16_COMPARISON(__hlt, <) RP_BFLOAT16_COMPARISON(__hle, <=)
RP_BFLOAT16_COMPARISON(__hgt, >) RP_BFLOAT16_COMPARISON(__hge, >=)

#define RP_BFLOAT16_FUNCTION(name, of_float) RP_DEVICE rp_bfloat16 name(rp_bfloat16 a) { return of_float(float(a)); }
RP_BFLOAT16_FUNCTION(__hneg, -) RP_BFLOAT16_FUNCTION(__habs, fabsf) RP_BFLOAT16_FUNCTION(hsqrt, sqrtf)
RP_BFLOAT16_FUNCTION(hrsqrt, rsqrtf) RP_BFLOAT16_FUNCTION(hexp, expf) RP_BFLOAT16_FUNCTION(hlog, logf)
RP_DEVICE rp_bfloat16 __hmax(rp_bfloat16 a, rp_bfloat16 b) { return fmaxf(a, b); }
RP_DEVICE rp_bfloat16 __hmin(rp_bfloat16 a, rp_bfloat16 b) { return fminf(a, b); }

/* Rounding to odd first makes the two roundings one. */
RP_DEVICE rp_bfloat16 rp_double2bfloat16(double x)
{
    float near = float(x);
    unsigned bits = __float_as_uint(near);
    if (x == x && near != x) bits = (bits - (fabs(double(near)) > fabs(x))) | 1;
    return __uint_as_float(bits);
}
RP_DEVICE rp_bfloat16 __hfma(rp_bfloat16 a, rp_bfloat16 b, rp_bfloat16 c)
{ return rp_double2bfloat16(double(float(a)) * float(b) + float(c)); }
RP_DEVICE rp_bfloat162 __hfma2(rp_bfloat162 a, rp_bfloat162 b, rp_bfloat162 c)
{ return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

RP_DEVICE float __bfloat162float(rp_bfloat16 a) { return a; }
RP_DEVICE float2 __bfloat1622float2(rp_bfloat162 a) { return make_float2(a.x, a.y); }
RP_DEVICE float __low2float(rp_bfloat162 a) { return a.x; }
RP_DEVICE float __high2float(rp_bfloat162 a) { return a.y; }
RP_DEVICE unsigned short __bfloat16_as_ushort(rp_bfloat16 a) { return a.data; }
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
#define __float2bfloat16 rp_float2bfloat16
#define __float2bfloat16_rn rp_float2bfloat16
#define __double2bfloat16 rp_double2bfloat16
#define __ushort_as_bfloat16 rp_ushort_as_bfloat16
#define __floats2bfloat162_rn rp_floats2bfloat162
#define __halves2bfloat162 rp_floats2bfloat162
#define make_bfloat162 rp_floats2bfloat162
#define __float22bfloat162_rn rp_float22bfloat162
