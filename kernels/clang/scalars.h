/* Clang's narrow scalars, for the host's compilers that lack them. They can be stored and
 * converted. Arithmetic that would have to stay in the narrow type does not compile, and is then
 * declined. */
#pragma once

#include <reprise/host/language/narrow.h>

// clang-format off
namespace reprise
{

template <int Fraction> struct stored_float {
    unsigned short bits;
    stored_float() = default;
    template <class T, if_number<T> = 0>
    RP_INLINE constexpr stored_float(T x) : bits(narrow_format<Fraction>::template encode<FE_TONEAREST>(widened(+x))) {}
    RP_INLINE constexpr operator float() const { return narrow_format<Fraction>::decode(bits); }
};

enum signed_bit_int8 : signed char {};
enum unsigned_bit_int8 : unsigned char {};

#define RP_NO_OPERATOR(T, op) void operator op(T, T) = delete;
#define RP_NO_ARITHMETIC(T) RP_NO_OPERATOR(T, +) RP_NO_OPERATOR(T, -) RP_NO_OPERATOR(T, *) RP_NO_OPERATOR(T, /)
#define RP_NO_BIT_ARITHMETIC(T) \
    RP_NO_ARITHMETIC(T) void operator-(T) = delete; void operator~(T) = delete; \
    template <class Count> void operator<<(T, Count) = delete;
#define RP_NO_INTEGER_OPERAND(op) \
    template <class T, if_integer<T> = 0> void operator op(stored_float<7>, T) = delete; \
    template <class T, if_integer<T> = 0> void operator op(T, stored_float<7>) = delete;
RP_NO_BIT_ARITHMETIC(signed_bit_int8) RP_NO_BIT_ARITHMETIC(unsigned_bit_int8)
RP_NO_ARITHMETIC(stored_float<7>)
RP_NO_INTEGER_OPERAND(+) RP_NO_INTEGER_OPERAND(-) RP_NO_INTEGER_OPERAND(*) RP_NO_INTEGER_OPERAND(/)

} // namespace reprise
// clang-format on

#ifndef __BFLT16_MAX__
#define __bf16 ::reprise::stored_float<7>
#endif
#if !defined(__clang__) && !defined(__aarch64__)
#define __fp16 ::reprise::stored_float<10>
#endif
