/* AMD's swaps of two registers between the rows or halves of a wave. */
#pragma once

#include <reprise/clang/vectors.h>

namespace reprise
{

/* `first` of the lanes whose index has the bit trades places with `second` of the others. */
RP_INLINE ext_vector<unsigned, 2> swapped_lanes(unsigned first, unsigned second, unsigned bit,
                                                unsigned site)
{
    const bool is_upper = lane_id() & bit;
    const wave_values wave = converged{site}.exchange(is_upper ? first : second);
    const unsigned other = lane_id() ^ bit;
    if (!(wave.present >> other & 1))
        decline("the kernel uses permlane%u_swap with a lane that takes no part, which the host "
                "cannot run",
                bit);
    (is_upper ? first : second) = unsigned(wave.values[other]);
    return {first, second};
}

} // namespace reprise

// clang-format off
#define RP_AMD_SWAP(bit) \
    RP_INLINE auto __builtin_amdgcn_permlane##bit##_swap(unsigned first, unsigned second, bool, bool, RP_SITE) \
    { return reprise::swapped_lanes(first, second, bit, site); }
RP_AMD_SWAP(16) RP_AMD_SWAP(32)
    // clang-format on
