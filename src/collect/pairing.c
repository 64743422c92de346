#include "collect/pairing.h"

#include "base/text.h"
#include "program/names.h"
#include "target/open.h"

#include <string.h>

/* Each from the most to the least exact. */
typedef enum { SAME_PATH_AND_NAME, SAME_CONTENTS, SAME_PATH, CASE_LIKENESS_COUNT } case_likeness;
typedef enum { SAME_DEVICE, SAME_MODEL, SAME_FAMILY, PLACE_LIKENESS_COUNT } place_likeness;
typedef enum { SAME_VERDICT, SAME_OUTCOME, ANY_OUTCOME, OUTCOME_LIKENESS_COUNT } outcome_likeness;

typedef struct {
    rp_results earlier, later;
    rp_same_outcome *same_outcome;
    const void *context;
    rp_pairing pairing;
} matcher;

typedef RP_LIST(size_t) indices;

const char *rp_result_case(const rp_result *result)
{
    return result->archive ? result->archive : result->name;
}

bool rp_result_is_of_a_case(const rp_result *result)
{
    return result->archive || result->target;
}

const char *rp_without_current_folder(const char *path)
{
    while (rp_starts_with(path, "./"))
        path += 2;
    return path;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* With lengths, so that no text can run into the next. */
static const char *join_key(rp_arena *arena, const char *first, const char *second)
{
    return rp_format(arena, "%zu:%s%s", strlen(first), first, second);
}

static const char *case_key(rp_arena *arena, const rp_result *result, case_likeness likeness)
{
    const char *path = rp_without_current_folder(or_empty(result->archive));
    const char *id = result->archive_id;
    switch (likeness) {
    case SAME_PATH_AND_NAME: return join_key(arena, path, result->name);
    case SAME_CONTENTS: return id ? join_key(arena, id, basename(path)) : NULL;
    default: return *path ? path : NULL;
    }
}

static const char *place_key(rp_arena *arena, const rp_result *result, place_likeness likeness)
{
    const char *target = or_empty(result->target);
    if (likeness == SAME_DEVICE) return join_key(arena, target, result->host);
    const char *family = rp_target_family(arena, target);
    return likeness == SAME_MODEL ? join_key(arena, family, or_empty(result->device)) : family;
}

static const char *key_of(rp_arena *arena, const rp_result *result, case_likeness of_case,
                          place_likeness of_place)
{
    const char *key = rp_result_is_of_a_case(result) ? case_key(arena, result, of_case) : NULL;
    return key ? join_key(arena, key, place_key(arena, result, of_place)) : NULL;
}

static bool may_pair(const matcher *self, const rp_result *before, const rp_result *now,
                     case_likeness of_case, outcome_likeness of_outcome)
{
    /* Only an archive that cannot be read goes by another name than its program's. */
    if (of_case == SAME_PATH && before->verdict != RP_VERDICT_INVALID &&
        now->verdict != RP_VERDICT_INVALID)
        return false;
    if (of_outcome == SAME_VERDICT && before->verdict != now->verdict) return false;
    return of_outcome == ANY_OUTCOME || self->same_outcome(before, now, self->context);
}

static void take_partner(matcher *self, size_t later, indices *candidates, case_likeness of_case,
                         outcome_likeness of_outcome)
{
    RP_EACH (candidate, *candidates) {
        const rp_result *before = self->earlier.items[*candidate];
        if (!may_pair(self, before, self->later.items[later], of_case, of_outcome)) continue;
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
    for (size_t i = 0; i < self->earlier.count; i++) {
        if (self->pairing.has_partner[i]) continue;
        const char *key = key_of(scratch, self->earlier.items[i], of_case, of_place);
        if (!key) continue;
        indices *candidates = rp_names_find(by_key, key);
        if (!candidates) rp_names_set(by_key, key, candidates = RP_NEW(scratch, indices, 1));
        *RP_PUSH(scratch, *candidates) = i;
    }
    for (outcome_likeness of_outcome = 0; of_outcome < OUTCOME_LIKENESS_COUNT; of_outcome++)
        for (size_t i = 0; i < self->later.count; i++) {
            if (self->pairing.before[i]) continue;
            const char *key = key_of(scratch, self->later.items[i], of_case, of_place);
            indices *candidates = key ? rp_names_find(by_key, key) : NULL;
            if (candidates) take_partner(self, i, candidates, of_case, of_outcome);
        }
}

rp_pairing rp_pair_results(rp_arena *arena, rp_results earlier, rp_results later,
                           rp_same_outcome *same_outcome, const void *context)
{
    rp_pairing pairing = {RP_NEW(arena, const rp_result *, later.count),
                          RP_NEW(arena, bool, earlier.count)};
    matcher self = {earlier, later, same_outcome, context, pairing};
    for (case_likeness of_case = 0; of_case < CASE_LIKENESS_COUNT; of_case++)
        for (place_likeness of_place = 0; of_place < PLACE_LIKENESS_COUNT; of_place++)
            pair_those_left(&self, of_case, of_place);
    return pairing;
}
