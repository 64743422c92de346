/* The functions of the device language that the C library or MPFR lacks, each in the forms that
 * rp_math_function asks for. */
#ifndef RP_TARGET_HOST_MATH_SPECIAL_H
#define RP_TARGET_HOST_MATH_SPECIAL_H

#include "target/host/math/math.h"

double rp_erfcx_estimate(const double *x);
long double rp_erfcx_wide_estimate(const double *x);
int rp_erfcx_precise(mpfr_ptr result, mpfr_srcptr x);

double rp_normcdf_estimate(const double *x);
long double rp_normcdf_wide_estimate(const double *x);
int rp_normcdf_precise(mpfr_ptr result, mpfr_srcptr x);

typedef enum { RP_INVERSE_ERF, RP_INVERSE_ERFC, RP_INVERSE_NORMCDF } rp_inverse;
double rp_inverse_estimate(rp_inverse inverse, double y);
long double rp_inverse_wide_estimate(rp_inverse inverse, double y);
int rp_inverse_precise(mpfr_ptr result, rp_inverse inverse, mpfr_srcptr y);

double rp_bessel_i_estimate(unsigned order, double x);
int rp_bessel_i_precise(mpfr_ptr result, unsigned long order, mpfr_srcptr x);

#endif
