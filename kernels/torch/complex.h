/* c10::complex of float and double. */
#pragma once

#include <reprise/torch/namespaces.h>

// clang-format off
namespace c10
{

template <class T> struct alignas(2 * sizeof(T)) complex {
    using value_type = T;
    T real_ = T(0), imag_ = T(0);

    constexpr complex() = default;
    constexpr complex(const T &real, const T &imaginary = T()) : real_(real), imag_(imaginary) {}
    template <class U, reprise::only_if<(sizeof(U) < sizeof(T))> = 0>
    constexpr complex(const complex<U> &z) : real_(z.real_), imag_(z.imag_) {}
    template <class U, reprise::only_if<(sizeof(U) > sizeof(T))> = 0>
    explicit constexpr complex(const complex<U> &z) : real_(z.real_), imag_(z.imag_) {}
    constexpr T real() const { return real_; }
    constexpr T imag() const { return imag_; }
    RP_INLINE void real(T value) { real_ = value; }
    RP_INLINE void imag(T value) { imag_ = value; }

    friend constexpr complex operator+(complex a) { return a; }
    friend constexpr complex operator-(complex a) { return {-a.real_, -a.imag_}; }
    friend constexpr complex operator+(complex a, complex b) { return {a.real_ + b.real_, a.imag_ + b.imag_}; }
    friend constexpr complex operator-(complex a, complex b) { return {a.real_ - b.real_, a.imag_ - b.imag_}; }
    friend constexpr complex operator*(complex a, complex b)
    { return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_}; }
    /* Smith's method, which keeps the squares from overflowing. */
    friend RP_INLINE complex operator/(complex a, complex b)
    {
        if (b.real_ == 0 && b.imag_ == 0) return {a.real_ / T(0), a.imag_ / T(0)};
        const bool flat = fabs(b.real_) >= fabs(b.imag_);
        const T major = flat ? b.real_ : b.imag_, minor = flat ? b.imag_ : b.real_;
        const T ratio = minor / major, scale = 1 / (major + minor * ratio);
        return flat ? complex(a.real_ + a.imag_ * ratio, a.imag_ - a.real_ * ratio) * scale
                    : complex(a.real_ * ratio + a.imag_, a.imag_ * ratio - a.real_) * scale;
    }
    friend constexpr complex operator+(complex a, T b) { return {a.real_ + b, a.imag_}; }
    friend constexpr complex operator-(complex a, T b) { return {a.real_ - b, a.imag_}; }
    friend constexpr complex operator*(complex a, T b) { return {a.real_ * b, a.imag_ * b}; }
    friend constexpr complex operator/(complex a, T b) { return {a.real_ / b, a.imag_ / b}; }
    friend constexpr complex operator+(T a, complex b) { return b + a; }
    friend constexpr complex operator-(T a, complex b) { return -b + a; }
    friend constexpr complex operator*(T a, complex b) { return b * a; }
    friend constexpr bool operator==(complex a, complex b) { return a.real_ == b.real_ && a.imag_ == b.imag_; }
    friend constexpr bool operator!=(complex a, complex b) { return !(a == b); }

#define RP_TORCH_UPDATE(op) \
    template <class U> RP_INLINE complex &operator op##=(const U &b) { return *this = *this op b; }
    RP_TORCH_UPDATE(+) RP_TORCH_UPDATE(-) RP_TORCH_UPDATE(*) RP_TORCH_UPDATE(/)
};

} // namespace c10

namespace RP_STD
{

template <class T> constexpr T real(const c10::complex<T> &z) { return z.real_; }
template <class T> constexpr T imag(const c10::complex<T> &z) { return z.imag_; }
template <class T> constexpr T norm(const c10::complex<T> &z) { return z.real_ * z.real_ + z.imag_ * z.imag_; }
template <class T> constexpr c10::complex<T> conj(const c10::complex<T> &z) { return {z.real_, -z.imag_}; }
template <class T> RP_INLINE T abs(const c10::complex<T> &z) { return ::hypot(z.real_, z.imag_); }

} // namespace RP_STD
// clang-format on
