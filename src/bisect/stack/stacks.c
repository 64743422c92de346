#include "bisect/stack/stacks.h"

#include "base/file.h"
#include "base/rank.h"
#include "base/text.h"
#include "engine/engine.h"
#include "result/result_json.h"
#include "workflow/failures.h"

#include <stdlib.h>

/* Places count from 1; 0 stands for before the first stack, and `end` for after the last. */
typedef struct {
    rp_stack_search *search;
    const char *archive;
    rp_attempt *attempts;
    size_t end;
    rp_result *invalid; /* the result that said an archive cannot be read, or a rule does not fit */
} case_search;

static const rp_stack_entry *entry_at(const case_search *self, size_t place)
{
    return &self->search->stacks.items[place - 1];
}

static bool ran(const case_search *self, size_t place)
{
    return self->attempts[place].effect >= RP_STACK_SAME;
}

static rp_verdict verdict_at(const case_search *self, size_t place)
{
    const rp_result *result = ran(self, place) ? self->attempts[place].result : NULL;
    return result ? result->verdict : RP_VERDICT_SKIPPED;
}

static rp_error *try_stack(case_search *self, size_t place)
{
    rp_attempt *attempt = &self->attempts[place];
    if (attempt->effect != RP_STACK_UNTRIED) return NULL;
    RP_TRY(rp_stack_try(self->search, place - 1, self->archive, attempt));
    if (attempt->result && attempt->result->verdict == RP_VERDICT_INVALID)
        self->invalid = attempt->result;
    else
        self->search->report(self->archive, entry_at(self, place)->name, verdict_at(self, place),
                             attempt->saved ? "saved earlier" : attempt->why);
    return NULL;
}

/* Of the stacks between two places that may yet run, the nearest to the middle; or 0. */
static size_t next_between(const case_search *self, size_t good, size_t bad, rp_stack_effect wanted)
{
    size_t best = 0, middle = (good + bad) / 2;
    for (size_t place = good + 1; place < bad; place++)
        if ((ran(self, place) || self->attempts[place].effect == wanted) &&
            (!best || labs((long)(place - middle)) < labs((long)(best - middle))))
            best = place;
    return best;
}

typedef struct {
    size_t good, bad; /* with only stacks that cannot run between them */
} boundary;

/* Starts from what is known already, so a complete matrix needs no run. */
static rp_error *find_boundary(case_search *self, rp_stack_effect bad, boundary *out)
{
    boundary found = {0, 1};
    for (; found.bad < self->end && self->attempts[found.bad].effect < bad; found.bad++)
        if (ran(self, found.bad)) found.good = found.bad;
    for (size_t place;
         !self->invalid && (place = next_between(self, found.good, found.bad, RP_STACK_UNTRIED));) {
        RP_TRY(try_stack(self, place));
        if (ran(self, place))
            *(self->attempts[place].effect >= bad ? &found.bad : &found.good) = place;
    }
    *out = found;
    return NULL;
}

/* These say where to look for a stack, and the other facts say what was found there. */
#define SELECTORS "REPRISE_CXX ROCM_PATH CUDA_PATH"

static void set_fact(rp_arena *arena, rp_pairs *facts, const char *what, const char *value)
{
    if (!value || rp_is_listed(what, SELECTORS)) return;
    RP_EACH (fact, *facts)
        if (rp_same_text(fact->name, what)) fact->value = value;
    if (!rp_pairs_find(*facts, what)) rp_pairs_add(arena, facts, what, value);
}

/* Libraries load only when a case needs them, so they show only in its result. */
static rp_pairs facts_at(rp_arena *arena, const case_search *self, size_t place)
{
    rp_pairs facts = {0}, loaded = rp_stack_loaded(self->search, place - 1);
    RP_EACH (fact, loaded)
        set_fact(arena, &facts, fact->name, fact->value);
    RP_EACH (library, self->attempts[place].result->libraries)
        set_fact(arena, &facts, library->name, library->value);
    RP_EACH (change, self->attempts[place].result->stack_changes)
        set_fact(arena, &facts, change->what, change->after);
    return facts;
}

static bool same_facts(rp_pairs a, rp_pairs b)
{
    RP_EACH (fact, a)
        if (!rp_same_text(fact->value, rp_pairs_find(b, fact->name))) return false;
    return a.count == b.count;
}

static void list_stacks(const case_search *self, rp_result *result)
{
    RP_SCRATCH(scratch);
    rp_pairs *facts = RP_NEW(scratch, rp_pairs, self->end);
    for (size_t place = 1; place < self->end; place++) {
        const rp_attempt *attempt = &self->attempts[place];
        if (attempt->effect == RP_STACK_UNTRIED) continue;
        rp_tried_stack *tried = RP_PUSH(result->arena, result->finding.stacks);
        tried->name = entry_at(self, place)->name;
        tried->verdict = verdict_at(self, place);
        tried->reason = attempt->why ? attempt->why : attempt->result->reason;
        if (!ran(self, place)) continue;
        facts[place] = facts_at(scratch, self, place);
        size_t same = 1;
        while (!ran(self, same) || !same_facts(facts[same], facts[place]))
            same++;
        if (same == place) continue;
        tried->same_as = entry_at(self, same)->name;
        rp_result_warn(result, "stack %s loaded the same driver, compiler and libraries as %s",
                       tried->name, tried->same_as);
    }
}

/* The first from which all that ran are free of the first bad one's effect; or NULL. */
static const char *mended_after(const case_search *self, size_t bad)
{
    const char *mended = NULL;
    for (size_t place = self->end - 1; self->attempts[place].effect < self->attempts[bad].effect;
         place--)
        if (ran(self, place)) mended = entry_at(self, place)->name;
    return mended;
}

static void name_first_bad(const case_search *self, boundary at, rp_result *result)
{
    rp_arena *arena = result->arena;
    rp_finding *finding = &result->finding;
    finding->first_bad_stack = entry_at(self, at.bad)->name;
    for (size_t place = at.good + 1; at.bad - at.good > 1 && place <= at.bad; place++)
        *RP_PUSH(arena, finding->stack_range) = entry_at(self, place)->name;
    finding->mended_stack = mended_after(self, at.bad);
    if (!finding->found) finding->found = RP_FOUND_CHANGE;
    if (!finding->diagnosis) finding->diagnosis = RP_DIAGNOSIS_UNKNOWN;
    if (!at.good) return;
    finding->last_good_stack = entry_at(self, at.good)->name;
    rp_pairs before = facts_at(arena, self, at.good), after = facts_at(arena, self, at.bad);
    RP_EACH (fact, after) {
        const char *old = rp_pairs_find(before, fact->name);
        if (old && !rp_same_text(old, fact->value))
            *RP_PUSH(arena, finding->evidence) =
                rp_format(arena, "%s under %s: %s; under %s: %s", fact->name,
                          finding->last_good_stack, old, finding->first_bad_stack, fact->value);
    }
}

static void note_waiting(case_search *self, boundary at, rp_result *result)
{
    bool all = self->search->all;
    size_t next = all ? 0 : next_between(self, at.good, at.bad, RP_STACK_UNMET);
    for (size_t place = self->end - 1; all && place; place--)
        if (self->attempts[place].effect == RP_STACK_UNMET) next = place;
    if (!next) return;
    self->search->waiting = true;
    result->finding.next_stack = entry_at(self, next)->name;
}

/* No stack was seen to be bad. That is a pass only if the last one ran. */
static rp_result *result_of_none(const case_search *self, boundary at)
{
    rp_arena *arena = self->search->arena;
    size_t last = self->end - 1;
    if (at.good == last) return rp_result_copy(arena, self->attempts[last].result);
    rp_result *result = rp_result_new(arena);
    result->archive = self->archive;
    result->name =
        rp_path_stem(arena, self->archive ? self->archive : self->search->command.items[0]);
    result->target = self->search->target;
    result->host = rp_host_name(arena);
    rp_result_raise(result, RP_VERDICT_SKIPPED,
                    rp_format(arena, "%s%s could run; %s: %s",
                              at.good ? "no stack after " : "no stack",
                              at.good ? entry_at(self, at.good)->name : "",
                              entry_at(self, last)->name, self->attempts[last].why));
    return result;
}

static rp_error *result_of_bad(case_search *self, boundary at, const char *reproducer,
                               rp_result **out_result)
{
    rp_result *result = NULL;
    if (self->archive)
        RP_TRY(rp_stack_find_step(self->search, at.bad - 1,
                                  at.good ? entry_at(self, at.good) : NULL, self->archive,
                                  reproducer, &result));
    *out_result =
        rp_result_copy(self->search->arena, result ? result : self->attempts[at.bad].result);
    if (self->archive && !result)
        rp_result_warn(
            *out_result,
            "the step was not searched for: that stack cannot run now, or passed this time");
    if (!self->archive && at.good)
        RP_TRY(rp_stack_find_captured_step(self->search, at.good - 1, at.bad - 1, *out_result));
    name_first_bad(self, at, *out_result);
    return NULL;
}

/* An archive of a failure, such as a find of `hunt`, has no stack under which it is known to pass.
 * So its fault may be in the first, and mended later, which a binary search would miss. */
static bool has_only_failed(const char *archive, const char *target)
{
    RP_SCRATCH(scratch);
    rp_case it;
    rp_error *error = archive ? rp_case_open(scratch, archive, &it) : NULL;
    bool is_open = archive && !error;
    rp_error_free(error);
    return is_open && rp_failures_find(it.recording.failures, target) &&
           !rp_recording_newest_golden(&it.recording);
}

rp_error *rp_bisect_stacks(rp_stack_search *search, const char *archive, const char *reproducer,
                           rp_result **out_result)
{
    size_t end = search->stacks.count + 1;
    case_search self = {search, archive, RP_NEW(search->arena, rp_attempt, end), end, NULL};
    /* The first capture that can be made is the baseline. */
    for (size_t place = 1; !archive && search->baseline == SIZE_MAX && !self.invalid && place < end;
         place++) {
        RP_TRY(try_stack(&self, place));
        if (ran(&self, place)) search->baseline = place - 1;
    }
    bool tries_all = search->all || has_only_failed(archive, search->target);
    for (size_t place = 1; tries_all && !self.invalid && place < end; place++)
        RP_TRY(try_stack(&self, place));
    boundary at;
    RP_TRY(find_boundary(&self, RP_STACK_BREAKS, &at));
    if (at.bad == end) RP_TRY(find_boundary(&self, RP_STACK_CHANGES, &at));
    *out_result = self.invalid ? rp_result_copy(search->arena, self.invalid) : NULL;
    if (self.invalid) return NULL;

    if (at.bad == end)
        *out_result = result_of_none(&self, at);
    else
        RP_TRY(result_of_bad(&self, at, reproducer, out_result));
    note_waiting(&self, at, *out_result);
    list_stacks(&self, *out_result);
    if (archive || search->captures) return NULL;
    /* The captures go with the journal. */
    (*out_result)->archive = (*out_result)->finding.baseline = NULL;
    return NULL;
}
