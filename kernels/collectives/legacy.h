/* The small names that CUB 3 dropped. Public kernels still use them, and hipCUB has them. */
#pragma once

#include <reprise/collectives/core.h>

// clang-format off
namespace rp_cub_legacy
{

#ifdef __CUDACC_RTC__
/* CUB chooses its instructions by these types. */
using Sum = ::cuda::std::plus<>;
using Max = ::cuda::maximum<>;
using Min = ::cuda::minimum<>;
#else
using Sum = rp_collective::sum;
#define RP_EXTREME(name, b_wins) \
    struct name { \
        template <class T, class U> constexpr typename rp_collective::traits::common_type<T, U>::type \
        operator()(const T &a, const U &b) const { return b_wins ? b : a; } \
    };
RP_EXTREME(Max, a < b) RP_EXTREME(Min, b < a)
#endif

#define RP_BINARY(name, op) \
    struct name { \
        template <class T, class U> \
        constexpr auto operator()(const T &a, const U &b) const -> decltype(a op b) { return a op b; } \
    };
RP_BINARY(Equality, ==) RP_BINARY(Inequality, !=) RP_BINARY(Difference, -) RP_BINARY(Division, /)

template <int Value> struct Int2Type { enum { VALUE = Value }; };

RP_COLLECTIVE unsigned LaneId() { return rp_collective::lane(); }
RP_COLLECTIVE rp_collective::lane_mask LaneMaskLt() { return (1ULL << LaneId()) - 1; }
RP_COLLECTIVE rp_collective::lane_mask LaneMaskLe() { return (2ULL << LaneId()) - 1; }
RP_COLLECTIVE rp_collective::lane_mask LaneMaskGt() { return ~LaneMaskLe(); }
RP_COLLECTIVE rp_collective::lane_mask LaneMaskGe() { return ~LaneMaskLt(); }
RP_COLLECTIVE void CTA_SYNC() { __syncthreads(); }
RP_COLLECTIVE void WARP_SYNC(rp_collective::lane_mask among) { rp_collective::sync_lanes(among); }

} // namespace rp_cub_legacy

namespace cub { using namespace rp_cub_legacy; }

#ifndef CUB_MAX
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#endif
#ifndef CUB_WARP_THREADS
#define CUB_WARP_THREADS(architecture) rp_collective::lanes
#define CUB_PTX_WARP_THREADS rp_collective::lanes
#endif
// clang-format on
