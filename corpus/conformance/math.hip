#include <hip/hip_runtime.h>

#include "rows.h"

/* The first columns take every pair of special values, and the others take drawn ones. */
template <class Real> __device__ void pick(const Real *special, const Real *drawn, Real &x, Real &y)
{
    const bool is_special = column() < 12 * 12;
    x = is_special ? first_of_pair(special, 12) : drawn[2 * column()];
    y = is_special ? second_of_pair(special, 12) : drawn[2 * column() + 1];
}

template <class Real>
__global__ void standard(const Real *special, const Real *drawn, Real *exact, Real *within3,
                         Real *within4, Real *within6, Real *within16)
{
    Real x, y, whole, sine, cosine;
    int exponent;
    pick(special, drawn, x, y);
    const Real size = fabs(x), unit = x / 8;
    const Real fraction = modf(x, &whole), significand = frexp(x, &exponent);
    if constexpr (sizeof(Real) == 4)
        sincosf(x, &sine, &cosine);
    else
        sincos(x, &sine, &cosine);

    Rows<Real>{exact} << x / y << sqrt(size) << fma(x, y, x) << fmod(x, y) << remainder(x, y)
                      << floor(x) << ceil(x) << trunc(x) << round(x) << rint(x) << fmin(x, y)
                      << fmax(x, y) << fdim(x, y) << copysign(x, y) << nextafter(x, y) << logb(x)
                      << ldexp(x, -130) << fraction << whole << significand;
    Rows<Real>{within3} << exp(x) << exp2(x) << exp10(x) << expm1(x) << log(size) << log2(size)
                        << log10(size) << log1p(x) << cbrt(x) << rsqrt(x);
    Rows<Real>{within4} << sin(x) << cos(x) << sine << cosine << sinpi(x) << cospi(x) << asin(unit)
                        << acos(unit) << sinh(x) << cosh(x) << asinh(x) << acosh(size)
                        << hypot(x, y);
    Rows<Real>{within6} << tan(x) << atan(x) << atan2(x, y) << tanh(x) << atanh(unit);
    Rows<Real>{within16} << pow(size, y) << pow(x, rint(y)) << erf(x) << erfc(x) << tgamma(x);
}

/* Functions that the C library lacks. */
template <class Real> __global__ void extended(const Real *special, const Real *drawn, Real *table)
{
    Real x, y;
    pick(special, drawn, x, y);
    const Real unit = x / 8;
    Rows<Real>{table} << erfinv(unit) << erfcinv(fabs(x) / 4) << erfcx(x) << normcdf(x)
                      << normcdfinv(fabs(unit)) << rcbrt(x) << cyl_bessel_i0(x) << cyl_bessel_i1(x)
                      << rhypot(x, y) << norm3d(x, y, unit);
}
