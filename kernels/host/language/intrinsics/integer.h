/* Bit and integer intrinsics. */
#pragma once

#include <reprise/host/language/vectors.h>

#include <reprise/integers.h>

namespace reprise
{

RP_INLINE u64 join(unsigned high, unsigned low)
{
    return u64(high) << 32 | low;
}

RP_INLINE u64 reverse_bits(u64 x)
{
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(x);
}

RP_INLINE unsigned signed_24(int x)
{
    return unsigned(int(unsigned(x) << 8) >> 8);
}

} // namespace reprise

// clang-format off
RP_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
RP_INLINE int __popcll(reprise::u64 x) { return __builtin_popcountll(x); }
RP_INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
RP_INLINE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
RP_INLINE int __ffs(int x) { return __builtin_ffs(x); }
RP_INLINE int __ffsll(long long x) { return __builtin_ffsll(x); }
RP_INLINE unsigned __brev(unsigned x) { return unsigned(reprise::reverse_bits(x) >> 32); }
RP_INLINE reprise::u64 __brevll(reprise::u64 x) { return reprise::reverse_bits(x); }
RP_INLINE unsigned __fns32(reprise::u64 mask, unsigned base, int offset)
{ return reprise::find_set_bit(unsigned(mask), base, offset); }
RP_INLINE unsigned __fns64(reprise::u64 mask, unsigned base, int offset)
{ return reprise::find_set_bit(mask, base, offset); }

RP_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift)
{ return unsigned(reprise::join(high, low) << (shift & 31) >> 32); }
RP_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift)
{ return unsigned(reprise::join(high, low) << (shift < 32 ? shift : 32) >> 32); }
RP_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift)
{ return unsigned(reprise::join(high, low) >> (shift & 31)); }
RP_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift)
{ return unsigned(reprise::join(high, low) >> (shift < 32 ? shift : 32)); }

RP_INLINE int __mul24(int a, int b) { return int(reprise::signed_24(a) * reprise::signed_24(b)); }
RP_INLINE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
RP_INLINE int __mulhi(int a, int b) { return int((long long)a * b >> 32); }
RP_INLINE unsigned __umulhi(unsigned a, unsigned b) { return unsigned(reprise::u64(a) * b >> 32); }
RP_INLINE long long __mul64hi(long long a, long long b) { return __int128_t(a) * b >> 64; }
RP_INLINE reprise::u64 __umul64hi(reprise::u64 a, reprise::u64 b) { return __uint128_t(a) * b >> 64; }

RP_INLINE int __hadd(int a, int b) { return int(((long long)a + b) >> 1); }
RP_INLINE int __rhadd(int a, int b) { return int(((long long)a + b + 1) >> 1); }
RP_INLINE unsigned __uhadd(unsigned a, unsigned b) { return unsigned((reprise::u64(a) + b) >> 1); }
RP_INLINE unsigned __urhadd(unsigned a, unsigned b) { return unsigned((1ull + a + b) >> 1); }
RP_INLINE unsigned __sad(int a, int b, unsigned sum)
{ return sum + (a > b ? unsigned(a) - unsigned(b) : unsigned(b) - unsigned(a)); }
RP_INLINE unsigned __usad(unsigned a, unsigned b, unsigned sum)
{ return sum + (a > b ? a - b : b - a); }
// clang-format on

/* Each of the selector's four low nibbles picks one of the eight bytes. */
RP_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector)
{
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= unsigned(reprise::join(high, low) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

/* HIP's bit fields. */
#define RP_BIT_FIELDS(suffix, Word)                                                                \
    RP_INLINE Word __bitextract_##suffix(Word from, unsigned offset, unsigned width)               \
    {                                                                                              \
        return from >> offset % (8 * sizeof(Word)) &                                               \
               ((Word(1) << width % (8 * sizeof(Word))) - 1);                                      \
    }                                                                                              \
    RP_INLINE Word __bitinsert_##suffix(Word into, Word field, unsigned offset, unsigned width)    \
    {                                                                                              \
        Word mask = (Word(1) << width % (8 * sizeof(Word))) - 1;                                   \
        offset %= 8 * sizeof(Word);                                                                \
        return (into & ~(mask << offset)) | (field & mask) << offset;                              \
    }
RP_BIT_FIELDS(u32, unsigned)
RP_BIT_FIELDS(u64, reprise::u64)

/* Called on ref, by -fsanitize=shift-exponent. NVIDIA's GPUs clamp such a count; AMD's and the host
 * take its low bits. */
extern "C" __attribute__((used, cold)) RP_UNWATCHED void
__ubsan_handle_shift_out_of_bounds(void *shift, void *, void *)
{
    if (RP_REPORT(is_filling)) return;
    const auto *place = static_cast<const reprise::checked_place *>(shift);
    reprise::decline("%s:%u shifts by a count outside the integer's width, on which GPUs disagree",
                     place->file, place->line);
}

/* Likewise. The host would die of it, where a GPU gives some number and goes on. */
extern "C" [[noreturn]] __attribute__((used, cold)) RP_UNWATCHED void
__ubsan_handle_divrem_overflow(void *division, void *, void *)
{
    const auto *place = static_cast<const reprise::checked_place *>(division);
    reprise::decline("%s:%u divides an integer by zero, on which GPUs disagree", place->file,
                     place->line);
}
