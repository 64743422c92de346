#include <hip/hip_runtime.h>

#include "rows.h"

__global__ void saturate(const float *values, int *ints, unsigned *unsigneds, float *units)
{
    const float x = values[column()];
    /* What NaN gives from a double depends on the vendor. */
    const double wide = x == x ? x * 1.25 : 0;
    Rows<int>{ints} << (int)x << int(x) << static_cast<int>(x) << (int)wide << (int)floorf(x)
                    << __float2int_rn(x) << __float2int_rz(x) << __float2int_ru(x)
                    << __float2int_rd(x);
    Rows<unsigned>{unsigneds} << (unsigned)x << (unsigned int)wide << static_cast<unsigned>(-x)
                              << __float2uint_rz(x);
    Rows<float>{units} << __saturatef(x);
}
