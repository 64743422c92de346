#include <hip/hip_runtime.h>

#include "rows.h"

__global__ void fast(const float *angles, const float *near_one, float *absolute, float *relative)
{
    const float angle = angles[column()], x = near_one[column()];
    float sine, cosine;
    __sincosf(angle, &sine, &cosine);
    Rows<float>{absolute} << __sinf(angle) << __cosf(angle) << sine << cosine << __logf(x)
                          << __log2f(x) << __log10f(x);
    Rows<float>{relative} << __expf(angle) << __fdividef(angle, x);
}
