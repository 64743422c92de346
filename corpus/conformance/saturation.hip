#include <hip/hip_runtime.h>

#include "rows.h"

__global__ void saturate(const float *values, int *ints, unsigned *unsigneds, float *units)
{
    const float x = values[column()];
    /* What NaN gives from a double, and in __saturatef, depends on the vendor. */
    const float number = x == x ? x : 0;
    const double wide = number * 1.25;
    Rows<int>{ints} << (int)x << int(x) << static_cast<int>(x) << (int)wide << (int)floorf(x)
                    << __float2int_rn(x) << __float2int_rz(x) << __float2int_ru(x)
                    << __float2int_rd(x);
    Rows<unsigned>{unsigneds} << (unsigned)x << (unsigned int)wide << static_cast<unsigned>(-x)
                              << __float2uint_rz(x);
    Rows<float>{units} << __saturatef(number);
}
