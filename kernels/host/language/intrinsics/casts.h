/* Floats that do not fit the integer they are converted to. A cast that src/target/source/casts.c
 * has respelled saturates, as on a GPU. The compiler checks every other conversion
 * (-fsanitize=float-cast-overflow), and one that is out of range ends the launch. */
#pragma once

#include <reprise/host/language/common.h>

namespace reprise
{

template <class To, class From, only_if<std::is_floating_point<From>::value> = 0>
RP_INLINE constexpr To cast_to(From x)
{
    return saturate_to<To>(x);
}

/* By value, because a bit-field has no address. */
template <class To, class From,
          only_if<std::is_scalar<From>::value && !std::is_floating_point<From>::value> = 0>
RP_INLINE constexpr To cast_to(From x)
{
    return (To)x;
}

template <class T> using if_object = only_if<!std::is_scalar<std::decay_t<T>>::value>;

template <class To, class From, if_object<From> = 0> RP_INLINE constexpr To cast_to(From &&x)
{
    return (To) static_cast<From &&>(x);
}

// clang-format off
template <class To> struct cast {
    To value;
    template <class From, only_if<std::is_scalar<From>::value> = 0>
    RP_INLINE constexpr explicit cast(From x) : value(cast_to<To>(x)) {}
    template <class From, if_object<From> = 0>
    RP_INLINE constexpr explicit cast(From &&x) : value(cast_to<To>(static_cast<From &&>(x))) {}
    RP_INLINE constexpr operator To() const { return value; }
};
// clang-format on

} // namespace reprise

extern "C" __attribute__((used, cold)) RP_UNWATCHED void
__ubsan_handle_float_cast_overflow(void *conversion, void *)
{
    if (RP_REPORT(is_filling)) return;
    const auto *place = static_cast<const reprise::checked_place *>(conversion);
    reprise::decline("%s:%u converts a float to an integer that cannot hold it; "
                     "a cast to int or unsigned would saturate",
                     place->file, place->line);
}
