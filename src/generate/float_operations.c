/* Operations on floats whose every bit IEEE 754 specifies, and conversions. None shows the sign or
 * the payload of a NaN, or which zero fmin picks. The caller sets the direction of rounding. */
#include "generate/operation.h"

#include "tensor/bits.h"

#include <tgmath.h>

static double real(rp_type type, uint64_t bits)
{
    return type == RP_F32 ? rp_float_from_bits(bits) : rp_double_from_bits(bits);
}

/* One rounding, whatever the source. */
static uint64_t to_real(const rp_gen_operands *x, rp_type to, rp_type from)
{
    long double exact = rp_type_is_float(from) ? real(from, x->a)
                        : from == RP_U64       ? (long double)x->a
                                               : (long double)(int64_t)x->a;
    return to == RP_F32 ? rp_float_bits((float)exact) : rp_double_bits((double)exact);
}

static uint64_t truncate(const rp_gen_operands *x)
{
    bool is_signed = rp_type_is_signed_integer(x->type);
    double value = real(x->source, x->a), end = ldexp(1, (int)rp_gen_width(x->type) - is_signed);
    if (!(value > (is_signed ? -end : -1) && value < end)) return 0;
    return is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
}

#define REALS RP_GEN_FLOATS
#define A real(x->type, x->a)
#define B real(x->type, x->b)

// clang-format off
#define REAL_RESULTS(X) \
    X(add, "fadd", "TTT", REALS, 0, "$a + $b", a + b) \
    X(subtract, "fadd", "TTT", REALS, 0, "$a - $b", a - b) \
    X(multiply, "fmul", "TTT", REALS, 0, "$a * $b", a * b) \
    X(divide, "fdiv", "TTT", REALS, 0, "$a / $b", a / b) \
    X(fma, "fma", "TTTT", REALS, 0, "fma$f($a, $b, $c)", fma(a, b, c)) \
    X(sqrt, "sqrt", "TT", REALS, 0, "sqrt$f($a)", sqrt(a)) \
    X(negate, "fsign", "TT", REALS, 0, "-$a", -a) \
    X(abs, "fsign", "TT", REALS, 0, "fabs$f($a)", fabs(a)) \
    X(copysign, "fsign", "TTT", REALS, 0, "$b == $b ? copysign$f($a, $b) : $a", \
      isnan(b) ? a : copysign(a, b)) \
    X(min, "fminmax", "TTT", REALS, 0, "fmin$f($a, $b) + 0", fmin(a, b) + 0) \
    X(max, "fminmax", "TTT", REALS, 0, "fmax$f($a, $b) + 0", fmax(a, b) + 0) \
    X(lesser, "fminmax", "TTT", REALS, 0, "$a < $b ? $a : $b", a < b ? a : b) \
    X(floor, "round", "TT", REALS, 0, "floor$f($a)", floor(a)) \
    X(ceil, "round", "TT", REALS, 0, "ceil$f($a)", ceil(a)) \
    X(trunc, "round", "TT", REALS, 0, "trunc$f($a)", trunc(a)) \
    X(rint, "round", "TT", REALS, 0, "rint$f($a)", nearbyint(a)) \
    X(round, "round", "TT", REALS, 0, "round$f($a)", round(a)) \
    X(directed_add, "fadd", "TTT", REALS, 0, "__$dadd_$r($a, $b)", a + b) \
    X(directed_multiply, "fmul", "TTT", REALS, 0, "__$dmul_$r($a, $b)", a * b) \
    X(directed_fma, "fma", "TTTT", REALS, 0, "__fma$f_$r($a, $b, $c)", fma(a, b, c))


#define CONVERSIONS(X) \
    X(to_real, "to_float", "TS", REALS, RP_GEN_NUMBERS | RP_GEN_TYPE(BOOL), "$a", \
      to_real(x, x->type, x->source)) \
    X(to_integer, "to_integer", "TS", RP_GEN_INTEGERS, REALS, "$a > $< && $a < $> ? ($T)$a : 0", \
      truncate(x)) \
    X(directed_to_float, "to_float", "fT", RP_GEN_WORDS, 0, "__$uint2float_$r($a)", \
      to_real(x, RP_F32, x->type)) \
    X(directed_narrow, "to_float", "fd", 0, 0, "__double2float_$r($a)", \
      to_real(x, RP_F32, RP_F64)) \
    X(directed_to_integer, "to_integer", "if", 0, 0, \
      "fabsf($a) < 2e9f ? __float2int_$r($a) : 0", \
      fabs(rp_float_from_bits(x->a)) < 2e9F ? (int64_t)nearbyint(rp_float_from_bits(x->a)) : 0) \
    X(float_bits, "bitcast", "uf", 0, 0, "$a == $a ? __float_as_uint($a) : 0", \
      isnan(rp_float_from_bits(x->a)) ? 0 : x->a) \
    X(double_bits, "bitcast", "ld", 0, 0, "$a == $a ? __double_as_longlong($a) : 0", \
      isnan(rp_double_from_bits(x->a)) ? 0 : x->a) \
    X(bits_float, "bitcast", "fu", 0, 0, "__uint_as_float($a & 0xff7fffff)", x->a & 0xff7fffff) \
    X(bits_double, "bitcast", "dL", 0, 0, "__longlong_as_double($a & 0xffefffffffffffff)", \
      x->a & 0xffefffffffffffff)

#define COMPARISONS(X) \
    X(less, "fcompare", "bTT", REALS, 0, "$a < $b", A < B) \
    X(not_less, "fcompare", "bTT", REALS, 0, "!($a < $b)", !(A < B)) \
    X(at_least, "fcompare", "bTT", REALS, 0, "$a >= $b", A >= B) \
    X(equal, "fcompare", "bTT", REALS, 0, "$a == $b", A == B) \
    X(unequal, "fcompare", "bTT", REALS, 0, "$a != $b", A != B)

#define IN_TYPE(Real, value) \
    { Real a = rp_##Real##_from_bits(x->a), b = rp_##Real##_from_bits(x->b); \
      Real c = rp_##Real##_from_bits(x->c); \
      return (void)b, (void)c, rp_##Real##_bits(value); }
#define REAL_FUNCTION(name, family, signature, types, sources, text, value) \
    static uint64_t evaluate_##name(const rp_gen_operands *x) \
    { if (x->type == RP_F32) IN_TYPE(float, value) IN_TYPE(double, value) }
#define OPERATIONS(X) CONVERSIONS(X) REAL_RESULTS(X)
// clang-format on

REAL_RESULTS(REAL_FUNCTION)
CONVERSIONS(RP_GEN_FUNCTION)
COMPARISONS(RP_GEN_FUNCTION)
RP_GEN_TABLE(rp_gen_float_operations, OPERATIONS)
RP_GEN_TABLE(rp_gen_float_comparisons, COMPARISONS)
