/* CUDA's intrinsics on the parts of a word. T is the type of a part. They are written from NVIDIA's
 * manual and not from kernels/integers.h, so that `ref` is a second opinion. */
#include "generate/operation.h"

#include <stdlib.h>

typedef struct {
    int64_t a, b, c, least, most;
} parts;

static int64_t part_of(const rp_gen_operands *x, uint64_t word, unsigned index)
{
    return (int64_t)rp_gen_value(x->type, word >> index * rp_gen_width(x->type));
}

static uint64_t each_part(const rp_gen_operands *x, int64_t (*function)(parts))
{
    unsigned width = rp_gen_width(x->type);
    int64_t range = (int64_t)1 << width;
    int64_t least = rp_type_is_signed_integer(x->type) ? -range / 2 : 0;
    uint64_t word = 0;
    for (unsigned i = 0; i < 32 / width; i++) {
        parts it = {part_of(x, x->a, i), part_of(x, x->b, i), part_of(x, x->c, i), least,
                    least + range - 1};
        word |= rp_gen_narrow((uint64_t)function(it), width, false) << i * width;
    }
    return word;
}

static int64_t clamp(parts p, int64_t value)
{
    return RP_MIN(RP_MAX(value, p.least), p.most);
}

static int64_t wrapped_sum(parts p)
{
    return p.least + ((p.a + p.b - p.least) & (p.most - p.least));
}

static int64_t sum_of_distances(const rp_gen_operands *x)
{
    int64_t sum = 0;
    for (unsigned i = 0; i < 32 / rp_gen_width(x->type); i++)
        sum += labs(part_of(x, x->a, i) - part_of(x, x->b, i));
    return sum;
}

/* Here T is the whole word: the parts of `a` times the bytes of `b` from `first` on. */
static uint64_t dot_product(const rp_gen_operands *x, unsigned width, unsigned first)
{
    uint64_t sum = x->c;
    for (unsigned i = 0; i < 32 / width; i++)
        sum += rp_gen_narrow(x->a >> i * width, width, x->type == RP_I32) *
               rp_gen_narrow(x->b >> (first + i) * 8, 8, x->type == RP_I32);
    return sum;
}

#define ALL RP_GEN_NARROW
#define SIGNED (RP_GEN_NARROW & RP_GEN_SIGNED)
#define UNSIGNED (RP_GEN_NARROW & RP_GEN_UNSIGNED)
#define HALVES (RP_GEN_TYPE(I16) | RP_GEN_TYPE(U16))
#define WORDS (HALVES | RP_GEN_WORDS)

/* __viaddmax_s32 and its kin are left out: before sm_90 their sum is C++'s, which must not
 * overflow. */
// clang-format off
#define BY_PARTS(X) \
    X(add, "vadd", "uuu", UNSIGNED, 0, "__vadd$n($a, $b)", p.a + p.b) \
    X(subtract, "vadd", "uuu", UNSIGNED, 0, "__vsub$n($a, $b)", p.a - p.b) \
    X(clamped_add, "vaddsat", "uuu", ALL, 0, "__vadd$ss$n($a, $b)", clamp(p, p.a + p.b)) \
    X(clamped_subtract, "vaddsat", "uuu", ALL, 0, "__vsub$ss$n($a, $b)", clamp(p, p.a - p.b)) \
    X(abs, "vabs", "uu", SIGNED, 0, "__vabs$n($a)", labs(p.a)) \
    X(clamped_abs, "vabs", "uu", SIGNED, 0, "__vabsss$n($a)", clamp(p, labs(p.a))) \
    X(negate, "vneg", "uu", SIGNED, 0, "__vneg$n($a)", -p.a) \
    X(clamped_negate, "vneg", "uu", SIGNED, 0, "__vnegss$n($a)", clamp(p, -p.a)) \
    X(half_sum, "vavg", "uuu", UNSIGNED, 0, "__vhaddu$n($a, $b)", (p.a + p.b) >> 1) \
    X(mean, "vavg", "uuu", ALL, 0, "__vavg$s$n($a, $b)", (p.a + p.b + (p.a + p.b >= 0)) >> 1) \
    X(distance, "vabsdiff", "uuu", ALL, 0, "__vabsdiff$s$n($a, $b)", labs(p.a - p.b)) \
    X(min, "vminmax", "uuu", ALL, 0, "__vmin$s$n($a, $b)", RP_MIN(p.a, p.b)) \
    X(max, "vminmax", "uuu", ALL, 0, "__vmax$s$n($a, $b)", RP_MAX(p.a, p.b)) \
    X(equal, "vcmp", "uuu", UNSIGNED, 0, "__vcmpeq$n($a, $b)", -(p.a == p.b)) \
    X(less, "vcmp", "uuu", ALL, 0, "__vcmplt$s$n($a, $b)", -(p.a < p.b)) \
    X(at_least, "vcmp", "uuu", ALL, 0, "__vcmpge$s$n($a, $b)", -(p.a >= p.b)) \
    X(unequal, "vcmp", "uuu", UNSIGNED, 0, "__vsetne$n($a, $b)", p.a != p.b) \
    X(greater, "vcmp", "uuu", ALL, 0, "__vsetgt$s$n($a, $b)", p.a > p.b) \
    X(at_most, "vcmp", "uuu", ALL, 0, "__vsetle$s$n($a, $b)", p.a <= p.b) \
    X(min3, "vminmax", "uuuu", WORDS, 0, "__vimin3_$v($a, $b, $c)", RP_MIN(RP_MIN(p.a, p.b), p.c)) \
    X(max3, "vminmax", "uuuu", WORDS, 0, "__vimax3_$v($a, $b, $c)", RP_MAX(RP_MAX(p.a, p.b), p.c)) \
    X(min_relu, "vminmax", "uuu", WORDS & RP_GEN_SIGNED, 0, "__vimin_$v_relu($a, $b)", \
      RP_MAX(RP_MIN(p.a, p.b), 0)) \
    X(add_min, "viadd", "uuuu", WORDS & ~RP_GEN_TYPE(I32), 0, "__viaddmin_$v($a, $b, $c)", \
      RP_MIN(wrapped_sum(p), p.c)) \
    X(add_max, "viadd", "uuuu", WORDS & ~RP_GEN_TYPE(I32), 0, "__viaddmax_$v($a, $b, $c)", \
      RP_MAX(wrapped_sum(p), p.c))

#define SUMS(X) \
    X(sad, "vsad", "uuu", ALL, 0, "__vsad$s$n($a, $b)", sum_of_distances(x)) \
    X(dp4a, "dot", "TTTT", RP_GEN_WORDS, 0, "__dp4a($a, $b, $c)", dot_product(x, 8, 0)) \
    X(dp2a_lo, "dot", "TTTT", RP_GEN_WORDS, 0, "__dp2a_lo($a, $b, $c)", dot_product(x, 16, 0)) \
    X(dp2a_hi, "dot", "TTTT", RP_GEN_WORDS, 0, "__dp2a_hi($a, $b, $c)", dot_product(x, 16, 2))

#define PART_FUNCTION(name, family, signature, types, sources, text, value) \
    static int64_t part_##name(parts p) { return value; } \
    RP_GEN_FUNCTION(name, family, signature, types, sources, text, each_part(x, part_##name))
#define PACKED(X) BY_PARTS(X) SUMS(X)
// clang-format on

BY_PARTS(PART_FUNCTION)
SUMS(RP_GEN_FUNCTION)
RP_GEN_TABLE(rp_gen_packed_intrinsics, PACKED)
