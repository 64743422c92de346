/* Seeded properties of every grammar of tokens. */
#include "archive/recording.h"
#include "base/text.h"
#include "ops/grammar.h"
#include "ops/token.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

enum { TOKENS = 200 };

/* "a|b" stands for either, and "#" for a number. */
static const char *const FORMS[] = {
    "gemm f16|bf16|f32|f64 nn|nt|tn|tt m # n # k #",
    "math sin|exp|pow|fma f16|f32|f64 random # |seed_7",
    "spmv f32|f64|c64|c128 csr|coo alg1|alg2 random|skewed|banded m 40 n # nnz # |transposed |i64",
    "complex|real forward|inverse len # |3|4_2 single|double op batch #",
    "complex forward|inverse len # half|single|double ip|op batch 1 istride 1 CI ostride 1 CI",
};

static const char *any_token(rp_arena *arena, unsigned *seed)
{
    rp_strings words = rp_split(arena, FORMS[(size_t)rand_r(seed) % RP_COUNT(FORMS)], " ");
    rp_strings chosen = {0};
    RP_EACH (word, words) {
        rp_strings choices = rp_split(arena, *word, "|");
        size_t choice = (size_t)rand_r(seed) % (choices.count + (**word == '|'));
        if (**word == '#')
            *RP_PUSH(arena, chosen) = rp_format(arena, "%d", 1 + rand_r(seed) % 40);
        else if (choice < choices.count)
            *RP_PUSH(arena, chosen) = choices.items[choice];
    }
    return rp_join(arena, chosen, "_");
}

static const char *printed(rp_arena *arena, const rp_program *program, const char *first_word)
{
    const rp_grammar *const *grammar = rp_grammar_table;
    while (!strstr((*grammar)->first_words, first_word))
        grammar++;
    return (*grammar)->print(arena, program);
}

static void token_to_program_to_token_is_the_identity(void **state)
{
    rp_arena *arena = *state;
    unsigned seed = 1;
    const char *tokens[TOKENS];
    rp_program *programs = RP_NEW(arena, rp_program, TOKENS);
    for (size_t i = 0; i < TOKENS; i++) {
        rp_store *store;
        tokens[i] = any_token(arena, &seed);
        assert_ok(rp_token_load(arena, tokens[i], UINT64_MAX, &programs[i], &store));
        programs[i].name = "";
        assert_string_equal(printed(arena, &programs[i], rp_split(arena, tokens[i], "_").items[0]),
                            tokens[i]);
        for (size_t j = 0; j < i; j++)
            assert_int_equal(rp_program_equal(&programs[i], &programs[j]),
                             rp_same_text(tokens[i], tokens[j]));
    }
}

static void no_word_is_passed_over(void **state)
{
    rp_arena *arena = *state;
    unsigned seed = 2;
    for (size_t i = 0; i < TOKENS; i++) {
        static const char *const forms[] = {"%s_x", "%s_", "0%s", "%s_18446744073709551616"};
        rp_strings words = rp_split(arena, any_token(arena, &seed), "_");
        const char **word = &words.items[(size_t)rand_r(&seed) % words.count];
        *word = rp_format(arena, forms[i % RP_COUNT(forms)], *word);
        const char *token = rp_join(arena, words, "_");
        rp_program program;
        rp_store *store;
        assert_fails(rp_token_load(arena, token, UINT64_MAX, &program, &store), RP_INVALID, token);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(token_to_program_to_token_is_the_identity),
        ARENA_TEST(no_word_is_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
