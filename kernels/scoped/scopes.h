/* Scopes have HIP's numbers here. Orders have those of C11, which every vendor uses. */
#pragma once

namespace reprise
{
namespace scoped
{

enum { thread = 1, wave, block, device, system };
enum { in_any_order, acquiring = 2, releasing, both_ways, sequential };

/* What is left of an order for a comparison that fails. */
constexpr int without_release(int how)
{
    return how == releasing ? in_any_order : how == both_ways ? acquiring : how;
}

// clang-format off
template <class T> struct unqualified { using type = T; };
template <class T> struct unqualified<const T> : unqualified<T> {};
template <class T> struct unqualified<volatile T> : unqualified<T> {};
template <class T> struct unqualified<const volatile T> : unqualified<T> {};
template <class T> using plain = typename unqualified<T>::type;
// clang-format on

} // namespace scoped
} // namespace reprise
