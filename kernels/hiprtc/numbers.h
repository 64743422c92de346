/* What the definitions that hiprtc shares with the host are built from. */
#pragma once

#include <reprise/rtc/traits.h>

#define RP_INLINE RP_DEVICE

#define FE_TONEAREST 0
#define FE_UPWARD 1
#define FE_DOWNWARD 2
#define FE_TOWARDZERO 3

namespace reprise
{

namespace std = rp_std;

/* Keeps a value from being fused with the operation that uses it. */
template <class Real> RP_INLINE Real unfused(Real x)
{
    __asm__("" : "+v"(x));
    return x;
}

} // namespace reprise

#include <reprise/numbers.h>
#include <reprise/rounding.h>

/* Functions with CUDA's meaning. They are templates, so a call takes HIP's own where there is one,
 * unless src/target/source/rewrite.c has named this namespace in it. */
namespace rp_cuda
{
}
using namespace rp_cuda;
