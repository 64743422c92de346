/* <cuda/functional> and the integers of <cuda/cmath>, for the host and hiprtc. */
#pragma once

// clang-format off
namespace reprise
{

template <class T, class U> using common = typename std::common_type<T, U>::type;

} // namespace reprise

namespace cuda
{

/* As in CUDA 13.0. Later releases take a number over a NaN. */
#define RP_EXTREME_FUNCTOR(name, result) \
    template <class T = void> struct name { \
        RP_INLINE T operator()(const T &a, const T &b) const { return result; } \
    }; \
    template <> struct name<void> { \
        template <class T, class U> RP_INLINE auto operator()(T a, U b) const -> reprise::common<T, U> \
        { return name<reprise::common<T, U>>()(a, b); } \
    };
RP_EXTREME_FUNCTOR(maximum, a < b ? b : a)
RP_EXTREME_FUNCTOR(minimum, a < b ? a : b)

template <class T, class U> constexpr auto ceil_div(T a, U b) -> reprise::common<T, U> { return a / b + (a % b != 0); }
template <class T, class U> constexpr auto round_up(T a, U b) -> reprise::common<T, U> { return ceil_div(a, b) * b; }
template <class T, class U> constexpr auto round_down(T a, U b) -> reprise::common<T, U> { return a / b * b; }

} // namespace cuda
// clang-format on
