#include "bisect/stack/stacks.h"

#include "base/file.h"
#include "base/text.h"
#include "engine/engine.h"

#include <stdlib.h>

/* Places count from 1; 0 stands for before the first stack, and `end` for after the last. */
typedef struct {
    rp_stack_lab *lab;
    const char *archive;
    rp_stack_trial *trials;
    size_t end;
    json_t *invalid; /* the result that said an archive cannot be read, or a rule does not fit */
} search;

static const rp_stack_entry *entry_at(const search *self, size_t place)
{
    return &self->lab->plan.stacks.items[place - 1];
}

static bool ran(const search *self, size_t place)
{
    return self->trials[place].state >= RP_STACK_SAME;
}

static const char *verdict_at(const search *self, size_t place)
{
    return ran(self, place) ? rp_json_get_text(self->trials[place].result, "verdict") : "skipped";
}

static rp_error *try_stack(search *self, size_t place)
{
    rp_stack_trial *trial = &self->trials[place];
    if (trial->state != RP_STACK_UNTRIED) return NULL;
    RP_TRY(rp_stack_try(self->lab, place - 1, self->archive, trial));
    if (trial->result && rp_result_verdict(trial->result) == RP_VERDICT_INVALID)
        self->invalid = trial->result;
    else
        self->lab->plan.tell(self->archive, entry_at(self, place)->name, verdict_at(self, place),
                             trial->saved ? "saved earlier" : trial->why);
    return NULL;
}

/* Of the stacks between two places that may yet run, the nearest to the middle; or 0. */
static size_t next_between(const search *self, size_t good, size_t bad, rp_stack_state wanted)
{
    size_t best = 0, middle = (good + bad) / 2;
    for (size_t place = good + 1; place < bad; place++)
        if ((ran(self, place) || self->trials[place].state == wanted) &&
            (!best || labs((long)(place - middle)) < labs((long)(best - middle))))
            best = place;
    return best;
}

typedef struct {
    size_t good, bad; /* with only stacks that cannot run between them */
} boundary;

/* Starts from what is known already, so a complete matrix needs no run. */
static rp_error *find_boundary(search *self, rp_stack_state bad, boundary *out)
{
    boundary found = {0, 1};
    for (; found.bad < self->end && self->trials[found.bad].state < bad; found.bad++)
        if (ran(self, found.bad)) found.good = found.bad;
    for (size_t place;
         !self->invalid && (place = next_between(self, found.good, found.bad, RP_STACK_UNTRIED));) {
        RP_TRY(try_stack(self, place));
        if (ran(self, place))
            *(self->trials[place].state >= bad ? &found.bad : &found.good) = place;
    }
    *out = found;
    return NULL;
}

/* These say where to look for a stack, and the other facts say what was found there. */
static bool only_selects(const char *what)
{
    return rp_same_text(what, "REPRISE_CXX") || rp_same_text(what, "ROCM_PATH") ||
           rp_same_text(what, "CUDA_PATH");
}

/* Libraries load only when a case needs them, so they show only among its changes. */
static json_t *facts_at(rp_arena *arena, const search *self, size_t place)
{
    json_t *facts = rp_json_own(arena, json_object());
    const json_t *lists[] = {rp_stack_loaded(self->lab, place - 1),
                             json_object_get(self->trials[place].result, "stack_changes")};
    for (size_t i = 0; i < RP_COUNT(lists); i++)
        RP_JSON_EACH (fact, lists[i]) {
            const char *what = rp_json_get_text(fact.value, "what");
            json_t *value = json_object_get(fact.value, i ? "after" : "value");
            if (what && json_is_string(value) && !only_selects(what))
                json_object_set(facts, what, value);
        }
    return facts;
}

static void add_note(json_t *result, const char *key, const char *text)
{
    rp_json_append(result, key, rp_json_text(text));
}

static void list_stacks(const search *self, json_t *result)
{
    RP_SCRATCH(scratch);
    const json_t **facts = RP_NEW(scratch, const json_t *, self->end);
    for (size_t place = 1; place < self->end; place++) {
        const rp_stack_trial *trial = &self->trials[place];
        const char *name = entry_at(self, place)->name;
        if (trial->state == RP_STACK_UNTRIED) continue;
        const char *why = trial->why ? trial->why : rp_json_get_text(trial->result, "reason");
        json_t *entry = json_pack("{so ss so}", "name", rp_json_text(name), "verdict",
                                  verdict_at(self, place), "reason", rp_json_text(why ? why : ""));
        rp_json_append(result, "stacks", entry);
        if (!ran(self, place)) continue;
        facts[place] = facts_at(scratch, self, place);
        size_t twin = 1;
        while (!json_equal(facts[twin], facts[place]))
            twin++;
        if (twin == place) continue;
        rp_json_set_text(entry, "same_as", entry_at(self, twin)->name);
        add_note(result, "warnings",
                 rp_format(scratch, "stack %s loaded the same driver, compiler and libraries as %s",
                           name, entry_at(self, twin)->name));
    }
}

static void note_differences(const search *self, boundary at, json_t *result)
{
    RP_SCRATCH(scratch);
    json_t *before = facts_at(scratch, self, at.good), *after = facts_at(scratch, self, at.bad);
    const char *what;
    json_t *value;
    json_object_foreach(after, what, value)
    {
        const char *old = rp_json_get_text(before, what);
        if (old && !rp_same_text(old, json_string_value(value)))
            add_note(result, "evidence",
                     rp_format(scratch, "%s under %s: %s; under %s: %s", what,
                               entry_at(self, at.good)->name, old, entry_at(self, at.bad)->name,
                               json_string_value(value)));
    }
}

static void name_culprit(const search *self, boundary at, json_t *result)
{
    rp_json_set_text(result, "first_bad_stack", entry_at(self, at.bad)->name);
    for (size_t place = at.good + 1; at.bad - at.good > 1 && place <= at.bad; place++)
        add_note(result, "stack_range", entry_at(self, place)->name);
    if (!json_object_get(result, "found")) rp_json_set_text(result, "found", "change");
    if (!json_object_get(result, "cause")) rp_json_set_text(result, "cause", "unknown");
    if (!at.good) return;
    rp_json_set_text(result, "last_good_stack", entry_at(self, at.good)->name);
    note_differences(self, at, result);
}

static void note_waiting(search *self, boundary at, json_t *result)
{
    RP_SCRATCH(scratch);
    bool all = self->lab->plan.all;
    size_t next = all ? 0 : next_between(self, at.good, at.bad, RP_STACK_UNMET);
    for (size_t place = self->end - 1; all && place; place--)
        if (self->trials[place].state == RP_STACK_UNMET) next = place;
    if (!next) return;
    self->lab->waiting = true;
    rp_json_set_text(result, "next_stack", entry_at(self, next)->name);
}

/* No stack was seen to be bad. That is a pass only if the last one ran. */
static json_t *result_of_none(const search *self, boundary at)
{
    rp_arena *arena = self->lab->arena;
    size_t last = self->end - 1;
    if (at.good == last) return rp_json_own(arena, json_deep_copy(self->trials[last].result));
    json_t *result = rp_json_own(arena, rp_result_new());
    rp_json_set_text(result, "archive", self->archive);
    rp_json_set_text(
        result, "name",
        rp_path_stem(arena, self->archive ? self->archive : self->lab->plan.command.items[0]));
    rp_json_set_text(result, "target", self->lab->plan.target);
    rp_json_set_text(result, "host", rp_host_name(arena));
    rp_result_raise(result, RP_VERDICT_SKIPPED,
                    rp_format(arena, "%s%s could run; %s: %s",
                              at.good ? "no stack after " : "no stack",
                              at.good ? entry_at(self, at.good)->name : "",
                              entry_at(self, last)->name, self->trials[last].why));
    return result;
}

static rp_error *result_of_bad(search *self, boundary at, const char *reproducer,
                               json_t **out_result)
{
    json_t *result = NULL;
    if (self->archive)
        RP_TRY(rp_stack_find_step(self->lab, at.bad - 1, at.good ? entry_at(self, at.good) : NULL,
                                  self->archive, reproducer, &result));
    *out_result = rp_json_own(self->lab->arena,
                              json_deep_copy(result ? result : self->trials[at.bad].result));
    if (self->archive && !result)
        add_note(*out_result, "warnings",
                 "the step was not searched for: that stack cannot run now, or passed this time");
    if (!self->archive && at.good)
        RP_TRY(rp_stack_find_captured_step(self->lab, at.good - 1, at.bad - 1, *out_result));
    name_culprit(self, at, *out_result);
    return NULL;
}

static rp_error *take_baseline(search *self)
{
    for (size_t place = 1; self->lab->baseline == SIZE_MAX && !self->invalid && place < self->end;
         place++) {
        RP_TRY(try_stack(self, place));
        if (ran(self, place)) self->lab->baseline = place - 1;
    }
    return NULL;
}

rp_error *rp_bisect_stacks(rp_stack_lab *lab, const char *archive, const char *reproducer,
                           json_t **out_result)
{
    size_t end = lab->plan.stacks.count + 1;
    search self = {lab, archive, RP_NEW(lab->arena, rp_stack_trial, end), end, NULL};
    if (!archive) RP_TRY(take_baseline(&self));
    for (size_t place = 1; lab->plan.all && !self.invalid && place < end; place++)
        RP_TRY(try_stack(&self, place));
    boundary at;
    RP_TRY(find_boundary(&self, RP_STACK_BREAKS, &at));
    if (at.bad == end) RP_TRY(find_boundary(&self, RP_STACK_CHANGES, &at));
    *out_result = self.invalid;
    if (self.invalid) return NULL;

    if (at.bad == end)
        *out_result = result_of_none(&self, at);
    else
        RP_TRY(result_of_bad(&self, at, reproducer, out_result));
    note_waiting(&self, at, *out_result);
    list_stacks(&self, *out_result);
    if (archive || lab->plan.captures) return NULL;
    /* The captures go with the journal. */
    json_object_del(*out_result, "baseline");
    rp_json_set_text(*out_result, "archive", NULL);
    return NULL;
}
