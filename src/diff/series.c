#include "diff/series.h"

#include "diff/calls.h"
#include "result/result_json.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path, *date;
} dated;

static int compare_dates(const void *a, const void *b)
{
    const dated *left = a, *right = b;
    int order = strcmp(left->date, right->date);
    return order ? order : strverscmp(left->path, right->path);
}

static const char *date_of(rp_arena *arena, const char *path)
{
    RP_SCRATCH(scratch);
    rp_archive *archive = NULL;
    rp_error_free(rp_archive_open(scratch, path, &archive));
    size_t count = archive ? archive->recording.goldens.count : 0;
    const char *date = count ? archive->recording.goldens.items[count - 1].recorded : NULL;
    /* One with no date comes last, so that it is never the baseline. */
    return rp_format(arena, "%s", date ? date : "~");
}

rp_error *rp_series_plan(rp_arena *arena, rp_strings paths, rp_selection selection,
                         rp_strings *out_archives)
{
    *out_archives = (rp_strings){0};
    rp_selector selector = rp_selector_begin(arena, selection);
    RP_EACH (path, paths) {
        rp_strings found = {path, 1, 1};
        bool is_folder = rp_is_folder(*path);
        if (is_folder) RP_TRY(rp_plan_archives(arena, found, (rp_selection){0}, &found));
        dated *items = RP_NEW(arena, dated, found.count);
        for (size_t i = 0; i < found.count; i++)
            items[i] = (dated){found.items[i], date_of(arena, found.items[i])};
        qsort(items, found.count, sizeof *items, compare_dates);
        for (size_t i = 0; i < found.count; i++) {
            rp_match match = rp_selector_match_archive(&selector, items[i].path);
            /* A filter for a folder's archives must not drop a baseline that was named. */
            match.wanted |= !is_folder;
            if (rp_is_selected(match)) *RP_PUSH(arena, *out_archives) = items[i].path;
        }
    }
    RP_TRY(rp_selector_end(&selector, out_archives->count));
    if (out_archives->count > 1) return NULL;
    return rp_fail(RP_INVALID, "--series needs two archives or more");
}

/* A rule says what matters, and leaves the calls no say. */
static rp_result *compare(rp_arena *arena, rp_engine *engine, rp_path_pair paths, bool may_run)
{
    RP_SCRATCH(scratch);
    bool runs = may_run && !engine->options.rules.count && rp_can_run_calls(engine, paths);
    rp_outcomes outcomes =
        runs ? rp_check_against_calls(scratch, engine, paths) : rp_diff(scratch, engine, paths);
    rp_result *worst = outcomes.items->result;
    RP_EACH (outcome, outcomes)
        if (outcome->result->verdict > worst->verdict) worst = outcome->result;
    return rp_result_copy(arena, worst);
}

void rp_take_divergence(rp_result *result, const rp_result *recent)
{
    /* A step of the baseline alone is one that no longer replays. */
    if (!recent->finding.summary ||
        (result->finding.baseline_step != RP_NONE && !result->finding.summary))
        return;
    if (!result->calls || !result->call) {
        result->step = recent->step;
        result->kernel = recent->kernel;
        result->demangled = recent->demangled;
        result->call = recent->call;
        result->finding.summary = recent->finding.summary;
        result->finding.baseline_step = recent->finding.baseline_step;
    }
    result->compared_stacks = recent->compared_stacks;
    result->stack_changes = recent->stack_changes;
    result->finding.compared_kernels = recent->finding.compared_kernels;
    result->finding.kernel_changes = recent->finding.kernel_changes;
}

rp_outcomes rp_bisect_series(rp_arena *arena, rp_engine *engine, rp_strings archives, bool exact)
{
    rp_outcomes outcomes = {0};
    rp_result *first = NULL, *last = NULL; /* to depart, and to be compared */
    rp_strings notes = {0};
    const char *previous = archives.items[0]; /* the last that passed */
    for (size_t i = 1; i < archives.count; i++) {
        rp_result *result =
            compare(arena, engine, (rp_path_pair){archives.items[0], archives.items[i]}, true);
        if (result->verdict == RP_VERDICT_INVALID) {
            RP_PUSH(arena, outcomes)->result = result;
            continue;
        }
        bool fails = rp_verdict_fails(result->verdict);
        if (fails && first)
            *RP_PUSH(arena, notes) =
                rp_format(arena, "bits first change, within tolerance, in %s", first->archive);
        if (fails || (result->verdict == RP_VERDICT_DRIFT && !first)) {
            first = result;
            first->finding.previous = previous;
        }
        if (fails || (exact && first)) break;
        if (rp_verdict_passes(result->verdict))
            previous = archives.items[i];
        else
            *RP_PUSH(arena, notes) =
                rp_format(arena, "%s could not be judged: %s", archives.items[i], result->reason);
        last = result;
    }
    if (first) {
        rp_take_divergence(
            first,
            compare(arena, engine, (rp_path_pair){first->finding.previous, first->archive}, false));
        first->finding.departs = first->archive;
        first->finding.found = RP_FOUND_CHANGE;
        first->finding.diagnosis = RP_DIAGNOSIS_UNKNOWN;
        last = first;
    }
    if (!last) return outcomes;
    last->finding.evidence = notes;
    RP_PUSH(arena, outcomes)->result = last;
    return outcomes;
}
