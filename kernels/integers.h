/* CUDA's integer intrinsics that HIP lacks, for the host and hiprtc. Most treat a word as two
 * 16-bit or four 8-bit integers. */
#pragma once

namespace reprise
{

template <class Part> RP_INLINE int part_of(unsigned word, unsigned index)
{
    return Part(word >> index * 8 * sizeof(Part));
}

template <class Part> RP_INLINE int clamp_to(int x)
{
    constexpr int range = 1 << 8 * sizeof(Part);
    constexpr int least = std::is_signed<Part>::value ? -range / 2 : 0, most = least + range - 1;
    return x < least ? least : x > most ? most : x;
}

template <class Part, class Operation>
RP_INLINE unsigned each_part(unsigned a, unsigned b, Operation operation)
{
    unsigned result = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); i++) {
        typename std::make_unsigned<Part>::type part =
            operation(part_of<Part>(a, i), part_of<Part>(b, i));
        result |= unsigned(part) << i * 8 * sizeof(Part);
    }
    return result;
}

template <class Part> RP_INLINE unsigned sum_of_differences(unsigned a, unsigned b)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); i++)
        sum += __builtin_abs(part_of<Part>(a, i) - part_of<Part>(b, i));
    return sum;
}

/* Every part of `a`, times the bytes of `b` from `first` on. */
template <class Part, class Byte>
RP_INLINE unsigned dot_product(unsigned a, unsigned b, unsigned first, unsigned sum)
{
    for (unsigned i = 0; i < 4 / sizeof(Part); i++)
        sum += unsigned(part_of<Part>(a, i) * part_of<Byte>(b, first + i));
    return sum;
}

/* The position of the |offset|th set bit, going up or down from `base`; -1 if there is none. */
__device__ inline unsigned find_set_bit(u64 mask, unsigned base, int offset)
{
    if (offset == 0) return base < 64 && (mask >> base & 1) ? base : ~0u;
    int step = offset > 0 ? 1 : -1;
    for (unsigned at = base; at < 64; at += step)
        if ((mask >> at & 1) && (offset -= step) == 0) return at;
    return ~0u;
}

} // namespace reprise

// clang-format off
RP_OVERRIDABLE unsigned __fns(unsigned mask, unsigned base, int offset)
{ return reprise::find_set_bit(mask, base, offset); }

#define RP_PACKED_AS(name, Type, parameters, second, result) \
    template <class Part = Type> RP_INLINE unsigned name parameters \
    { return reprise::each_part<Part>(x, second, [](int a, int b) { return (void)b, result; }); }
#define RP_PACKED_1(name, result) \
    RP_PACKED_AS(name##2, short, (unsigned x), 0, result) \
    RP_PACKED_AS(name##4, signed char, (unsigned x), 0, result)
#define RP_PACKED_2(name, sign, result) \
    RP_PACKED_AS(name##2, sign short, (unsigned x, unsigned y), y, result) \
    RP_PACKED_AS(name##4, sign char, (unsigned x, unsigned y), y, result)
#define RP_PACKED_EITHER_SIGN(name, result) \
    RP_PACKED_2(name##s, signed, result) RP_PACKED_2(name##u, unsigned, result)
#define RP_PACKED_ORDER(name, op) \
    RP_PACKED_EITHER_SIGN(__vcmp##name, -(a op b)) RP_PACKED_EITHER_SIGN(__vset##name, int(a op b))

RP_PACKED_1(__vabs, __builtin_abs(a))
RP_PACKED_1(__vabsss, reprise::clamp_to<Part>(__builtin_abs(a)))
RP_PACKED_1(__vneg, -a)
RP_PACKED_1(__vnegss, reprise::clamp_to<Part>(-a))
RP_PACKED_2(__vadd, unsigned, a + b)
RP_PACKED_2(__vsub, unsigned, a - b)
RP_PACKED_2(__vaddss, signed, reprise::clamp_to<Part>(a + b))
RP_PACKED_2(__vaddus, unsigned, reprise::clamp_to<Part>(a + b))
RP_PACKED_2(__vsubss, signed, reprise::clamp_to<Part>(a - b))
RP_PACKED_2(__vsubus, unsigned, reprise::clamp_to<Part>(a - b))
RP_PACKED_2(__vhaddu, unsigned, (a + b) / 2)
RP_PACKED_EITHER_SIGN(__vavg, (a + b + (a + b < 0 ? -1 : 1)) / 2)
RP_PACKED_EITHER_SIGN(__vabsdiff, __builtin_abs(a - b))
RP_PACKED_EITHER_SIGN(__vmin, a < b ? a : b)
RP_PACKED_EITHER_SIGN(__vmax, a > b ? a : b)
RP_PACKED_2(__vcmpeq, unsigned, -(a == b))
RP_PACKED_2(__vcmpne, unsigned, -(a != b))
RP_PACKED_2(__vseteq, unsigned, int(a == b))
RP_PACKED_2(__vsetne, unsigned, int(a != b))
RP_PACKED_ORDER(lt, <)
RP_PACKED_ORDER(le, <=)
RP_PACKED_ORDER(gt, >)
RP_PACKED_ORDER(ge, >=)

#define RP_DIFFERENCES(name, Type) \
    template <class Part = Type> RP_INLINE unsigned name(unsigned a, unsigned b) \
    { return reprise::sum_of_differences<Part>(a, b); }
RP_DIFFERENCES(__vsads2, short)
RP_DIFFERENCES(__vsadu2, unsigned short)
RP_DIFFERENCES(__vsads4, signed char)
RP_DIFFERENCES(__vsadu4, unsigned char)

#define RP_DOT_PRODUCT(name, sign, Type, first, A, B) \
    template <class Part = sign Type> RP_INLINE sign int name(sign int a, sign int b, sign int sum) \
    { return reprise::dot_product<Part, sign char>(a, b, first, sum); } \
    template <class Word = sign int> RP_INLINE sign int name(A a, B b, sign int sum) \
    { return name(reprise::same_bits<Word>(a), reprise::same_bits<Word>(b), sum); }
RP_DOT_PRODUCT(__dp4a, signed, char, 0, char4, char4)
RP_DOT_PRODUCT(__dp4a, unsigned, char, 0, uchar4, uchar4)
RP_DOT_PRODUCT(__dp2a_lo, signed, short, 0, short2, char4)
RP_DOT_PRODUCT(__dp2a_lo, unsigned, short, 0, ushort2, uchar4)
RP_DOT_PRODUCT(__dp2a_hi, signed, short, 2, short2, char4)
RP_DOT_PRODUCT(__dp2a_hi, unsigned, short, 2, ushort2, uchar4)

/* The instructions for dynamic programming. _relu raises a result to zero. */
#define RP_DYNAMIC(name, type, Word, pick, add, floor) \
    RP_OVERRIDABLE Word __vi##name##3_##type(Word a, Word b, Word c) { return floor(pick(pick(a, b), c)); } \
    RP_OVERRIDABLE Word __viadd##name##_##type(Word a, Word b, Word c) { return floor(pick(add(a, b), c)); }
#define RP_WORD_SUM(a, b) decltype(a)(unsigned(a) + unsigned(b))
#define RP_WORD_RELU(x) reprise::maximum(x, 0)
#define RP_PAIR_RELU(x) __vmaxs2(x, 0)
#define RP_FIRST_OF_PAIR(name, type, pick) \
    RP_OVERRIDABLE unsigned __vib##name##_##type(unsigned a, unsigned b, bool *high, bool *low) \
    { const unsigned x = pick(a, b); return *high = !((x ^ a) >> 16), *low = !((x ^ a) << 16), x; }
#define RP_FIRST_OF_WORD(name, type, Word, pick) \
    RP_OVERRIDABLE Word __vib##name##_##type(Word a, Word b, bool *first) \
    { return *first = pick(a, b) == a, pick(a, b); }
#define RP_DYNAMIC_EXTREME(name, pick) \
    RP_DYNAMIC(name, s32, int, pick, RP_WORD_SUM, ) \
    RP_DYNAMIC(name, u32, unsigned, pick, RP_WORD_SUM, ) \
    RP_DYNAMIC(name, s32_relu, int, pick, RP_WORD_SUM, RP_WORD_RELU) \
    RP_DYNAMIC(name, s16x2, unsigned, __v##name##s2, __vadd2, ) \
    RP_DYNAMIC(name, u16x2, unsigned, __v##name##u2, __vadd2, ) \
    RP_DYNAMIC(name, s16x2_relu, unsigned, __v##name##s2, __vadd2, RP_PAIR_RELU) \
    RP_OVERRIDABLE int __vi##name##_s32_relu(int a, int b) { return RP_WORD_RELU(pick(a, b)); } \
    RP_OVERRIDABLE unsigned __vi##name##_s16x2_relu(unsigned a, unsigned b) \
    { return RP_PAIR_RELU(__v##name##s2(a, b)); } \
    RP_FIRST_OF_WORD(name, s32, int, pick) RP_FIRST_OF_WORD(name, u32, unsigned, pick) \
    RP_FIRST_OF_PAIR(name, s16x2, __v##name##s2) RP_FIRST_OF_PAIR(name, u16x2, __v##name##u2)
RP_DYNAMIC_EXTREME(min, reprise::minimum)
RP_DYNAMIC_EXTREME(max, reprise::maximum)
// clang-format on
