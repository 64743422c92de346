/* What `ref` gives a kernel in place of a GPU's own errors, while noise is measured. Without the
 * switches' `error_seed`, results are correctly rounded. Equal arguments get equal errors. */
#ifndef RP_TARGET_HOST_RANDOM_ERRORS_H
#define RP_TARGET_HOST_RANDOM_ERRORS_H

#include "target/host/math/math.h"

/* As rp_math_f32 and rp_math_f64. The fast form is that of `__expf` and its kin. */
float rp_kernel_math_f32(const rp_math_function *function, const double *x);
float rp_kernel_math_fast_f32(const rp_math_function *function, const double *x);
double rp_kernel_math_f64(const rp_math_function *function, const double *x);

/* -1, 0 or 1: the last places to add when the double with these bits is rounded to 16. */
int rp_kernel_narrow_error(uint64_t bits);

#endif
