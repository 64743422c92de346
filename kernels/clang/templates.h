/* The templates that Clang has built in, for g++. */
#pragma once

#ifndef __clang__
#include <tuple>
#include <utility>

// clang-format off
namespace reprise
{

template <template <class T, T...> class Sequence, class Standard> struct respelt_sequence;
template <template <class T, T...> class Sequence, class T, T... Values>
struct respelt_sequence<Sequence, std::integer_sequence<T, Values...>> { using type = Sequence<T, Values...>; };

template <template <class T, T...> class Sequence, class T, T Count>
using integer_sequence_as = typename respelt_sequence<Sequence, std::make_integer_sequence<T, Count>>::type;
template <size_t Index, class... Types> using pack_element = std::tuple_element_t<Index, std::tuple<Types...>>;

} // namespace reprise
// clang-format on

#define __make_integer_seq ::reprise::integer_sequence_as
#define __type_pack_element ::reprise::pack_element
#endif
