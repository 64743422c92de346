// CUDA programs often define what HIP has built in, or what a later CUDA added.
#include "rows.h"

// Unlike the built-in product, which works element by element.
__device__ inline float2 operator*(float2 a, float2 b)
{
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__device__ inline float2 operator+(const float2 &a, const float2 &b)
{
    return make_float2(a.x + b.x, a.y + b.y);
}

__device__ inline void operator+=(float2 &a, float b)
{
    a.x += b;
}

__device__ inline float2 make_float2(int2 from)
{
    return make_float2(from.x, from.y);
}

__device__ inline float2 fmaxf(float2 a, float2 b)
{
    return make_float2(fmaxf(a.x, b.x), fmaxf(a.y, b.y));
}

__device__ inline int2 min(int2 a, int2 b)
{
    return make_int2(min(a.x, b.x), min(a.y, b.y));
}

// Small whole numbers keep the floats exact.
__global__ void own(const int2 *values, float2 *table)
{
    const int2 i = values[column()], j = values[column() ^ 1];
    const float2 a = make_float2(i), b = make_float2(j);
    float2 moved = a;
    moved += 0.5f;
    Rows<float2>{table} << a * b << a * b + a << moved << fmaxf(a, b) << make_float2(min(i, j));
}
