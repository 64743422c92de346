/* ATen's shuffles and its vote. On AMD they take no notice of the mask. */
#pragma once

#include <reprise/collectives/core.h>

// clang-format off
#if defined(__HIP__)
#define RP_TORCH_SHUFFLED(shuffle, ...) rp##shuffle##_sync(~0ull, __VA_ARGS__)
#define RP_TORCH_VOTES rp_collective::lane_mask(rp_ballot(vote))
#elif !RP_ON_GPU && RP_WAVE == 64
#define RP_TORCH_SHUFFLED(shuffle, ...) shuffle(__VA_ARGS__, site)
#define RP_TORCH_VOTES __ballot(vote, site)
#else
#define RP_TORCH_SHUFFLED(shuffle, ...) shuffle##_sync(mask, __VA_ARGS__)
#define RP_TORCH_VOTES __ballot_sync(mask, vote)
#endif
#if RP_ON_GPU
#define RP_TORCH_MASK unsigned mask = ~0u
#else
#define RP_TORCH_MASK unsigned mask = ~0u, RP_SITE
#endif

/* The last parameter makes these give way to a program's own. */
#define RP_TORCH_SHUFFLE(name, shuffle, Where) \
    template <class T, class... None> \
    RP_INLINE T name(T value, Where where, int width = rp_collective::lanes, RP_TORCH_MASK, None...) \
    { \
        int words[(sizeof(T) + 3) / 4] = {}; \
        memcpy(words, &value, sizeof value); \
        for (int &word : words) word = RP_TORCH_SHUFFLED(shuffle, word, where, width); \
        memcpy(static_cast<void *>(&value), words, sizeof value); \
        return value; \
    }
RP_TORCH_SHUFFLE(WARP_SHFL, __shfl, int) RP_TORCH_SHUFFLE(WARP_SHFL_XOR, __shfl_xor, int)
RP_TORCH_SHUFFLE(WARP_SHFL_UP, __shfl_up, unsigned) RP_TORCH_SHUFFLE(WARP_SHFL_DOWN, __shfl_down, unsigned)
RP_OVERRIDABLE rp_collective::lane_mask WARP_BALLOT(int vote, RP_TORCH_MASK) { return RP_TORCH_VOTES; }
// clang-format on
