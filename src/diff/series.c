#include "diff/series.h"

#include "base/text.h"
#include "diff/diff.h"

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

static json_t *compare(rp_arena *arena, const rp_engine *engine, const char *a, const char *b)
{
    RP_SCRATCH(scratch);
    rp_outcomes outcomes = rp_diff(scratch, engine, (rp_path_pair){a, b});
    json_t *worst = outcomes.items->result;
    RP_EACH (outcome, outcomes)
        if (rp_result_verdict(outcome->result) > rp_result_verdict(worst)) worst = outcome->result;
    return rp_json_own(arena, json_incref(worst));
}

void rp_take_divergence(json_t *result, const json_t *lately)
{
    static const char *const keys[] = {"step",    "kernel",        "baseline_step",
                                       "finding", "stack_changes", "kernel_changes"};
    for (size_t i = 0; json_object_get(lately, "finding") && i < RP_COUNT(keys); i++) {
        json_object_del(result, keys[i]);
        json_object_set(result, keys[i], json_object_get(lately, keys[i]));
    }
}

static void explain(rp_arena *arena, const rp_engine *engine, const char *previous, json_t *result)
{
    const char *path = rp_json_get_text(result, "archive");
    rp_take_divergence(result, compare(arena, engine, previous, path));
    rp_json_set_text(result, "departs", path);
    rp_json_set_text(result, "previous", previous);
    rp_json_set_text(result, "found", "change");
    rp_json_set_text(result, "cause", "unknown");
}

typedef struct {
    json_t *result;
    const char *previous; /* the last archive before it that passed */
} departure;

rp_outcomes rp_bisect_series(rp_arena *arena, const rp_engine *engine, rp_strings archives,
                             bool exact)
{
    rp_outcomes outcomes = {0};
    departure first = {0};
    json_t *last = NULL, *notes = rp_json_own(arena, json_array());
    const char *previous = archives.items[0];
    for (size_t i = 1; i < archives.count; i++) {
        json_t *result = compare(arena, engine, archives.items[0], archives.items[i]);
        rp_verdict verdict = rp_result_verdict(result);
        if (verdict == RP_VERDICT_INVALID) {
            RP_PUSH(arena, outcomes)->result = result;
            continue;
        }
        if (rp_verdict_fails(verdict) && first.result)
            json_array_append_new(
                notes, rp_json_text(rp_format(arena, "bits first change, within tolerance, in %s",
                                              rp_json_get_text(first.result, "archive"))));
        if (rp_verdict_fails(verdict) || (verdict == RP_VERDICT_DRIFT && !first.result))
            first = (departure){result, previous};
        if (rp_verdict_fails(verdict) || (exact && first.result)) break;
        if (rp_verdict_passes(verdict))
            previous = archives.items[i];
        else
            json_array_append_new(notes, rp_json_text(rp_format(
                                             arena, "%s could not be judged: %s", archives.items[i],
                                             rp_json_get_text(result, "reason"))));
        last = result;
    }
    if (first.result) explain(arena, engine, first.previous, last = first.result);
    if (!last) return outcomes;
    if (json_array_size(notes)) json_object_set(last, "evidence", notes);
    RP_PUSH(arena, outcomes)->result = last;
    return outcomes;
}
