/* How matrix hardware sums floats, which PTX leaves open. It truncates, so a long sum drifts
 * further than rounding explains. This follows NVIDIA's Hopper. With contraction it rounds each
 * addition instead, so that the default tolerance, which measures that switch, also covers other
 * GPUs. */
#pragma once

#include <reprise/host/language.h>

#ifndef RP_CONTRACTS
#define RP_CONTRACTS 0
#endif

namespace reprise
{

/* The power of two that a number's exponent stands for. */
RP_INLINE double scale_of(float x, float least_normal)
{
    const float power = same_bits<float>(bits_of(x) & 0x7f800000);
    return x == 0 ? 0 : power < least_normal ? least_normal : power;
}

/* c and the products, each cut off 25 bits below the largest of their scales. The sum of those is
 * exact, and is left for the caller to round: toward zero for a float, and to nearest for a half.
 */
template <int Count>
RP_INLINE double tensor_sum(const float *x, const float *y, float least_normal, float c,
                            float least_normal_of_c)
{
    float rounded = c;
    double largest = c == 0 ? 0x1p-133 : scale_of(c, least_normal_of_c), plain = c;
    for (int i = 0; i < Count; i++) {
        const double scale = scale_of(x[i], least_normal) * scale_of(y[i], least_normal);
        largest = scale > largest ? scale : largest;
        plain += double(x[i]) * y[i];
        if (RP_CONTRACTS) rounded = __builtin_fmaf(x[i], y[i], rounded);
    }
    if (RP_CONTRACTS) return rounded;
    if (!__builtin_isfinite(plain)) return plain;
    const double units = 0x1p25 / largest;
    long long sum = (long long)(c * units);
    for (int i = 0; i < Count; i++)
        sum += (long long)(double(x[i]) * y[i] * units);
    return double(sum) / units;
}

/* Such a sum as a float. It can overflow, and is never -0. */
RP_INLINE float truncated_sum(double sum)
{
    if (sum != sum) return same_bits<float>(0x7fffffff);
    const float near = float(sum);
    if (__builtin_fabs(sum) >= 0x1p128) return sum < 0 ? -__builtin_inff() : __builtin_inff();
    const float cut =
        same_bits<float>(bits_of(near) - (__builtin_fabs(near) > __builtin_fabs(sum)));
    return cut == 0 ? 0 : cut;
}

} // namespace reprise
