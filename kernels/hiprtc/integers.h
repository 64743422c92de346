/* CUDA's integer intrinsics that HIP lacks. */
#pragma once

#include <reprise/hiprtc/numbers.h>

#include <reprise/integers.h>

namespace rp_cuda
{

/* HIP's overflows where the difference does not fit an int. */
RP_OVERRIDABLE unsigned __sad(int a, int b, unsigned sum)
{
    return __usad(a ^ 0x80000000, b ^ 0x80000000, sum);
}

/* HIP's is undefined where the product does not fit. */
RP_OVERRIDABLE int __mul24(int a, int b)
{
    return int(unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8));
}

} // namespace rp_cuda
