/* <cuda/functional> and the integers of <cuda/cmath>, for the host and hiprtc. */
#pragma once

// clang-format off
namespace reprise
{

template <class T, class U> using common = typename std::common_type<T, U>::type;

/* As libcu++ does, these take a number over a NaN, for the 16-bit floats too. */
#define RP_EXTREME_OF(name, of_floats, of_others) \
    template <class T> RP_INLINE T name(const T &a, const T &b, long) { return of_others; } \
    template <class T, only_if<std::is_floating_point<T>::value> = 0> \
    RP_INLINE T name(const T &a, const T &b, int) { return of_floats(a, b); } \
    template <class T, only_if<__is_class(T) && sizeof(__hisnan(T()))> = 0> \
    RP_INLINE T name(const T &a, const T &b, int) { return T(of_floats(float(a), float(b))); }
RP_EXTREME_OF(larger_of, greater, a < b ? b : a)
RP_EXTREME_OF(smaller_of, lesser, a < b ? a : b)

} // namespace reprise

namespace cuda
{

#define RP_EXTREME_FUNCTOR(name, choose) \
    template <class T = void> struct name { \
        RP_INLINE T operator()(const T &a, const T &b) const { return reprise::choose(a, b, 0); } \
    }; \
    template <> struct name<void> { \
        template <class T, class U> RP_INLINE auto operator()(T a, U b) const -> reprise::common<T, U> \
        { return name<reprise::common<T, U>>()(a, b); } \
    };
RP_EXTREME_FUNCTOR(maximum, larger_of)
RP_EXTREME_FUNCTOR(minimum, smaller_of)

template <class T, class U> constexpr auto ceil_div(T a, U b) -> reprise::common<T, U> { return a / b + (a % b != 0); }
template <class T, class U> constexpr auto round_up(T a, U b) -> reprise::common<T, U> { return ceil_div(a, b) * b; }
template <class T, class U> constexpr auto round_down(T a, U b) -> reprise::common<T, U> { return a / b * b; }

} // namespace cuda
// clang-format on
