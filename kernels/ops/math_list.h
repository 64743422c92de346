/* The math functions. Compiled both as C and as device code. */
#ifndef RP_KERNELS_OPS_MATH_LIST_H
#define RP_KERNELS_OPS_MATH_LIST_H

/* X(name, arguments, and the bounds in ULP for f16, f32 and f64): OpenCL's, rounded down, since
 * distances are whole. OpenCL has none for lgamma, which takes that of tgamma. */
// clang-format off
#define RP_MATH_LIST(X) \
    X(acos, 1, 2, 4, 4) X(acosh, 1, 2, 4, 4) X(asin, 1, 2, 4, 4) X(asinh, 1, 2, 4, 4) \
    X(atan, 1, 2, 5, 5) X(atan2, 2, 2, 6, 6) X(atanh, 1, 2, 5, 5) X(cbrt, 1, 2, 2, 2) \
    X(cos, 1, 2, 4, 4) X(cosh, 1, 2, 4, 4) X(cospi, 1, 2, 4, 4) X(div, 2, 1, 2, 0) \
    X(erf, 1, 4, 16, 16) X(erfc, 1, 4, 16, 16) X(exp, 1, 2, 3, 3) X(exp10, 1, 2, 3, 3) \
    X(exp2, 1, 2, 3, 3) X(expm1, 1, 2, 3, 3) X(fma, 3, 0, 0, 0) X(fmod, 2, 0, 0, 0) \
    X(hypot, 2, 2, 4, 4) X(lgamma, 1, 4, 16, 16) X(log, 1, 2, 3, 3) X(log10, 1, 2, 3, 3) \
    X(log1p, 1, 2, 2, 2) X(log2, 1, 2, 3, 3) X(pow, 2, 4, 16, 16) X(rint, 1, 0, 0, 0) \
    X(rsqrt, 1, 1, 2, 2) X(sin, 1, 2, 4, 4) X(sincoscos, 1, 2, 4, 4) X(sincossin, 1, 2, 4, 4) \
    X(sinh, 1, 2, 4, 4) X(sinpi, 1, 2, 4, 4) X(sqrt, 1, 1, 3, 0) X(tan, 1, 2, 5, 5) \
    X(tanh, 1, 2, 5, 5) X(tgamma, 1, 4, 16, 16)
// clang-format on

#define RP_MATH_CODE(name, ...) RP_MATH_##name,
enum { RP_MATH_LIST(RP_MATH_CODE) RP_MATH_COUNT };

#endif
