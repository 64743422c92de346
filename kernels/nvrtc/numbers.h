/* What the definitions that NVRTC shares with the host are built from. */
#pragma once

#include <reprise/rtc/traits.h>

#define RP_INLINE RP_DEVICE

namespace reprise
{
namespace std = rp_std;
}

#include <reprise/numbers.h>
