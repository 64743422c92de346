/* cuComplex.h and hip/hip_complex.h. The types are vectors, so their operators work element by
 * element, as they do in today's HIP. Every target shares this. The functions give way to those
 * that hiprtc has built in, in some releases. */
#pragma once

namespace reprise
{

/* Scaled, so that the squares neither overflow nor vanish. */
template <class Complex> RP_INLINE Complex complex_quotient(Complex a, Complex b)
{
    const auto scale = 1 / (fabs(b.x) + fabs(b.y));
    a = {a.x * scale, a.y * scale};
    b = {b.x * scale, b.y * scale};
    const auto norm = b.x * b.x + b.y * b.y;
    return {(a.x * b.x + a.y * b.y) / norm, (a.y * b.x - a.x * b.y) / norm};
}

} // namespace reprise

// clang-format off
#define RP_COMPLEX_OF(vendor, Name, f, Real, Complex) \
    using vendor##Name = Complex; \
    RP_OVERRIDABLE Complex make_##vendor##Name(Real x, Real y) { return {x, y}; } \
    RP_OVERRIDABLE Real vendor##Creal##f(Complex a) { return a.x; } \
    RP_OVERRIDABLE Real vendor##Cimag##f(Complex a) { return a.y; } \
    RP_OVERRIDABLE Complex vendor##Conj##f(Complex a) { return {a.x, -a.y}; } \
    RP_OVERRIDABLE Complex vendor##Cadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
    RP_OVERRIDABLE Complex vendor##Csub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
    RP_OVERRIDABLE Complex vendor##Cmul##f(Complex a, Complex b) \
    { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
    RP_OVERRIDABLE Complex vendor##Cfma##f(Complex a, Complex b, Complex c) \
    { return {a.x * b.x + c.x - a.y * b.y, a.y * b.x + c.y + a.x * b.y}; } \
    RP_OVERRIDABLE Complex vendor##Cdiv##f(Complex a, Complex b) { return reprise::complex_quotient(a, b); } \
    RP_OVERRIDABLE Real vendor##Cabs##f(Complex a) { return hypot##f(a.x, a.y); } \
    RP_OVERRIDABLE Real vendor##Csqabs##f(Complex a) { return a.x * a.x + a.y * a.y; }
#define RP_COMPLEX(vendor) \
    RP_COMPLEX_OF(vendor, FloatComplex, f, float, float2) \
    RP_COMPLEX_OF(vendor, DoubleComplex, , double, double2) \
    using vendor##Complex = float2; \
    RP_OVERRIDABLE float2 make_##vendor##Complex(float x, float y) { return {x, y}; } \
    RP_OVERRIDABLE double2 vendor##ComplexFloatToDouble(float2 a) { return {a.x, a.y}; } \
    RP_OVERRIDABLE float2 vendor##ComplexDoubleToFloat(double2 a) { return {float(a.x), float(a.y)}; }
RP_COMPLEX(cu)
RP_COMPLEX(hip)
// clang-format on
