/* That the right answers are right is tested against real compilers, in tests/hunt/. */
#include "base/digest.h"
#include "generate/draw.h"
#include "generate/evaluate.h"
#include "generate/print.h"
#include "generate/replace.h"
#include "generate/shrink.h"
#include "support/check.h"

static const rp_gen_operations *const TABLES[] = {
    &rp_gen_arithmetic,        &rp_gen_comparisons,       &rp_gen_bit_intrinsics,
    &rp_gen_packed_intrinsics, &rp_gen_float_operations,  &rp_gen_float_comparisons,
    &rp_gen_collectives,       &rp_gen_unordered_atomics, &rp_gen_ordered_atomics};

/* A change to the generator changes this, and needs a word in the changelog. */
static void a_seed_gives_the_same_kernels_and_answers_everywhere(void **state)
{
    rp_hasher *hasher = rp_hasher_begin();
    for (uint64_t number = 0; number < 1000; number++) {
        rp_gen_kernel kernel = rp_gen_draw(*state, 1, number);
        const uint64_t **values = rp_gen_evaluate(*state, &kernel);
        rp_hasher_add_text(hasher, rp_gen_print(*state, &kernel).text);
        for (size_t at = 0; at < kernel.statements.count; at++)
            if (values[at]) rp_hasher_add(hasher, values[at], kernel.threads * sizeof **values);
    }
    rp_digest digest = rp_hasher_end(hasher);
    assert_string_equal(rp_digest_hex(&digest).text,
                        "d87bcd82c4de11faf7561006474d45423f1ee2510735fa4e61a7d64f60d10f29");
}

static void every_operation_type_and_construct_is_drawn(void **state)
{
    unsigned kinds = 0, *types[RP_COUNT(TABLES)];
    for (size_t i = 0; i < RP_COUNT(TABLES); i++)
        types[i] = RP_NEW(*state, unsigned, TABLES[i]->count);
    for (uint64_t number = 0; number < 10000; number++) {
        RP_SCRATCH(scratch);
        rp_gen_kernel kernel = rp_gen_draw(scratch, 2, number);
        RP_EACH (it, kernel.statements) {
            kinds |= 1U << it->kind;
            for (size_t i = 0; i < RP_COUNT(TABLES); i++)
                if (rp_gen_is_among(it->use.operation, *TABLES[i]))
                    types[i][it->use.operation - TABLES[i]->items] |= 1U << it->use.type;
        }
    }
    assert_int_equal(kinds, (2U << RP_GEN_OUTPUT) - 1);
    for (size_t i = 0; i < RP_COUNT(TABLES); i++)
        RP_EACH (row, *TABLES[i])
            assert_int_equal(types[i][row - TABLES[i]->items],
                             row->types ? row->types : 1U << RP_BYTES);
}

/* Each name is in scope where it is used, and of a type that fits. */
static void assert_well_formed(const rp_gen_kernel *kernel)
{
    RP_SCRATCH(scratch);
    unsigned *depth_of = RP_NEW(scratch, unsigned, kernel->variables), depth = 1, outputs = 0;
    RP_EACH (it, kernel->statements) {
        if (it->target) assert_true(depth_of[it->target]);
        for (const rp_gen_operand *at = it->operands; at < it->operands + it->operand_count; at++) {
            if (!at->variable) continue;
            assert_true(depth_of[at->variable]);
            assert_true(
                rp_gen_types_agree(rp_gen_definition(kernel, at->variable)->type, at->type));
        }
        for (unsigned i = 0; i < kernel->variables; i++)
            if (depth_of[i] == depth && (it->kind == RP_GEN_ELSE || it->kind == RP_GEN_END))
                depth_of[i] = 0;
        depth += (it->kind == RP_GEN_IF || it->kind == RP_GEN_LOOP) - (it->kind == RP_GEN_END);
        if (it->variable) depth_of[it->variable] = depth;
        if (it->kind == RP_GEN_OUTPUT) assert_int_equal(depth, 1);
        outputs += it->kind == RP_GEN_OUTPUT;
    }
    assert_true(outputs && depth == 1);
    assert_non_null(rp_gen_evaluate(scratch, kernel));
}

static void whatever_reduction_makes_of_a_kernel_is_well_formed_and_it_ends(void **state)
{
    rp_gen_random random = {0};
    for (uint64_t number = 0; number < 20; number++) {
        RP_SCRATCH(arena);
        rp_gen_kernel kernel = rp_gen_draw(arena, 3, number);
        for (rp_gen_kernels smaller; (smaller = rp_gen_shrink(arena, &kernel, 5)).count;) {
            RP_EACH (it, smaller)
                assert_well_formed(it);
            kernel = smaller.items[rp_gen_below(&random, smaller.count)];
        }
        assert_true(rp_gen_print(*state, &kernel).statements <= 2);
    }
}

static void an_operation_is_replaced_by_those_of_other_families(void **state)
{
    size_t count = 0;
    for (uint64_t number = 0; number < 12; number++) {
        rp_gen_kernel kernel = rp_gen_draw(*state, 4, number);
        for (size_t at = 0; at < kernel.statements.count; at++) {
            const rp_gen_statement *it = &kernel.statements.items[at];
            rp_gen_kernels others = {0};
            if (it->kind == RP_GEN_COMPUTE)
                rp_gen_replace(*state, &kernel, at, rp_gen_arithmetic, &others);
            RP_EACH (other, others) {
                assert_well_formed(other);
                assert_string_not_equal(other->statements.items[at].use.operation->family,
                                        it->use.operation->family);
            }
            count += others.count;
        }
    }
    assert_true(count > 1000);
}

static void a_shuffle_keeps_its_warp_and_has_no_answer_in_a_branch(void **state)
{
    uint64_t numbers[RP_GEN_THREADS];
    for (unsigned i = 0; i < RP_GEN_THREADS; i++)
        numbers[i] = i;
    rp_gen_operand input = {1, RP_U32, 0}, shuffled = {2, RP_U32, 0};
    rp_gen_statement statements[] = {
        {RP_GEN_INPUT, 1, .type = RP_U32, .values = numbers},
        {RP_GEN_IF, .operands = {{0, RP_BOOL, true}}, .operand_count = 1},
        {RP_GEN_COMPUTE, 2, .type = RP_U32, .use = {rp_gen_collectives.items, .type = RP_U32},
         .operands = {input, {0, RP_U32, 3}}, .operand_count = 2},
        {RP_GEN_ASSIGN, .target = 1, .operands = {shuffled}, .operand_count = 1},
        {.kind = RP_GEN_END},
        {RP_GEN_OUTPUT, .type = RP_U32, .operands = {input}, .operand_count = 1},
    };
    rp_gen_kernel kernel = {{statements, RP_COUNT(statements), 0}, RP_GEN_THREADS, 3};
    assert_int_equal(rp_gen_evaluate(*state, &kernel)[5][70], 67);
    rp_gen_kernels fewer = rp_gen_fewer_threads(*state, &kernel, 70);
    assert_int_equal(fewer.count, 1);
    assert_int_equal(fewer.items->threads, RP_GEN_WARP);
    assert_int_equal(rp_gen_evaluate(*state, fewer.items)[5][6], 67);

    statements[1].operands[0] = input;
    assert_null(rp_gen_evaluate(*state, &kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_seed_gives_the_same_kernels_and_answers_everywhere),
        ARENA_TEST(every_operation_type_and_construct_is_drawn),
        ARENA_TEST(whatever_reduction_makes_of_a_kernel_is_well_formed_and_it_ends),
        ARENA_TEST(an_operation_is_replaced_by_those_of_other_families),
        ARENA_TEST(a_shuffle_keeps_its_warp_and_has_no_answer_in_a_branch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
