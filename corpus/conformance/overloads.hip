#include <hip/hip_runtime.h>

#include <cmath>

#include "rows.h"

/* Results are stored as doubles, which shows the precision that each was worked out in. */
__global__ void overloads(const float *reals, const int *integers, double *table, long long *wholes)
{
    const float x = first_of_pair(reals, 8), y = second_of_pair(reals, 8);
    const int i = first_of_pair(integers, 8), j = second_of_pair(integers, 8);
    Rows<double>{table} << abs(x) << std::abs(x) << abs(double(x) / 3) << sqrt(abs(x))
                        << std::sqrt(abs(x)) << sqrt(double(abs(x))) << fma(x, y, 0.1f) << min(x, y)
                        << max(x, y) << min(double(x), 0.1) << floor(x) / 3;
    Rows<long long>{wholes} << abs(i) << min(i, j) << max(i, j) << llabs(i * 4096ll)
                            << min(i * 4096ll, j * 4096ll) << sizeof(sin(x)) << sizeof(pow(x, y))
                            << sizeof(fabs(x)) << sizeof(exp(1.0)) << bool(isnan(x))
                            << bool(isinf(x)) << bool(isfinite(x)) << bool(signbit(x));
}
