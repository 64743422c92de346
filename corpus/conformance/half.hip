#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include "rows.h"

/* No product feeds a sum, so contraction cannot change a result. Nor does one feed a conversion,
 * which AMD's compiler fuses with it, losing the sign of a zero. */
__global__ void halves(const float *values, half *exact, half2 *pairs, half *near, int *tests)
{
    const half a = __float2half(first_of_pair(values, 16)), b = second_of_pair(values, 16);
    const half2 ab = __halves2half2(a, b), ba = __lowhigh2highlow(ab);
    Rows<half>{exact} << a << a + b << a - b << a * b << -a << __hfma(a, b, a) << hfloor(a)
                      << hceil(a) << htrunc(a) << hrint(a) << __int2half_rn(2040 + column())
                      << __float2half(__half2float(a) / 0.9995f);
    Rows<half2>{pairs} << __hadd2(ab, ba) << __hsub2(ab, ba) << __hmul2(ab, ab)
                       << __hfma2(ab, ba, ab) << __high2half2(ab) << __lows2half2(ba, ab)
                       << __floats2half2_rn(__low2float(ab), 0.1f) << __hlt2(ab, ba);
    Rows<half>{near} << a / b << hsqrt(a) << hrsqrt(a) << hexp(a) << hexp2(a) << hlog(a) << hlog2(a)
                     << hlog10(a);
    Rows<int>{tests} << __heq(a, b) << __hlt(a, b) << __hge(a, b) << (a > b) << __hisnan(a)
                     << !!__hisinf(a) << __half2int_rz(a);
}
