#include "rows.h"

#define MODES(name, ...)                                                                           \
    name##_rn(__VA_ARGS__) << name##_rz(__VA_ARGS__) << name##_ru(__VA_ARGS__)                     \
                           << name##_rd(__VA_ARGS__)

__global__ void directed(const double *reals, const long long *integers, float *floats,
                         double *doubles, long long *wholes)
{
    const double a = first_of_pair(reals, 12), b = second_of_pair(reals, 12);
    const float x = a, y = b;
    const long long i = first_of_pair(integers, 12) ^ second_of_pair(integers, 12);
    Rows<float>{floats} << MODES(__fadd, x, y) << MODES(__fsub, x, y) << MODES(__fmul, x, y)
                        << MODES(__fmaf, x, y, x) << MODES(__double2float, a)
                        << MODES(__int2float, i) << MODES(__uint2float, i) << MODES(__ll2float, i)
                        << MODES(__ull2float, i) << __fdiv_rn(x, y) << __frcp_rn(x) << __fsqrt_rn(x)
                        << __frsqrt_rn(x) << __fadd_rn(__fmul_rn(x, y), -x)
                        << __saturatef(x + 0.5f);
    Rows<double>{doubles} << MODES(__dadd, a, b) << MODES(__dsub, a, b) << MODES(__dmul, a, b)
                          << MODES(__fma, a, b, a) << MODES(__ll2double, i)
                          << MODES(__ull2double, i) << __ddiv_rn(a, b) << __drcp_rn(a)
                          << __dsqrt_rn(a);
    Rows<long long>{wholes} << MODES(__float2uint, x) << MODES(__float2ll, x)
                            << MODES(__float2ull, x) << MODES(__double2int, a)
                            << MODES(__double2uint, a) << MODES(__double2ll, a)
                            << MODES(__double2ull, a);
}

__global__ void cuda_only(const double *reals, float *floats, double *doubles, long long *wholes)
{
    const double a = first_of_pair(reals, 12), b = second_of_pair(reals, 12);
    const float x = a, y = b;
    Rows<float>{floats} << MODES(__fdiv, x, y) << MODES(__frcp, x) << MODES(__fsqrt, x);
    Rows<double>{doubles} << MODES(__ddiv, a, b) << MODES(__drcp, a) << MODES(__dsqrt, a);
    Rows<long long>{wholes} << llrintf(x) << llround(a) << (long long)x << (unsigned long long)a;
}
