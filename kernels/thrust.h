/* Thrust's tuples and pairs, which kernels that use nothing else of it return results in. */
#pragma once

// clang-format off
#ifdef __CUDACC_RTC__

#include <cuda/std/tuple>
#include <cuda/std/utility>

/* As the toolkit has them, since its CUB may declare them too. */
namespace thrust
{
using ::cuda::std::tuple; using ::cuda::std::make_tuple; using ::cuda::std::tie; using ::cuda::std::get;
using ::cuda::std::pair; using ::cuda::std::make_pair; using ::cuda::std::swap;
using ::cuda::std::tuple_size; using ::cuda::std::tuple_element;
}

#else

#ifdef __HIP__
#include <reprise/rtc/standard.h>
namespace rp_thrust { namespace standard = ::rp_std; }
/* Structured bindings look for these by name. */
namespace std { template <class> struct tuple_size; template <size_t, class> struct tuple_element; }
#else
#include <utility>
namespace rp_thrust { namespace standard = ::std; }
#endif

namespace rp_thrust
{

template <size_t Index, class T> struct member { T value; };
template <size_t Index, class T> constexpr T &value_of(member<Index, T> &it) { return it.value; }
template <size_t Index, class T> constexpr const T &value_of(const member<Index, T> &it) { return it.value; }
template <size_t Index, class T> constexpr T (*type_of(const member<Index, T> &))();

/* The members lie in order, as Thrust's do. Those of the host's std::tuple may not. */
template <class Indices, class... T> struct members;
template <size_t... I, class... T> struct members<standard::index_sequence<I...>, T...> : member<I, T>... {
    using indices = standard::index_sequence<I...>;
    constexpr members() : member<I, T>()... {}
    template <class... U> constexpr members(int, U &&...given) : member<I, T>{static_cast<T>(given)}... {}
    template <class... U> constexpr members(const members<indices, U...> &other) : members(0, value_of<I>(other)...) {}

    template <class Other> constexpr void assign(const Other &other)
    { ((value_of<I>(*this) = value_of<I>(other)), ...); }
    template <class Other> constexpr bool equals(const Other &other) const
    { return ((value_of<I>(*this) == value_of<I>(other)) && ...); }
    template <class Other> constexpr bool precedes(const Other &other) const
    {
        bool less = false;
        (void)(((less = value_of<I>(*this) < value_of<I>(other)) || value_of<I>(other) < value_of<I>(*this)) || ...);
        return less;
    }
};

} // namespace rp_thrust

namespace thrust
{

using rp_thrust::standard::swap;

template <class T, class U> struct pair {
    using first_type = T;
    using second_type = U;
    T first;
    U second;
    constexpr pair() : first(), second() {}
    constexpr pair(const T &a, const U &b) : first(a), second(b) {}
    template <class V, class W> constexpr pair(const pair<V, W> &other) : first(other.first), second(other.second) {}
};

template <class... T> struct tuple : rp_thrust::members<rp_thrust::standard::make_index_sequence<sizeof...(T)>, T...> {
    using base = typename tuple::members;
    constexpr tuple() {}
    template <class = void> constexpr tuple(const T &...given) : base(0, given...) {}
    template <class... U> constexpr tuple(const tuple<U...> &other) : base(other) {}
    template <class U, class V> constexpr tuple(const pair<U, V> &other) : base(0, other.first, other.second) {}
    tuple(const tuple &) = default;
    constexpr tuple &operator=(const tuple &other) { return this->assign(other), *this; }
    template <class... U> constexpr tuple &operator=(const tuple<U...> &other) { return this->assign(other), *this; }
    template <class U, class V> constexpr tuple &operator=(const pair<U, V> &other) { return *this = tuple<U, V>(other); }
};

template <class T, class U> constexpr pair<T, U> make_pair(T a, U b) { return {a, b}; }
template <class... T> constexpr tuple<T...> make_tuple(T... given) { return {given...}; }
template <class... T> constexpr tuple<T &...> tie(T &...given) { return {given...}; }

template <class> struct tuple_size;
template <class T> struct tuple_size<const T> : tuple_size<T> {};
template <class... T> struct tuple_size<tuple<T...>> { static constexpr size_t value = sizeof...(T); };
template <class T, class U> struct tuple_size<pair<T, U>> : tuple_size<tuple<T, U>> {};
template <size_t I, class Tuple> struct tuple_element { using type = decltype(rp_thrust::type_of<I>(*(Tuple *)0)()); };
template <size_t I, class T> struct tuple_element<I, const T> { using type = const typename tuple_element<I, T>::type; };
template <size_t I, class T, class U> struct tuple_element<I, pair<T, U>> : tuple_element<I, tuple<T, U>> {};

#define RP_THRUST_GET(qualifier) \
    template <size_t I, class... T> constexpr auto &get(qualifier tuple<T...> &it) { return rp_thrust::value_of<I>(it); } \
    template <size_t I, class T, class U> constexpr auto &get(qualifier pair<T, U> &it) \
    { static_assert(I < 2, "a pair has two members"); if constexpr (I == 0) return it.first; else return it.second; }
RP_THRUST_GET() RP_THRUST_GET(const)
template <size_t I, class... T> constexpr typename tuple_element<I, tuple<T...>>::type &&get(tuple<T...> &&it)
{ return static_cast<typename tuple_element<I, tuple<T...>>::type &&>(rp_thrust::value_of<I>(it)); }

#define RP_THRUST_RELATION(op, holds) \
    template <class... T, class... U> constexpr bool operator op(const tuple<T...> &a, const tuple<U...> &b) { return holds; } \
    template <class T, class U> constexpr bool operator op(const pair<T, U> &a, const pair<T, U> &b) \
    { return tuple<T, U>(a) op tuple<T, U>(b); }
RP_THRUST_RELATION(==, a.equals(b)) RP_THRUST_RELATION(!=, !a.equals(b))
RP_THRUST_RELATION(<, a.precedes(b)) RP_THRUST_RELATION(>=, !a.precedes(b))
RP_THRUST_RELATION(>, b.precedes(a)) RP_THRUST_RELATION(<=, !b.precedes(a))

} // namespace thrust

namespace std
{
template <class... T> struct tuple_size<thrust::tuple<T...>> : thrust::tuple_size<thrust::tuple<T...>> {};
template <size_t I, class... T> struct tuple_element<I, thrust::tuple<T...>> : thrust::tuple_element<I, thrust::tuple<T...>> {};
#ifdef __HIP__
template <class... T> struct tuple_size<const thrust::tuple<T...>> : thrust::tuple_size<thrust::tuple<T...>> {};
template <size_t I, class... T>
struct tuple_element<I, const thrust::tuple<T...>> : thrust::tuple_element<I, const thrust::tuple<T...>> {};
#endif
}

#endif
// clang-format on
