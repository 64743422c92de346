/* The instructions of src/target/source/amd_assembly.c, on registers of 32 bits. */
#pragma once

#include <reprise/host/language/amd.h>
#include <reprise/host/language/narrow.h>

// clang-format off
namespace reprise { namespace amd
{

template <class T> RP_INLINE unsigned input(T value)
{
    static_assert(sizeof value <= 4, "reprise declines: the kernel uses AMD's assembly on more than 32 bits");
    unsigned bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

template <class T> RP_INLINE void output(T &to, unsigned bits)
{
    static_assert(sizeof to <= 4, "reprise declines: the kernel uses AMD's assembly on more than 32 bits");
    to = same_bits<typename std::remove_volatile<T>::type>(word_of<T>(bits));
}

RP_INLINE float single(unsigned bits) { return same_bits<float>(bits); }
template <int Fraction> RP_INLINE float part_of(unsigned bits, int index)
{ return narrow_format<Fraction>::decode(bits >> 16 * index & 0xffff); }
template <int Fraction> RP_INLINE unsigned packed(double low, double high)
{
    using format = narrow_format<Fraction>;
    return format::template encode<FE_TONEAREST>(low) | unsigned(format::template encode<FE_TONEAREST>(high)) << 16;
}

RP_INLINE unsigned v_mov_b32(unsigned a) { return a; }
#define RP_AMD_SINGLE(name, function) \
    RP_INLINE unsigned v_##name##_f32(unsigned a, unsigned b) { return bits_of(function(single(a), single(b))); }
RP_AMD_SINGLE(add, __fadd_rn) RP_AMD_SINGLE(sub, __fsub_rn) RP_AMD_SINGLE(mul, __fmul_rn)
RP_AMD_SINGLE(min, lesser) RP_AMD_SINGLE(max, greater)

#define RP_AMD_HALVES(name, result) \
    RP_INLINE unsigned v_pk_##name##_f16(unsigned first, unsigned second, unsigned third = 0) \
    { \
        double halves[2]; \
        for (int i = 0; i < 2; i++) { \
            [[maybe_unused]] const double a = part_of<10>(first, i), b = part_of<10>(second, i), c = part_of<10>(third, i); \
            halves[i] = result; \
        } \
        return packed<10>(halves[0], halves[1]); \
    }
RP_AMD_HALVES(add, a + b) RP_AMD_HALVES(mul, a * b) RP_AMD_HALVES(fma, a * b + c)
RP_AMD_HALVES(min, lesser(a, b)) RP_AMD_HALVES(max, greater(a, b))
RP_INLINE unsigned v_pk_add_i16(unsigned a, unsigned b) { return ((a + b) & 0xffff) | ((a >> 16) + (b >> 16)) << 16; }

RP_INLINE unsigned v_dot2_f32_f16(unsigned a, unsigned b, unsigned sum)
{ return bits_of(fmaf(part_of<10>(a, 1), part_of<10>(b, 1), fmaf(part_of<10>(a, 0), part_of<10>(b, 0), single(sum)))); }
RP_INLINE unsigned v_dot2c_f32_f16(unsigned a, unsigned b, unsigned sum) { return v_dot2_f32_f16(a, b, sum); }
RP_INLINE unsigned v_cvt_pk_bf16_f32(unsigned a, unsigned b) { return packed<7>(single(a), single(b)); }

}} // namespace reprise::amd
// clang-format on
