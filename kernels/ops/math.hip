/* Every math function in one type, of BITS bits. The function is an argument, so that all of
 * them share one compilation. */
#include <hip/hip_runtime.h>
#if BITS == 16
#include <hip/hip_fp16.h>
#endif

#include "math_cases.h"
#include "math_list.h"

#if BITS == 64
typedef double wide;
#define NAMED(name) name
typedef unsigned long long real_bits;
#define FROM_BITS __longlong_as_double
#define TO_BITS __double_as_longlong
#else
typedef float wide;
#define NAMED(name) name##f
#endif

#if BITS == 32
typedef unsigned real_bits;
#define FROM_BITS __uint_as_float
#define TO_BITS __float_as_uint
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
typedef unsigned short real_bits;
#define FROM_BITS __ushort_as_half
#define TO_BITS __half_as_ushort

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
                          rp_uint64 count)
{
    for (rp_uint64 i = (rp_uint64)blockIdx.x * blockDim.x + threadIdx.x; i < count;
         i += (rp_uint64)gridDim.x * blockDim.x)
        y[i] = evaluate(function, a[i], b[i], c[i]);
}

/* Each block takes `piece` cases. Either of `results` and `sums` may be null. */
__global__ void math_sweep(int function, rp_sweep_inputs inputs, rp_uint64 first, rp_uint64 piece,
                           rp_uint64 end, real_bits *results, rp_uint64 *sums)
{
    rp_uint64 sum = 0;
    for (rp_uint64 at = blockIdx.x * piece + threadIdx.x;
         at < (blockIdx.x + 1) * piece && first + at < end; at += blockDim.x) {
        real_bits result =
            TO_BITS(evaluate(function, FROM_BITS(rp_sweep_argument(BITS, inputs, first + at, 0)),
                             FROM_BITS(rp_sweep_argument(BITS, inputs, first + at, 1)),
                             FROM_BITS(rp_sweep_argument(BITS, inputs, first + at, 2))));
        if (results) results[at] = result;
        sum += rp_sweep_term(BITS, inputs.key, first + at, result);
    }
    if (sums) sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
