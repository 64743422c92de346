#include <hip/hip_runtime.h>

#include <cassert>
#include <cstdio>

#include "rows.h"

namespace shapes
{

/* Padding after `sign` and `shift`, and a pointer inside. */
struct Request {
    signed char sign;
    const int *values;
    short shift;
    long long offset;
};

struct Quotient {
    int whole, rest;
};

__device__ Quotient divide(int a, int b)
{
    return {a / b, a % b};
}

__device__ __noinline__ unsigned common_divisor(unsigned a, unsigned b)
{
    return b ? common_divisor(b, a % b) : a;
}

template <class... T> __device__ constexpr auto sum(T... terms)
{
    return (terms + ...);
}

template <class T, int Power> __global__ void apply(Request request, T *table)
{
    const int value = request.values[column()];
    assert(value >= -1000 && value <= 1000);
    // A zero with no digits, so that the call is made and prints nothing.
    if (column() == 0) printf("%.0d", value / 1001);

    T power = 1;
#pragma unroll
    for (int i = 0; i < Power; i++)
        power *= value;
    if constexpr (sizeof(T) == 8) power += request.offset;
    const auto [whole, rest] = divide(value, -7);
    const auto adjusted = [&](auto x) { return request.sign * (x >> request.shift); };
    Rows<T>{table} << power << whole << rest << adjusted(value) << sum(value, whole, T(3))
                   << common_divisor(abs(value), 360);
}

} // namespace shapes
