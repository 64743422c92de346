/* The functions of the device language that the C library or MPFR lacks, each in the forms that
 * rp_math_function asks for. */
#ifndef RP_TARGET_HOST_MATH_SPECIAL_H
#define RP_TARGET_HOST_MATH_SPECIAL_H

#include "target/host/math/math.h"

#define RP_MATH_FORMS(name)                                                                        \
    double rp_##name##_estimate(const double *x);                                                  \
    long double rp_##name##_wide_estimate(const double *x);                                        \
    int rp_##name##_precise(mpfr_ptr result, mpfr_srcptr x);

RP_MATH_FORMS(erfcx)
RP_MATH_FORMS(erfinv)
RP_MATH_FORMS(erfcinv)
RP_MATH_FORMS(normcdf)
RP_MATH_FORMS(normcdfinv)
#undef RP_MATH_FORMS

double rp_cyl_bessel_i0_estimate(const double *x);
double rp_cyl_bessel_i1_estimate(const double *x);
int rp_cyl_bessel_i0_precise(mpfr_ptr result, mpfr_srcptr x);
int rp_cyl_bessel_i1_precise(mpfr_ptr result, mpfr_srcptr x);

#endif
