#include "collect/agreement.h"

#include "base/text.h"
#include "collect/groups.h"
#include "collect/soak_agreement.h"

/* `close` beside a golden means that the golden's own repeats differed. */
static bool is_known_to_vary(const rp_result *result, const rp_output_result *output)
{
    return output->varies || (result->compared_stacks && (output->verdict == RP_VERDICT_CLOSE ||
                                                          output->verdict == RP_VERDICT_UNCHECKED));
}

static const char *verdict_and_bits(rp_arena *arena, rp_verdict verdict, const rp_result *result,
                                    const bool *varies)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fputs(rp_verdict_name(verdict), out);
    if (result->soak) fprintf(out, " %zu ", result->soak->varying.count);
    for (size_t i = 0; i < result->outputs.count; i++)
        if (!varies[i]) fputs(result->outputs.items[i].sha256, out);
    return rp_text_end(arena, &builder);
}

static void mark_one_model(rp_arena *arena, rp_results results)
{
    RP_SCRATCH(scratch);
    size_t outputs = 0, most = 0;
    RP_EACH (it, results)
        outputs = RP_MAX(outputs, (*it)->outputs.count);
    bool *varies = RP_NEW(scratch, bool, outputs);
    RP_EACH (it, results)
        for (size_t i = 0; i < (*it)->outputs.count; i++)
            varies[i] |= is_known_to_vary(*it, &(*it)->outputs.items[i]);

    rp_compare_soaks(arena, results);
    /* Where most devices' runs vary, it is chance that those of one did not. */
    const rp_result *varying = NULL;
    RP_EACH (it, results)
        if (rp_soak_varies_everywhere((*it)->soak, results.count)) varying = *it;
    rp_groups alike = {0};
    RP_EACH (it, results) {
        const rp_soak *soak = (*it)->soak;
        rp_verdict verdict =
            varying && soak && !soak->wrong_runs && rp_verdict_passes((*it)->verdict)
                ? varying->verdict
                : (*it)->verdict;
        rp_groups_add(scratch, &alike, verdict_and_bits(scratch, verdict, *it, varies), *it);
    }
    RP_EACH (group, alike)
        most = RP_MAX(most, group->results.count);
    RP_EACH (group, alike) {
        if (group->results.count == most && !(results.count == 2 && alike.count == 2)) continue;
        rp_disagreement disagreement = {results.count - group->results.count, results.count};
        RP_EACH (it, group->results)
            (*it)->disagrees = rp_copy(arena, &disagreement, sizeof disagreement);
    }
}

void rp_mark_disagreement(rp_arena *arena, rp_results results)
{
    RP_SCRATCH(scratch);
    rp_groups models = {0};
    RP_EACH (it, results) {
        (*it)->disagrees = NULL;
        if (!(*it)->unfinished) rp_groups_add(scratch, &models, (*it)->device, *it);
    }
    RP_EACH (model, models)
        mark_one_model(arena, model->results);
}

/* A device's stack, or a result's libraries. */
typedef struct {
    const char *place;
    rp_pairs facts;
    bool partial; /* a case loads only the libraries that it needs */
} software;

/* A fact of `one` that is not so of `other`. */
static const char *find_difference(rp_arena *arena, const software *one, const software *other)
{
    RP_EACH (fact, one->facts) {
        const char *here = rp_pairs_find(one->facts, fact->name);
        const char *there = rp_pairs_find(other->facts, fact->name);
        if (rp_same_text(fact->name, "device") || rp_same_text(here, there) ||
            (!there && other->partial))
            continue;
        return rp_format(arena,
                         "no one stack ran every case: %s is \"%s\" for %s, but \"%s\" for %s",
                         fact->name, here, one->place, there ? there : "", other->place);
    }
    return NULL;
}

static const software *first_with(rp_arena *arena, rp_names *firsts, const char *key,
                                  const software *candidate)
{
    if (!rp_names_find(firsts, key))
        rp_names_set(firsts, key, rp_copy(arena, candidate, sizeof *candidate));
    return rp_names_find(firsts, key);
}

const char *rp_find_mixed_stacks(rp_arena *arena, const rp_result_file *file)
{
    RP_SCRATCH(scratch);
    rp_names *firsts = rp_names_new(scratch);
    const char *difference = NULL;
    RP_EACH (it, file->devices) {
        if (difference || !(*it)->kind) continue;
        software own = {rp_used_device_place(scratch, *it), (*it)->stack, false};
        const software *first = first_with(scratch, firsts, (*it)->kind, &own);
        difference = find_difference(arena, &own, first);
        if (!difference) difference = find_difference(arena, first, &own);
    }
    RP_EACH (it, file->results)
        RP_EACH (library, (*it)->libraries) {
            if (difference || !(*it)->device) continue;
            software own = {rp_result_place(scratch, *it), (*it)->libraries, true};
            /* Each captured application may have libraries of its own. */
            const char *owner = (*it)->library_calls ? (*it)->archive : NULL;
            const char *key =
                rp_format(scratch, "%s %s %s", (*it)->device, library->name, owner ? owner : "");
            difference = find_difference(arena, &own, first_with(scratch, firsts, key, &own));
        }
    return difference;
}
