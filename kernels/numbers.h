/* Bits, limits and extremes, for the host and hiprtc. What includes this supplies RP_INLINE and the
 * type traits. */
#pragma once

namespace reprise
{

/* A parameter of this type converts its argument, and takes no part in deduction. */
template <class T> using exactly = typename std::enable_if<true, T>::type;
template <bool Condition> using only_if = typename std::enable_if<Condition, int>::type;

template <class To, class From> RP_INLINE constexpr To same_bits(const From &from)
{
    static_assert(sizeof(To) == sizeof(From), "the sizes differ");
    return __builtin_bit_cast(To, from);
}

using u64 = unsigned long long;

/* The unsigned integer as large as T. */
template <class T>
using word_of = typename std::conditional<
    sizeof(T) <= 2, typename std::conditional<sizeof(T) == 1, unsigned char, unsigned short>::type,
    typename std::conditional<sizeof(T) == 4, unsigned, u64>::type>::type;

template <class T> RP_INLINE constexpr word_of<T> bits_of(const T &x)
{
    return same_bits<word_of<T>>(x);
}

/* Float to integer as GPUs do it: towards zero, and the nearest limit when out of range.
 * NaN gives what it does on NVIDIA's. */
template <class Integer, class Real>
__attribute__((no_sanitize("float-cast-overflow"))) RP_INLINE constexpr Integer saturate_to(Real x)
{
    using Unsigned = typename std::make_unsigned<Integer>::type;
    constexpr Unsigned top_bit = Unsigned(1) << (sizeof(Integer) * 8 - 1);
    constexpr Integer least = std::is_signed<Integer>::value ? Integer(top_bit) : 0;
    constexpr Integer most = Integer(~least);
    constexpr Integer for_nan = sizeof(Integer) == 8 || sizeof(Real) == 8 ? Integer(top_bit) : 0;
    /* The conversion is under no condition, so that loops over it can be vectorised. */
    const Real raised = x > Real(least) ? x : Real(least);
    const Integer whole = Integer(raised < Real(most) ? raised : Real(0));
    return x != x ? for_nan : raised < Real(most) ? whole : most;
}

template <class Real> RP_INLINE bool has_sign(Real x)
{
#ifdef __CUDACC_RTC__
    return signbit(x);
#else
    return __builtin_signbit(x);
#endif
}

/* NaN loses to a number, and -0 is less than +0. The C library leaves the second open. */
template <class Real> RP_INLINE Real lesser(Real a, Real b)
{
    return a < b || b != b || (a == b && has_sign(a)) ? a : b;
}

template <class Real> RP_INLINE Real greater(Real a, Real b)
{
    return a > b || b != b || (a == b && has_sign(b)) ? a : b;
}

/* The same for any type. */
template <class T> RP_INLINE T minimum(T a, T b)
{
    return std::is_integral<T>::value ? (a < b ? a : b) : T(lesser<double>(a, b));
}

template <class T> RP_INLINE T maximum(T a, T b)
{
    return std::is_integral<T>::value ? (a > b ? a : b) : T(greater<double>(a, b));
}

/* Sums of this type wrap, as a GPU's signed ones do. */
template <class T>
using wrapping = typename std::conditional<std::is_integral<T>::value, word_of<T>, T>::type;

} // namespace reprise
