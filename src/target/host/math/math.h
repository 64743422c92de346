/* Correctly rounded math functions: what kernels call on `ref`, and an oracle for any other use.
 * A quick estimate decides nearly every result, and MPFR the rest. All of it is thread-safe. */
#ifndef RP_TARGET_HOST_MATH_MATH_H
#define RP_TARGET_HOST_MATH_MATH_H

#include <stddef.h>
#include <stdint.h>

#include <mpfr.h>

enum { RP_MATH_MAX_ARITY = 4 };

/* An estimate may answer NaN wherever it cannot keep its promise, or be NULL. */
typedef struct {
    const char *name; /* of the double form in the device language: "sin", "erfinv" */
    unsigned arity;
    /* For arguments that are floats: a relative error below 2^-42. */
    double (*estimate)(const double *x);
    /* For any arguments: a relative error below 2^-60. */
    long double (*wide_estimate)(const double *x);
    /* To within a few last places of `result`. `x` is an array. Returns MPFR's ternary value. */
    int (*precise)(mpfr_ptr result, mpfr_srcptr x);
    /* The nearest double, or NaN for doubt. Most functions have none. */
    double (*quick)(double x);
} rp_math_function;

/* Ends with an entry that has no name. */
extern const rp_math_function rp_math_functions[];

/* NULL if there is none. */
const rp_math_function *rp_math_find(const char *name);

/* The nearest value to the true result, ties to even. For the first, arguments are floats. */
float rp_math_f32(const rp_math_function *function, const double *x);
double rp_math_f64(const rp_math_function *function, const double *x);

/* The same for arguments that are floats, given the function's estimate, or NaN for none. */
float rp_math_round_f16(const rp_math_function *function, const double *x, double estimate);
float rp_math_round_f32(const rp_math_function *function, const double *x, double estimate);

#endif
