/* Every math function in one type, of BITS bits. The function is an argument, so that all of
 * them share one compilation. */
#include <hip/hip_runtime.h>
#if BITS == 16
#include <hip/hip_fp16.h>
#endif

#include "math_list.h"

typedef unsigned long long u64;

#if BITS == 64
typedef double wide;
#define NAMED(name) name
#else
typedef float wide;
#define NAMED(name) name##f
#endif

static __device__ wide NAMED(div)(wide a, wide b)
{
    return a / b;
}

static __device__ wide NAMED(sincossin)(wide x)
{
    wide sine, cosine;
    NAMED(sincos)(x, &sine, &cosine);
    return sine;
}

static __device__ wide NAMED(sincoscos)(wide x)
{
    wide sine, cosine;
    NAMED(sincos)(x, &sine, &cosine);
    return cosine;
}

#define ARGUMENTS_1 (a)
#define ARGUMENTS_2 (a, b)
#define ARGUMENTS_3 (a, b, c)
#define CALL(function, arguments) function arguments
#define CASE(name, arity, ...)                                                                     \
    case RP_MATH_##name: return CALL(NAMED(name), ARGUMENTS_##arity);

static __device__ wide evaluate_wide(int function, wide a, wide b, wide c)
{
    switch (function) {
        RP_MATH_LIST(CASE)
    }
    return 0;
}

#if BITS == 16
typedef __half real;

/* What the vendors have no 16-bit form of is rounded from float, as their users do. */
static __device__ real evaluate(int function, real a, real b, real c)
{
    switch (function) {
    case RP_MATH_cos: return hcos(a);
    case RP_MATH_div: return __hdiv(a, b);
    case RP_MATH_exp: return hexp(a);
    case RP_MATH_exp10: return hexp10(a);
    case RP_MATH_exp2: return hexp2(a);
    case RP_MATH_fma: return __hfma(a, b, c);
    case RP_MATH_log: return hlog(a);
    case RP_MATH_log10: return hlog10(a);
    case RP_MATH_log2: return hlog2(a);
    case RP_MATH_rint: return hrint(a);
    case RP_MATH_rsqrt: return hrsqrt(a);
    case RP_MATH_sin: return hsin(a);
    case RP_MATH_sqrt: return hsqrt(a);
    }
    return __float2half(evaluate_wide(function, __half2float(a), __half2float(b), __half2float(c)));
}
#else
typedef wide real;
#define evaluate evaluate_wide
#endif

__global__ void math_each(int function, const real *a, const real *b, const real *c, real *y,
                          u64 count)
{
    for (u64 i = (u64)blockIdx.x * blockDim.x + threadIdx.x; i < count;
         i += (u64)gridDim.x * blockDim.x)
        y[i] = evaluate(function, a[i], b[i], c[i]);
}
