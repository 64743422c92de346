#include "hunt/search.h"

#include "base/interrupt.h"
#include "generate/draw.h"
#include "generate/print.h"
#include "program/names.h"

#include <string.h>

typedef struct {
    rp_gen_kernels kernels;
    rp_indices numbers;
} batch;

static batch draw_batch(rp_arena *arena, rp_ledger *ledger, uint64_t seed, uint64_t first,
                        uint64_t end)
{
    batch drawn = {0};
    for (uint64_t number = first; number < end; number++) {
        rp_gen_kernel kernel = rp_gen_draw(arena, seed, number);
        if (rp_ledger_rules_out(ledger, &kernel)) continue;
        *RP_PUSH(arena, drawn.kernels) = kernel;
        *RP_PUSH(arena, drawn.numbers) = number;
    }
    return drawn;
}

/* A release or an architecture may lack an intrinsic, and its refusal then names that. */
static const char *lacking_intrinsic(rp_arena *arena, rp_observation seen, rp_gen_kernels kernels)
{
    bool is_unknown =
        seen.symptom == RP_COMPILER_FAILS &&
        (strstr(seen.reason, "is undefined") || strstr(seen.reason, "undeclared identifier") ||
         strstr(seen.reason, "was not declared"));
    if (!is_unknown && seen.symptom != RP_NOT_RUN) return NULL;
    for (const char *at = seen.reason; (at = strstr(at, "__")); at += rp_identifier_length(at)) {
        const char *name = rp_copy(arena, at, rp_identifier_length(at));
        RP_EACH (kernel, kernels)
            if (rp_gen_calls(kernel, name)) return name;
    }
    return NULL;
}

static void add_suspect(rp_ledger *ledger, const batch *drawn, const rp_gen_kernel *kernel,
                        rp_observation seen, uint64_t seed)
{
    uint64_t number = drawn->numbers.items[kernel - drawn->kernels.items];
    rp_ledger_add_suspect(ledger, rp_suspect_new(kernel, seen, seed, number));
}

rp_observation rp_search_batch(rp_arena *arena, rp_tester *tester, rp_ledger *ledger, uint64_t seed,
                               uint64_t first, uint64_t end)
{
    batch drawn = draw_batch(arena, ledger, seed, first, end);
    size_t count = drawn.kernels.count;
    rp_hunt_totals counts = {.left_out = end - first - count};
    rp_observation *seen = count ? rp_batch_test(arena, tester, drawn.kernels) : NULL;
    rp_observation lost = {.symptom = RP_RIGHT};
    if (rp_interrupted()) return lost;
    const char *lacking = seen ? lacking_intrinsic(arena, *seen, drawn.kernels) : NULL;
    if (lacking) {
        rp_ledger_add_lacking(ledger, lacking);
        return rp_search_batch(arena, tester, ledger, seed, first, end);
    }
    if (seen && seen->symptom > RP_WRONG) {
        rp_observation alone;
        const rp_gen_kernel *culprit =
            seen->symptom == RP_NOT_RUN
                ? NULL
                : rp_batch_find_first(arena, tester, drawn.kernels, seen->symptom, &alone);
        if (culprit) add_suspect(ledger, &drawn, culprit, alone, seed);
        if (!culprit && !rp_interrupted()) lost = *seen;
        counts.failed = culprit != NULL;
        counts.lost = count - counts.failed;
    }
    for (size_t i = 0; i < count && seen && seen->symptom <= RP_WRONG; i++) {
        if (seen[i].symptom) add_suspect(ledger, &drawn, &drawn.kernels.items[i], seen[i], seed);
        ++*(seen[i].symptom ? &counts.failed : &counts.right);
    }
    rp_ledger_count(ledger, counts);
    return lost;
}
