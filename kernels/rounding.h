/* The four modes of rounding, for the host and hiprtc. */
#pragma once

namespace reprise
{

template <int Mode, class Integer, class Real> RP_INLINE Integer round_to(Real x)
{
    return saturate_to<Integer>(Mode == FE_TONEAREST  ? rint(x)
                                : Mode == FE_UPWARD   ? ceil(x)
                                : Mode == FE_DOWNWARD ? floor(x)
                                                      : x);
}

} // namespace reprise

// clang-format off
#define RP_EACH_ROUNDING(X, ...) \
    X(rn, FE_TONEAREST, __VA_ARGS__) X(rz, FE_TOWARDZERO, __VA_ARGS__) \
    X(ru, FE_UPWARD, __VA_ARGS__) X(rd, FE_DOWNWARD, __VA_ARGS__)

#define RP_CONVERSION(suffix, mode, name, how, To, From) \
    template <int Mode = mode> RP_INLINE To name##_##suffix(From x) \
    { return reprise::how<Mode, To>(x); }
// clang-format on
