#include <hip/hip_runtime.h>

__device__ double normal_distribution(double x)
{
    return 0.5 * erfc(-x * 0.70710678118654752440);
}

// European calls: the vendor's log, exp, sqrt and erfc together.
__global__ void price(const double *spot, const double *strike, const double *years, double *call,
                      double rate, double volatility, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const double spread = volatility * sqrt(years[i]);
    const double d = (log(spot[i] / strike[i]) + rate * years[i]) / spread + spread / 2;
    call[i] = spot[i] * normal_distribution(d) -
              strike[i] * exp(-rate * years[i]) * normal_distribution(d - spread);
}
