/* math_FUNCTION_TYPE_exhaustive, and math_FUNCTION_TYPE_random_N[_seed_S]. */
#include "ops/grammar.h"
#include "ops/math/sweep.h"

#include <inttypes.h>

enum { SHORTEST_SLICE = 1 << 14, MOST_SLICES = 1024, MOST_CASES_ON_REF = 1 << 24 };

static rp_error *expand(rp_words *words, FILE *out)
{
    size_t function, type, random;
    uint64_t count = RP_NONE, seed = 0;
    rp_words_take(words, "math");
    RP_TRY(rp_words_choice(words, RP_MATH_NAMES, &function));
    RP_TRY(rp_words_choice(words, RP_MATH_TYPES, &type));
    RP_TRY(rp_words_choice(words, "exhaustive random", &random));
    if (random) RP_TRY(rp_words_number(words, &count));
    if (random && rp_words_take(words, "seed")) RP_TRY(rp_words_number(words, &seed));

    rp_math_case what;
    rp_sweep sweep;
    RP_TRY(rp_math_case_find(words->words.items[1], RP_MATH_TYPE(type), &what));
    RP_TRY(rp_sweep_plan(&what, count, seed, &sweep));
    if (sweep.cases > MOST_CASES_ON_REF)
        fputs("skip: {ref: 'a long sweep is checked against the oracle as it runs'}\n", out);
    fprintf(out, "buffers: {sweep: {type: u64, shape: [%" PRIu64 ", %d], init: {fill: 0}}}\n",
            RP_MIN(RP_MAX(sweep.cases / SHORTEST_SLICE, 1), MOST_SLICES), RP_SWEEP_COLUMNS);
    fprintf(out, "steps: [{op: MathSweep, out: [sweep], with: {function: %s, type: %s", what.name,
            rp_type_name(what.type));
    if (random) fprintf(out, ", random: %" PRIu64 ", seed: %" PRIu64, count, seed);
    fputs("}}]\noutputs: {sweep: {}}\n", out);
    return NULL;
}

static const char *print(rp_arena *arena, const rp_program *program)
{
    rp_op_call step = {.attributes = program->steps.items->op->attributes};
    int64_t random = rp_op_integer(&step, "random", -1), seed = rp_op_integer(&step, "seed", 0);
    return rp_format(arena, "math_%s_%s_%s%s", rp_op_text(&step, "function", NULL),
                     rp_op_text(&step, "type", NULL),
                     random < 0 ? "exhaustive" : rp_format(arena, "random_%" PRId64, random),
                     seed ? rp_format(arena, "_seed_%" PRId64, seed) : "");
}

const rp_grammar rp_grammar_math = {"math", "sweep", "math_sin_f32_random_%1$s", expand, print};
