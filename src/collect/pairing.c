#include "collect/pairing.h"

#include "base/text.h"
#include "collect/results.h"
#include "program/names.h"
#include "result/result.h"
#include "target/open.h"

#include <string.h>

/* Each from the most to the least exact. */
typedef enum { SAME_PATH_AND_NAME, SAME_CONTENTS, SAME_PATH, CASE_LIKENESS_COUNT } case_likeness;
typedef enum { SAME_DEVICE, SAME_MODEL, SAME_FAMILY, PLACE_LIKENESS_COUNT } place_likeness;
typedef enum { SAME_VERDICT, SAME_OUTCOME, ANY_OUTCOME, OUTCOME_LIKENESS_COUNT } outcome_likeness;

typedef struct {
    const json_t *earlier, *later;
    rp_same_outcome *same_outcome;
    const void *context;
    rp_pairing pairing;
} matcher;

typedef RP_LIST(size_t) indices;

bool rp_result_is_of_a_case(const json_t *result)
{
    return rp_json_get_text(result, "archive") || rp_json_get_text(result, "target");
}

static const char *text_of(const json_t *result, const char *key)
{
    const char *text = rp_json_get_text(result, key);
    return text ? text : "";
}

/* With lengths, so that no text can run into the next. */
static const char *join_key(rp_arena *arena, const char *first, const char *second)
{
    return rp_format(arena, "%zu:%s%s", strlen(first), first, second);
}

static const char *case_key(rp_arena *arena, const json_t *result, case_likeness likeness)
{
    const char *path = rp_without_current_folder(text_of(result, "archive"));
    const char *id = rp_json_get_text(result, "archive_id");
    switch (likeness) {
    case SAME_PATH_AND_NAME: return join_key(arena, path, text_of(result, "name"));
    case SAME_CONTENTS: return id ? join_key(arena, id, basename(path)) : NULL;
    default: return *path ? path : NULL;
    }
}

static const char *place_key(rp_arena *arena, const json_t *result, place_likeness likeness)
{
    const char *target = text_of(result, "target");
    if (likeness == SAME_DEVICE) return join_key(arena, target, text_of(result, "host"));
    const char *family = rp_target_family(arena, target);
    return likeness == SAME_MODEL ? join_key(arena, family, text_of(result, "device")) : family;
}

static const char *key_of(rp_arena *arena, const json_t *result, case_likeness of_case,
                          place_likeness of_place)
{
    const char *key = rp_result_is_of_a_case(result) ? case_key(arena, result, of_case) : NULL;
    return key ? join_key(arena, key, place_key(arena, result, of_place)) : NULL;
}

static bool may_pair(const matcher *self, const json_t *before, const json_t *now,
                     case_likeness of_case, outcome_likeness of_outcome)
{
    /* Only an archive that cannot be read goes by another name than its program's. */
    if (of_case == SAME_PATH && rp_result_verdict(before) != RP_VERDICT_INVALID &&
        rp_result_verdict(now) != RP_VERDICT_INVALID)
        return false;
    if (of_outcome == SAME_VERDICT && rp_result_verdict(before) != rp_result_verdict(now))
        return false;
    return of_outcome == ANY_OUTCOME || self->same_outcome(before, now, self->context);
}

static void take_partner(matcher *self, size_t later, indices *candidates, case_likeness of_case,
                         outcome_likeness of_outcome)
{
    RP_EACH (candidate, *candidates) {
        const json_t *before = json_array_get(self->earlier, *candidate);
        if (!may_pair(self, before, json_array_get(self->later, later), of_case, of_outcome))
            continue;
        self->pairing.before[later] = before;
        self->pairing.has_partner[*candidate] = true;
        *candidate = candidates->items[--candidates->count];
        return;
    }
}

static void pair_those_left(matcher *self, case_likeness of_case, place_likeness of_place)
{
    RP_SCRATCH(scratch);
    rp_names *by_key = rp_names_new(scratch);
    RP_JSON_EACH (before, self->earlier) {
        if (self->pairing.has_partner[before.at]) continue;
        const char *key = key_of(scratch, before.value, of_case, of_place);
        if (!key) continue;
        indices *candidates = rp_names_find(by_key, key);
        if (!candidates) rp_names_set(by_key, key, candidates = RP_NEW(scratch, indices, 1));
        *RP_PUSH(scratch, *candidates) = before.at;
    }
    for (outcome_likeness of_outcome = 0; of_outcome < OUTCOME_LIKENESS_COUNT; of_outcome++)
        RP_JSON_EACH (now, self->later) {
            if (self->pairing.before[now.at]) continue;
            const char *key = key_of(scratch, now.value, of_case, of_place);
            indices *candidates = key ? rp_names_find(by_key, key) : NULL;
            if (candidates) take_partner(self, now.at, candidates, of_case, of_outcome);
        }
}

rp_pairing rp_pair_results(rp_arena *arena, const json_t *earlier, const json_t *later,
                           rp_same_outcome *same_outcome, const void *context)
{
    rp_pairing pairing = {RP_NEW(arena, const json_t *, json_array_size(later)),
                          RP_NEW(arena, bool, json_array_size(earlier))};
    matcher self = {earlier, later, same_outcome, context, pairing};
    for (case_likeness of_case = 0; of_case < CASE_LIKENESS_COUNT; of_case++)
        for (place_likeness of_place = 0; of_place < PLACE_LIKENESS_COUNT; of_place++)
            pair_those_left(&self, of_case, of_place);
    return pairing;
}
