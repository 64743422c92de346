#include <cuda_bf16.h>

#include "rows.h"

// No product feeds a sum, so contraction cannot change a result.
__global__ void bfloats(const float *values, __nv_bfloat16 *table, float *widened)
{
    const __nv_bfloat16 a = __float2bfloat16(first_of_pair(values, 12));
    const __nv_bfloat16 b = __float2bfloat16(second_of_pair(values, 12));
    Rows<__nv_bfloat16>{table} << a << a + b << a - b << a * b << -a;
    Rows<float>{widened} << __bfloat162float(a) << float(a < b) << float(a == b);
}
