#ifndef ONCE
#define ONCE
#include "a.h"
#define JOIN(a, b) a##b
#define TEXT(...) #__VA_ARGS__ __VA_OPT__(, "more")
#if defined(ONCE) && (1 << 3) / 2 > 'a' % 5 || __has_include(<cmath>)
#pragma unroll
#elif 0x10u ? -1 : ~0
#error never
#endif
namespace ns {
template <int N> __global__ void f(float *y) { extern __shared__ float s[]; y[0] = (int)s[N]; }
}
__device__ const char *text = R"x(raw)x" TEXT(a);
extern "C" __global__ void k(int *JOIN(y, 1)) { for (int i = 0; i < 1'0; i++) y1[i] = __LINE__; }
#endif
