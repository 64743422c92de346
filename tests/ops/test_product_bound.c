/* The bound on matrix products: honest orders of adding stay within it, and TF32 does not. */
#include "ops/blas/blas.h"
#include "ops/oracle.h"
#include "support/check.h"
#include "tensor/bits.h"

#include <mpfr.h>

enum { SIDE = 8, ELEMENTS = SIDE * SIDE };

typedef enum {
    BOTH_SIGNS,
    NORMAL,
    POSITIVE,
    CONSTANT,
    FEW_VALUES,
    ALTERNATING,
    RISE_AND_FALL,
    LARGE_FIRST,
    LARGE_LAST,
    KINDS
} data_kind;

/* y = a times the transpose of b, so that both are read along k. */
typedef struct {
    rp_type type;
    uint64_t k;
    rp_operand a, b, y;
} problem;

static double shaped(data_kind kind, double x, bool is_b, uint64_t row, uint64_t i, uint64_t k)
{
    double level = 0.1 + 0.037 * (double)row + 0.011 * is_b;
    switch (kind) {
    case POSITIVE: return fabs(x);
    case CONSTANT: return level;
    case FEW_VALUES: return is_b ? level : x > 0.5 ? 3.003 * level : -level;
    case ALTERNATING: return is_b || i % 2 ? level : -1.01 * level;
    case RISE_AND_FALL: return is_b || i < k / 2 ? fabs(x) : -fabs(x);
    case LARGE_FIRST: return i == 0 ? 1 : 3e-4 * fabs(x);
    case LARGE_LAST: return i == k - 1 ? 1 : 3e-4 * fabs(x);
    default: return x;
    }
}

static double rounded(rp_type type, double value)
{
    return rp_float_decode(type, rp_float_encode(type, value));
}

static rp_operand operand_of(rp_arena *arena, rp_type type, uint64_t count)
{
    return (rp_operand){.view.type = type,
                        .count = count,
                        .data = rp_arena_allocate(arena, count, rp_type_size(type))};
}

static problem solve(rp_arena *arena, rp_type type, data_kind kind, uint64_t k)
{
    problem self = {type, k, operand_of(arena, type, SIDE * k), operand_of(arena, type, SIDE * k),
                    operand_of(arena, type, ELEMENTS)};
    for (int is_b = 0; is_b < 2; is_b++) {
        rp_recipe recipe = {kind == NORMAL ? RP_RECIPE_NORMAL : RP_RECIPE_UNIFORM, RP_F64,
                            .seed = 2 * k + (unsigned)is_b, .a = kind == NORMAL ? 0 : -1, .b = 1};
        double *draws = RP_NEW(arena, double, SIDE *k);
        rp_recipe_generate(&recipe, 0, SIDE * k, draws);
        for (uint64_t i = 0; i < SIDE * k; i++)
            rp_store_bits((is_b ? self.b : self.a).data, rp_type_size(type), i,
                          rp_float_encode(type, shaped(kind, draws[i], is_b, i / k, i % k, k)));
    }
    self.y.error = RP_NEW(arena, double, ELEMENTS);
    rp_product product = {1,
                          SIDE,
                          SIDE,
                          k,
                          .a.operand = &self.a,
                          .y = &self.y,
                          .alpha = 1,
                          .b = {.operand = &self.b, .transposed = true}};
    assert_ok(rp_product_oracle(&(rp_op_call){0}, &product));
    return self;
}

/* Term i goes to partial sum i / run % lanes, and those are then added in order. */
typedef struct {
    uint64_t run, lanes;
    bool backwards, unfused;
    bool tf32;      /* factors are rounded to 11 bits */
    bool truncates; /* as matrix cores do */
    bool narrow;    /* the sums are in the operands' type */
} order;

static double to_tf32(double value)
{
    return rp_double_from_bits((rp_double_bits(value) + (1ULL << 41)) >> 42 << 42);
}

static double add(const problem *self, const order *how, double sum, double a, double b)
{
    if (self->type == RP_F64) return how->unfused ? sum + a * b : fma(a, b, sum);
    double exact = sum + (how->unfused ? (float)(a * b) : a * b);
    if (how->truncates) return rp_double_from_bits(rp_double_bits(exact) >> 29 << 29);
    return how->narrow ? rounded(self->type, exact) : (float)exact;
}

/* The largest error, as a share of its bound. */
static double worst_share(const problem *self, order how)
{
    RP_SCRATCH(scratch);
    uint64_t k = self->k, lanes = RP_MIN(how.lanes, k);
    double worst = 0, *sums = RP_NEW(scratch, double, lanes);
    for (uint64_t at = 0; at < ELEMENTS; at++) {
        memset(sums, 0, lanes * sizeof *sums);
        for (uint64_t step = 0, lane = 0, taken = 0; step < k; step++) {
            uint64_t i = how.backwards ? k - 1 - step : step;
            double a = rp_oracle_load(&self->a, at / SIDE * k + i);
            double b = rp_oracle_load(&self->b, at % SIDE * k + i);
            sums[lane] =
                add(self, &how, sums[lane], how.tf32 ? to_tf32(a) : a, how.tf32 ? to_tf32(b) : b);
            if (++taken < how.run) continue;
            taken = 0;
            lane = lane + 1 < lanes ? lane + 1 : 0;
        }
        for (uint64_t lane = 1; lane < lanes; lane++)
            sums[0] = add(self, &how, sums[0], sums[lane], 1);
        double error = fabs(rounded(self->type, sums[0]) - rp_oracle_load(&self->y, at));
        assert_false(isnan(error + self->y.error[at])); /* which fmax would pass over */
        worst = fmax(worst, error / self->y.error[at]);
    }
    return worst;
}

static void expect_honest(rp_type type, data_kind kind, uint64_t k)
{
    RP_SCRATCH(scratch);
    const order orders[] = {
        {1, 1, .unfused = false},  {1, 1, .unfused = true},
        {1, 1, .backwards = true}, {1, .lanes = 2},
        {1, .lanes = 32},          {8, .lanes = 4},
        {16, .lanes = k},          {384, .lanes = k},
        {k / 3 + 1, .lanes = 3},   {1, 1, .truncates = rp_type_size(type) == 2}};
    problem self = solve(scratch, type, kind, k);
    for (size_t i = 0; i < RP_COUNT(orders); i++) {
        double share = worst_share(&self, orders[i]);
        if (!(share <= 1))
            fail_msg("%s, data %d, k %d, order %zu: %g of the bound", rp_type_name(type), kind,
                     (int)k, i, share);
    }
}

static void honest_orders_pass(void **state)
{
    (void)state;
    static const uint64_t depths[] = {1, 2, 3, 7, 16, 50, 257, 2000};
    for (rp_type type = RP_F16; type <= RP_F64; type++)
        for (data_kind kind = 0; kind < KINDS; kind++) {
            for (size_t i = 0; i < RP_COUNT(depths); i++)
                expect_honest(type, kind, depths[i]);
            if (type == RP_F32) expect_honest(type, kind, 30000);
        }
}

/* Its sums are even given the most accurate of the orders. */
static void expect_tf32_caught(data_kind kind, uint64_t k)
{
    RP_SCRATCH(scratch);
    problem self = solve(scratch, RP_F32, kind, k);
    double share = worst_share(&self, (order){256, k, .tf32 = true});
    if (!(share > 1)) fail_msg("data %d, k %d: only %g of the bound", kind, (int)k, share);
}

static void tf32_is_caught(void **state)
{
    (void)state;
    for (uint64_t k = 1; k <= 1 << 20; k *= 4)
        expect_tf32_caught(BOTH_SIGNS, k);
    for (uint64_t k = 1; k <= 1 << 16; k = k * 3 + 2)
        expect_tf32_caught(NORMAL, k);
    for (uint64_t k = 1; k <= 4096; k *= 4)
        expect_tf32_caught(POSITIVE, k);
}

static void sums_in_16_bits_are_caught(void **state)
{
    for (rp_type type = RP_F16; type <= RP_BF16; type++)
        for (uint64_t k = 16; k <= 16384; k *= 4) {
            problem self = solve(*state, type, BOTH_SIGNS, k);
            assert_true(worst_share(&self, (order){1, 1, .narrow = true}) > 1);
        }
}

static void values_are_those_of_mpfr(void **state)
{
    mpfr_t sum, term;
    mpfr_inits2(400, sum, term, (mpfr_ptr)NULL);
    for (rp_type type = RP_F16; type <= RP_F64; type++)
        for (data_kind kind = 0; kind < KINDS; kind++) {
            problem self = solve(*state, type, kind, 300);
            for (uint64_t at = 0; at < ELEMENTS; at++) {
                mpfr_set_zero(sum, 1);
                for (uint64_t i = 0; i < self.k; i++) {
                    mpfr_set_d(term, rp_oracle_load(&self.a, at / SIDE * self.k + i), MPFR_RNDN);
                    mpfr_mul_d(term, term, rp_oracle_load(&self.b, at % SIDE * self.k + i),
                               MPFR_RNDN);
                    mpfr_add(sum, sum, term, MPFR_RNDN);
                }
                double value = rp_oracle_load(&self.y, at);
                mpfr_sub_d(sum, sum, value, MPFR_RNDN);
                assert_true(fabs(mpfr_get_d(sum, MPFR_RNDN)) <=
                            0.501 * rp_type_spacing(type, value));
            }
        }
    mpfr_clears(sum, term, (mpfr_ptr)NULL);
    mpfr_free_cache();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(honest_orders_pass),
        cmocka_unit_test(tf32_is_caught),
        ARENA_TEST(sums_in_16_bits_are_caught),
        ARENA_TEST(values_are_those_of_mpfr),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
