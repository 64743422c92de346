#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "rows.h"

#define MODES(name, x) name##_rn(x) << name##_rz(x) << name##_ru(x) << name##_rd(x)

// H is half or bfloat16, and H2 a pair of them.
template <class H, class H2>
__device__ void operate(H a, H b, Rows<H> &rows, Rows<long long> &tests)
{
    const H2 ab(a, b), ba(b, a), product = __hcmadd(ab, ab, ba);
    rows << __hadd_rn(a, b) << __hsub_rn(a, b) << __hmul_rn(a, b) << __hfma(a, b, b)
         << __hfma(a, a, b) << __hadd_sat(a, b) << __hmul_sat(a, b) << __hfma_sat(a, b, a)
         << __hfma_relu(a, b, a) << __hmin(a, b) << __hmax(a, b) << __hmin_nan(a, b)
         << __hmax_nan(a, b) << __habs(a) << product.x << product.y << __hgeu2(ab, ba).y
         << __shfl_xor_sync(0xffffffff, ab, 1).y;
    tests << __hne(a, b) << __hneu(a, b) << __hequ(a, b) << __hltu(a, b) << (a != b) << (ab != ba)
          << __hble2(ab, ba) << __hgt2_mask(ab, ba) << __hisinf(a) << int(a);
}

#define KERNEL(name, H, H2, h)                                                                     \
    __global__ void name(const double *reals, const long long *integers, H *table,                 \
                         long long *wholes, H2 *sum)                                               \
    {                                                                                              \
        const double x = first_of_pair(reals, 16);                                                 \
        const long long i = integers[column() % 8] + column() / 128;                               \
        const H a = __double2##h(x), b = second_of_pair(reals, 16);                                \
        Rows<H> rows{table};                                                                       \
        Rows<long long> tests{wholes};                                                             \
        operate<H, H2>(a, b, rows, tests);                                                         \
        rows << a << MODES(__float2##h, x) << MODES(__int2##h, i) << MODES(__ll2##h, i)            \
             << MODES(__ull2##h, i);                                                               \
        tests << MODES(__##h##2short, a) << MODES(__##h##2uint, a) << MODES(__##h##2ll, a);        \
        atomicAdd(sum, H2(H(1), H(-0.5f)));                                                        \
        atomicAdd(&sum[1].y, H(0.25f));                                                            \
    }

KERNEL(halves, __half, __half2, half)
KERNEL(bfloats, __nv_bfloat16, __nv_bfloat162, bfloat16)

// A spread of bit patterns, from all over the range.
template <class H> __global__ void functions(H *table)
{
    H x, y;
    const unsigned short x_bits = column() * 257 + 3, y_bits = column() * 40503;
    memcpy(&x, &x_bits, 2);
    memcpy(&y, &y_bits, 2);
    Rows<H>{table} << __hdiv(x, y) << hrcp(x) << hsqrt(x) << hrsqrt(x) << hsin(x) << hcos(x)
                   << htanh(x) << hexp(x) << hexp10(x) << hlog(x);
}
