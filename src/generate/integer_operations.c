/* C++'s operators on integers, and the intrinsics on the bits of a whole word. */
#include "generate/operation.h"

__extension__ typedef __int128 signed_product;
__extension__ typedef unsigned __int128 unsigned_product;

#define A (x->a)
#define B (x->b)
#define C (x->c)
#define SIGNED(value) ((int64_t)(value))
#define WIDTH rp_gen_width(x->type)
#define COUNT (B & (WIDTH - 1))

static uint64_t low_bits(const rp_gen_operands *x, uint64_t value)
{
    return rp_gen_narrow(value, WIDTH, false);
}

static uint64_t divide(const rp_gen_operands *x, bool for_remainder)
{
    if (x->type == RP_U64) return for_remainder ? A % B : A / B;
    return (uint64_t)(for_remainder ? SIGNED(A) % SIGNED(B) : SIGNED(A) / SIGNED(B));
}

static uint64_t shift_right(const rp_gen_operands *x)
{
    return x->type == RP_U64 ? A >> COUNT : (uint64_t)(SIGNED(A) >> COUNT);
}

static uint64_t reverse(uint64_t value, unsigned width)
{
    uint64_t reversed = 0;
    for (unsigned bit = 0; bit < width; bit++)
        reversed |= (value >> bit & 1) << (width - 1 - bit);
    return reversed;
}

static uint64_t permute_bytes(const rp_gen_operands *x)
{
    uint64_t bytes = B << 32 | A, result = 0;
    for (unsigned i = 0; i < 4; i++)
        result |= (bytes >> 8 * (C >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

#define ALL RP_GEN_INTEGERS
#define UNSIGNED_WIDE (RP_GEN_WIDE & RP_GEN_UNSIGNED)
#define SIGNED_WIDE (RP_GEN_WIDE & RP_GEN_SIGNED)
#define SIGNED_NARROW (RP_GEN_NARROW & RP_GEN_SIGNED)
#define LEAST(a, b) rp_gen_least(x, a, b)
#define MOST(a, b) rp_gen_most(x, a, b)

// clang-format off
#define ARITHMETIC(X) \
    X(add, "add", "TTT", ALL, 0, "$A + $B", A + B) \
    X(subtract, "add", "TTT", ALL, 0, "$A - $B", A - B) \
    X(negate, "negate", "TT", ALL, 0, "-$A", -A) \
    X(multiply, "multiply", "TTT", ALL, 0, "$A * $B", A * B) \
    X(multiply_add, "multiply", "TTTT", ALL, 0, "$A * $B + $C", A * B + C) \
    X(divide, "divide", "TTT", ALL, 0, "$b > 0 ? $a / $b : 0", \
      rp_gen_less(x, 0, B) ? divide(x, false) : 0) \
    X(remainder, "divide", "TTT", ALL, 0, "$b > 0 ? $a % $b : 0", \
      rp_gen_less(x, 0, B) ? divide(x, true) : 0) \
    X(divide_by_negative, "divide", "TTT", RP_GEN_SIGNED, 0, "$b < -1 ? $a / $b : 0", \
      SIGNED(B) < -1 ? divide(x, false) : 0) \
    X(and, "logic", "TTT", ALL, 0, "$a & $b", A & B) \
    X(or, "logic", "TTT", ALL, 0, "$a | $b", A | B) \
    X(xor, "logic", "TTT", ALL, 0, "$a ^ $b", A ^ B) \
    X(not, "logic", "TT", ALL, 0, "~$a", ~A) \
    X(shift_left, "shift", "TTu", ALL, 0, "$A << ($b & $m)", A << COUNT) \
    X(shift_right, "shift", "TTu", ALL, 0, "$a >> ($b & $m)", shift_right(x)) \
    X(rotate, "rotate", "TTu", RP_GEN_UNSIGNED, 0, "$A << ($b & $m) | $A >> (-$b & $m)", \
      A << COUNT | A >> (-B & (WIDTH - 1))) \
    X(lesser, "minmax", "TTT", ALL, 0, "$a < $b ? $a : $b", LEAST(A, B)) \
    X(greater, "minmax", "TTT", ALL, 0, "$a > $b ? $a : $b", MOST(A, B)) \
    X(min, "minmax", "TTT", RP_GEN_WIDE, 0, "min($a, $b)", LEAST(A, B)) \
    X(max, "minmax", "TTT", RP_GEN_WIDE, 0, "max($a, $b)", MOST(A, B)) \
    X(magnitude, "abs", "TT", RP_GEN_SIGNED, 0, "$a < 0 ? -$A : $A", SIGNED(A) < 0 ? -A : A) \
    X(abs, "abs", "TT", SIGNED_NARROW, 0, "abs((int)$a)", SIGNED(A) < 0 ? -A : A) \
    X(distance, "distance", "TTT", ALL, 0, "$a < $b ? $B - $A : $A - $B", MOST(A, B) - LEAST(A, B)) \
    X(saturating_add, "saturate", "TTT", UNSIGNED_WIDE, 0, "$a + $b < $a ? -1 : $a + $b", \
      low_bits(x, A + B) < A ? UINT64_MAX : A + B) \
    X(saturating_subtract, "saturate", "TTT", RP_GEN_UNSIGNED, 0, "$a > $b ? $a - $b : 0", \
      A > B ? A - B : 0) \
    X(select, "select", "TbTT", RP_GEN_NUMBERS, 0, "$a ? $b : $c", A ? B : C) \
    X(convert, "convert", "TS", ALL, ALL | RP_GEN_TYPE(BOOL), "$a", A) \
    X(thread, "thread", "u", 0, 0, "threadIdx.x % 32", x->lane)

#define COMPARISONS(X) \
    X(less, "compare", "bTT", ALL, 0, "$a < $b", rp_gen_less(x, A, B)) \
    X(at_least, "compare", "bTT", ALL, 0, "$a >= $b", !rp_gen_less(x, A, B)) \
    X(equal, "compare", "bTT", ALL, 0, "$a == $b", A == B) \
    X(unequal, "compare", "bTT", ALL, 0, "$a != $b", A != B) \
    X(has_bits, "compare", "bTT", ALL, 0, "($a & $b) != 0", (A & B) != 0) \
    X(both, "compare", "bTTT", ALL, 0, "$a < $b && $a > $c", \
      rp_gen_less(x, A, B) && rp_gen_less(x, C, A)) \
    X(either, "compare", "bTTT", ALL, 0, "$a <= $b || $a == $c", !rp_gen_less(x, B, A) || A == C)

#define BITS(X) \
    X(popc, "popc", "iT", UNSIGNED_WIDE, 0, "__popc$l($a)", __builtin_popcountll(A)) \
    X(clz, "clz", "iT", SIGNED_WIDE, 0, "__clz$l($a)", \
      A ? (unsigned)__builtin_clzll(low_bits(x, A)) - (64 - WIDTH) : WIDTH) \
    X(ffs, "ffs", "iT", SIGNED_WIDE, 0, "__ffs$l($a)", __builtin_ffsll(SIGNED(A))) \
    X(brev, "brev", "TT", UNSIGNED_WIDE, 0, "__brev$l($a)", reverse(A, WIDTH)) \
    X(byte_perm, "byte_perm", "uuuu", 0, 0, "__byte_perm($a, $b, $c)", permute_bytes(x)) \
    X(funnel_left, "funnelshift", "uuuu", 0, 0, "__funnelshift_l($a, $b, $c)", \
      (B << 32 | A) << (C & 31) >> 32) \
    X(funnel_right, "funnelshift", "uuuu", 0, 0, "__funnelshift_r($a, $b, $c)", \
      (B << 32 | A) >> (C & 31)) \
    X(clamped_left, "funnelshift", "uuuu", 0, 0, "__funnelshift_lc($a, $b, $c)", \
      (B << 32 | A) << RP_MIN(C, 32) >> 32) \
    X(clamped_right, "funnelshift", "uuuu", 0, 0, "__funnelshift_rc($a, $b, $c)", \
      (B << 32 | A) >> RP_MIN(C, 32)) \
    X(mul24, "mul24", "TTT", RP_GEN_WORDS, 0, "__$umul24($a, $b)", \
      rp_gen_narrow(A, 24, x->type == RP_I32) * rp_gen_narrow(B, 24, x->type == RP_I32)) \
    X(mulhi, "mulhi", "TTT", RP_GEN_WORDS, 0, "__$umulhi($a, $b)", A * B >> 32) \
    X(mul64hi, "mulhi", "lll", 0, 0, "__mul64hi($a, $b)", \
      (signed_product)SIGNED(A) * SIGNED(B) >> 64) \
    X(umul64hi, "mulhi", "LLL", 0, 0, "__umul64hi($a, $b)", (unsigned_product)A * B >> 64) \
    X(hadd, "hadd", "TTT", RP_GEN_WORDS, 0, "__$uhadd($a, $b)", (A + B) >> 1) \
    X(rhadd, "hadd", "TTT", RP_GEN_WORDS, 0, "__$urhadd($a, $b)", (A + B + 1) >> 1) \
    X(sad, "sad", "uTTu", RP_GEN_WORDS, 0, "__$usad($a, $b, $c)", MOST(A, B) - LEAST(A, B) + C)
// clang-format on

ARITHMETIC(RP_GEN_FUNCTION)
COMPARISONS(RP_GEN_FUNCTION)
BITS(RP_GEN_FUNCTION)
RP_GEN_TABLE(rp_gen_arithmetic, ARITHMETIC)
RP_GEN_TABLE(rp_gen_comparisons, COMPARISONS)
RP_GEN_TABLE(rp_gen_bit_intrinsics, BITS)
