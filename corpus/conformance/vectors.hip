#include <hip/hip_runtime.h>

#include "rows.h"

template <class Vector> __device__ int4 layout()
{
    return make_int4(sizeof(Vector), alignof(Vector), 0, 0);
}

/* No product feeds a sum, so contraction cannot change a result. */
__global__ void operators(const float4 *reals, const int4 *integers, const uchar4 *pixels,
                          int2 step, float4 *real_table, int4 *integer_table, uchar4 *pixel_table)
{
    const float4 a = reals[column()], b = reals[column() ^ 1];
    const int4 i = integers[column()], j = integers[column() ^ 1];
    float4 running = a;
    running += b;
    running *= 3.0f;
    Rows<float4>{real_table} << a + b << a - b << a * b << a / b << a * 0.1f << 2.0f - a << -a
                             << running << make_float4(a.w, a.z, a.y, a.x);
    Rows<int4>{integer_table} << i + j << i * j << i / make_int4(3, -3, 7, -7) << (i & j) << (i ^ j)
                              << i - step.x << make_int4(i == j, i == i, i != j, step.y)
                              << layout<char2>() << layout<short4>() << layout<float2>()
                              << layout<int4>() << layout<double2>();
    Rows<uchar4>{pixel_table} << pixels[column()] + pixels[column() ^ 1];
}
