/* PTX's moves, integers, bits and comparisons. An instruction that also takes floats passes those
 * to the functions of floats.h. */
#pragma once

#include <reprise/ptx/registers.h>

namespace reprise::ptx
{

template <class M, class T> struct floats;

// clang-format off
#define RP_PTX template <class M, class T> RP_INLINE

RP_PTX T mov(T a) { return a; }
RP_PTX T selp(T a, T b, bool first) { return first ? a : b; }
RP_PTX list<2> halves(T a) { return list_of(a, u64(a) >> width<T> / 2); }
RP_PTX list<4> quarters(T a) { return list_of(a, a >> width<T> / 4, a >> width<T> / 2, a >> width<T> / 4 * 3); }
RP_PTX T bit_and(T a, T b) { return a & b; }
RP_PTX T bit_or(T a, T b) { return a | b; }
RP_PTX T bit_xor(T a, T b) { return a ^ b; }
RP_PTX T bit_not(T a) { return is<T, pred> ? T(!a) : T(~u64(a)); }
RP_PTX T cnot(T a) { return !a; }
RP_PTX T shl(T a, u32 count) { return count < width<T> ? T(u64(a) << count) : T(0); }
RP_PTX T shr(T a, u32 count) { return count < width<T> ? T(a >> count) : T(a < 0 ? -1 : 0); }
RP_PTX u32 popc(T a) { return __builtin_popcountll(a); }
RP_PTX u32 clz(T a) { return a ? __builtin_clzll(a) - (64 - width<T>) : width<T>; }
RP_PTX T brev(T a) { return T(__brevll(a) >> (64 - width<T>)); }
RP_PTX T sad(T a, T b, T c) { return T(u64(c) + (a < b ? u64(b) - u64(a) : u64(a) - u64(b))); }

#define RP_PTX_OF_ONE(name, result) \
    RP_PTX T name(T a) { if constexpr (is_integer<T>) return T(result); else return floats<M, T>::name(a); }
#define RP_PTX_OF_TWO(name, result) \
    RP_PTX T name(T a, T b) { if constexpr (is_integer<T>) return T(result); else return floats<M, T>::name(a, b); }
// clang-format on

/* The low `count` bits, for any count. */
RP_INLINE u64 ones(u32 count)
{
    return count < 64 ? (1ull << count) - 1 : ~0ull;
}

template <class M, class T, int Count> RP_INLINE T pack(list<Count> parts)
{
    u64 whole = 0;
    for (int i = 0; i < Count; i++)
        whole |= (parts.items[i] & ones(width<T> / Count)) << width<T> / Count * i;
    return T(whole);
}

template <class To, class From> RP_INLINE To clamped(From x)
{
    if (x < 0) return s64(x) < s64(least<To>) ? least<To> : To(x);
    return u64(x) > u64(most<To>) ? most<To> : To(x);
}

template <class M, class To, class From> RP_INLINE To cvt_integer(From x)
{
    return M::has(dot_sat) ? clamped<To>(x) : To(x);
}

template <class M, class T, class...> RP_INLINE u32 cvt_pack(s32 high, s32 low, u32 rest = 0)
{
    const u64 both = u64(word_of<T>(clamped<T>(high))) << width<T> | word_of<T>(clamped<T>(low));
    return u32(u64(rest) << 2 * width<T> | both);
}

RP_PTX T product(T a, T b)
{
    using Wide = typename std::conditional<is_signed<T>, __int128_t, __uint128_t>::type;
    return T(Wide(a) * Wide(b) >> (M::has(dot_hi) ? width<T> : 0));
}

/* What a division by zero gives is the machine's choice. */
template <class T> RP_INLINE T divisor(T b)
{
#ifdef RP_WAVE
    if (b == 0) decline("the kernel divides an integer by zero, on which GPUs disagree");
#endif
    return b;
}

RP_PTX_OF_TWO(add, M::has(dot_sat) ? u64(clamped<T>(s64(a) + b)) : u64(a) + u64(b))
RP_PTX_OF_TWO(sub, M::has(dot_sat) ? u64(clamped<T>(s64(a) - b)) : u64(a) - u64(b))
RP_PTX_OF_TWO(mul, product<M>(a, b))
RP_PTX_OF_TWO(div, is_signed<T> &&b == T(-1) ? -u64(a) : u64(a / divisor(b)))
RP_PTX_OF_TWO(rem, is_signed<T> &&b == T(-1) ? 0 : a % divisor(b))
RP_PTX_OF_TWO(min, a < b ? a : b)
RP_PTX_OF_TWO(max, a < b ? b : a)
RP_PTX_OF_ONE(neg, -u64(a))
RP_PTX_OF_ONE(abs, a < 0 ? -u64(a) : u64(a))

RP_PTX T addc(T a, T b, bool &carry)
{
    const word_of<T> part = word_of<T>(a) + word_of<T>(b), sum = part + carry;
    if (M::has(dot_cc)) carry = part < word_of<T>(a) || sum < part;
    return T(sum);
}

/* The flag is the carry of a + ~b + 1, as in the hardware, where PTX's manual has a borrow. The two
 * differ only if a sum's flag is used for a difference, or the other way round. */
// clang-format off
RP_PTX T subc(T a, T b, bool &carry) { return addc<M>(a, T(~b), carry); }
RP_PTX T add(T a, T b, bool &carry) { return addc<M>(a, b, carry = false); }
RP_PTX T sub(T a, T b, bool &carry) { return subc<M>(a, b, carry = true); }
RP_PTX T madc(T a, T b, T c, bool &carry) { return addc<M>(product<M>(a, b), c, carry); }
RP_PTX T mad(T a, T b, T c, bool &carry) { return madc<M>(a, b, c, carry = false); }
RP_PTX T mad(T a, T b, T c) { return T(u64(product<M>(a, b)) + u64(c)); }
RP_PTX u64 mad_wide(T a, T b, u64 c = 0) { return u64(a) * u64(b) + c; }
// clang-format on

RP_PTX T mul24(T a, T b)
{
    return T(u64(T(u32(a) << 8) >> 8) * u64(T(u32(b) << 8) >> 8) >> (M::has(dot_hi) ? 16 : 0));
}

/* The parts of `a`, times the bytes of `b` from `first` on. */
template <class A, class B, u32 Count> RP_INLINE u32 dot(u32 a, u32 b, u32 first, u32 sum)
{
    constexpr u32 size = 32 / Count;
    for (u32 i = 0; i < Count; i++)
        sum += u32(A(a << (32 - size * (i + 1))) >> (32 - size)) *
               u32(B(b << (24 - 8 * (first + i))) >> 24);
    return sum;
}

template <class M, class A, class B> RP_INLINE u32 dp4a(u32 a, u32 b, u32 sum)
{
    return dot<A, B, 4>(a, b, 0, sum);
}

template <class M, class A, class B> RP_INLINE u32 dp2a(u32 a, u32 b, u32 sum)
{
    return dot<A, B, 2>(a, b, M::has(dot_hi) ? 2 : 0, sum);
}

/* Bit 4a + 2b + c of the table is the result for those three bits. */
RP_PTX u32 lop3(u32 a, u32 b, u32 c, u8 table)
{
    auto row = [=](int index) {
        return (table >> index & 1 ? ~c : 0) | (table >> index & 2 ? c : 0);
    };
    return (~a & ((~b & row(0)) | (b & row(2)))) | (a & ((~b & row(4)) | (b & row(6))));
}

template <class M> RP_INLINE u32 count_of_bits(u32 count)
{
    return M::has(dot_wrap) ? count % 32 : count < 32 ? count : 32;
}

RP_PTX u32 shf(u32 low, u32 high, u32 count)
{
    const u64 both = u64(high) << 32 | low;
    return u32(both >> (M::has(dot_l) ? 32 - count_of_bits<M>(count) : count_of_bits<M>(count)));
}

RP_PTX u32 bmsk(u32 start, u32 count)
{
    return u32(ones(count_of_bits<M>(count)) << count_of_bits<M>(start));
}

/* Which of the eight bytes goes to place `i`, with 8 added to spread its sign. */
template <class M> RP_INLINE u32 chosen_byte(u32 selector, u32 i)
{
    const u32 from = selector & 3;
    if (M::has(dot_f4e)) return from + i;
    if (M::has(dot_b4e)) return (from - i) & 7;
    if (M::has(dot_rc8)) return from;
    if (M::has(dot_ecl)) return i < from ? from : i;
    if (M::has(dot_ecr)) return i < from ? i : from;
    if (M::has(dot_rc16)) return 2 * (from & 1) + (i & 1);
    return selector >> 4 * i & 15;
}

RP_PTX u32 prmt(u32 low, u32 high, u32 selector)
{
    auto place = [=](u32 i) {
        const u32 chosen = chosen_byte<M>(selector, i);
        const s8 byte = s8((u64(high) << 32 | low) >> 8 * (chosen & 7));
        return u32(u8(chosen & 8 ? byte >> 7 : byte)) << 8 * i;
    };
    return place(0) | place(1) | place(2) | place(3);
}

RP_PTX u32 bfind(T a)
{
    const u32 zeros = clz<M>(word_of<T>(a < 0 ? ~a : a));
    return zeros == width<T> ? ~0u : M::has(dot_shiftamt) ? zeros : width<T> - 1 - zeros;
}

/* A field's start or length. Beyond 255, which PTX does not allow, this follows the hardware. */
template <class T> RP_INLINE u32 field_bound(u32 given)
{
    return width<T> == 32 || given < 256 ? given & 0xff : 0xff;
}

RP_PTX T bfe(T a, u32 start, u32 count)
{
    start = field_bound<T>(start), count = field_bound<T>(count);
    const u64 field = u64(shr<M>(a, start)) & ones(count);
    const bool is_negative = is_signed<T> && count && (shr<M>(a, start + count - 1) & 1);
    return T(is_negative ? field | ~ones(count) : field);
}

RP_PTX T bfi(T field, T into, u32 start, u32 count)
{
    const T mask = shl<M>(T(ones(field_bound<T>(count))), field_bound<T>(start));
    return (into & ~mask) | (shl<M>(field, field_bound<T>(start)) & mask);
}

/* A final u means "or unordered". */
RP_PTX bool compare(T a, T b)
{
    if (a != a || b != b)
        return M::has(dot_equ, dot_neu, dot_ltu, dot_leu, dot_gtu, dot_geu, dot_nan);
    if (a == b)
        return M::has(dot_eq, dot_le, dot_ge, dot_ls, dot_hs, dot_equ, dot_leu, dot_geu, dot_num);
    if (M::has(dot_ne, dot_neu, dot_num)) return true;
    return a < b ? M::has(dot_lt, dot_le, dot_lo, dot_ls, dot_ltu, dot_leu)
                 : M::has(dot_gt, dot_ge, dot_hi, dot_hs, dot_gtu, dot_geu);
}

RP_PTX bool holds(T a, T b)
{
    if constexpr (is_integer<T>)
        return compare<M>(a, b);
    else
        return compare<M>(floats<M, T>::value(a), floats<M, T>::value(b));
}

RP_PTX list<2> setp(T a, T b, bool c = false)
{
    auto joined = [=](bool x) {
        return M::has(dot_and) ? x && c : M::has(dot_or) ? x || c : x != c;
    };
    return list_of(joined(holds<M>(a, b)), joined(!holds<M>(a, b)));
}

template <class M, class To, class T> RP_INLINE To set(T a, T b)
{
    return holds<M>(a, b) ? To(is<To, f32> ? 1 : -1) : To(0);
}

} // namespace reprise::ptx
