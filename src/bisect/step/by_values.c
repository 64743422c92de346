#include "bisect/step/by_values.h"

#include "base/text.h"

#include <inttypes.h>

rp_error *rp_find_oracle(rp_lab *lab, rp_runners candidates, rp_checks checks,
                         const rp_runner **out_oracle)
{
    *out_oracle = NULL;
    RP_EACH (runner, candidates) {
        RP_SCRATCH(scratch);
        rp_observation seen;
        rp_experiment whole = {.end = runner->program->steps.count, .checks = checks};
        RP_TRY(rp_lab_run(lab, scratch, runner, whole, &seen));
        if (!seen.passed) continue;
        *out_oracle = runner;
        break;
    }
    return NULL;
}

typedef struct {
    rp_lab *lab;
    const rp_runner *oracle;
    rp_checks checks;
    rp_cuts cuts;
} search;

static rp_error *finish_on_oracle(const search *self, uint64_t cut, rp_state state, bool *out_fails)
{
    RP_SCRATCH(scratch);
    rp_observation seen;
    rp_experiment rest = {cut, self->oracle->program->steps.count, state, .checks = self->checks};
    RP_TRY(rp_lab_run(self->lab, scratch, self->oracle, rest, &seen));
    *out_fails = !seen.passed;
    return NULL;
}

/* Up to the cut, with the checks that fall before it. */
static rp_experiment beginning(rp_arena *arena, const search *self, rp_cut cut)
{
    const rp_program *own = self->lab->subject.program, *good = self->oracle->program;
    rp_experiment experiment = {.end = cut.own, .keep = rp_buffers_across(arena, own, cut.own)};
    rp_strings needed = own == good ? (rp_strings){0} : rp_buffers_across(arena, good, cut.good);
    RP_EACH (name, needed)
        if (rp_buffer_named(own, *name)) rp_strings_intern(arena, &experiment.keep, *name);
    RP_EACH (check, self->checks)
        if (check->output.after != RP_NONE) *RP_PUSH(arena, experiment.checks) = *check;
    return experiment;
}

static rp_error *probe_hybrid(void *context, size_t place, bool *out_fails)
{
    RP_SCRATCH(scratch);
    const search *self = context;
    rp_cut cut = self->cuts.items[place];
    rp_observation seen;
    RP_TRY(
        rp_lab_run(self->lab, scratch, &self->lab->subject, beginning(scratch, self, cut), &seen));
    *out_fails = !seen.passed;
    return seen.passed ? finish_on_oracle(self, cut.good, seen.state, out_fails) : NULL;
}

/* Where a run cannot be handed over, the two can still be compared as they reach a cut. */
static rp_error *probe_beginnings(void *context, size_t place, bool *out_fails)
{
    RP_SCRATCH(scratch);
    const search *self = context;
    rp_lab *lab = self->lab;
    rp_cut cut = self->cuts.items[place];
    rp_experiment experiment = {
        .end = cut.good, .keep = rp_buffers_across(scratch, self->oracle->program, cut.good)};
    rp_observation good, seen;
    RP_TRY(rp_lab_run(lab, scratch, self->oracle, experiment, &good));
    experiment = (rp_experiment){.end = cut.own};
    RP_EACH (held, good.state) {
        const rp_buffer *buffer = rp_buffer_named(lab->subject.program, held->buffer);
        *RP_PUSH(scratch, experiment.checks) = rp_check_buffer(buffer, (rp_rule){0}, held->truth);
    }
    RP_TRY(rp_lab_run(lab, scratch, &lab->subject, experiment, &seen));
    *out_fails = !seen.passed;
    return NULL;
}

/* A result may depend on which poison its buffers start with. */
static rp_error *shows_again(const search *self, bool *out_shows)
{
    RP_SCRATCH(scratch);
    rp_lab *lab = self->lab;
    rp_experiment whole = {.end = lab->subject.program->steps.count, .checks = self->checks};
    rp_observation seen;
    RP_TRY(rp_lab_run(lab, scratch, &lab->subject, whole, &seen));
    if (seen.passed) {
        whole.plan.second_poison = true;
        RP_TRY(rp_lab_run(lab, scratch, &lab->subject, whole, &seen));
        lab->second_poison = !seen.passed;
    }
    *out_shows = !seen.passed;
    return NULL;
}

static rp_error *find_failing_cut(search *self, uint64_t stop, rp_probe *probe, size_t *out_place)
{
    size_t failing = self->cuts.count - 1;
    while (failing > 1 && self->cuts.items[failing - 1].own > stop)
        failing--;
    *out_place = failing;
    if (stop != RP_NONE && failing > 1) {
        /* The step that stops is most often the one at fault. */
        bool fails;
        RP_TRY(probe(self, --failing, &fails));
        if (!fails) return NULL;
    }
    return rp_halve(0, failing, probe, self, out_place);
}

static rp_error *isolate(const search *self, size_t place, bool exact, rp_suspect *suspect)
{
    rp_cut from = self->cuts.items[place - 1], to = self->cuts.items[place];
    *suspect = (rp_suspect){.first = from.own, .end = to.own, .wrong = !exact};
    return rp_isolate_by_oracle(self->lab, self->oracle, from, to, exact, suspect);
}

/* The oracle's own values, handed to it at the cut, must pass. They do not where a program keeps
 * state outside its buffers, or addresses in them. */
static rp_error *can_hand_over(const search *self, size_t place, bool *out_can)
{
    RP_SCRATCH(scratch);
    uint64_t cut = self->cuts.items[place].good;
    rp_experiment experiment = {.end = cut,
                                .keep = rp_buffers_across(scratch, self->oracle->program, cut)};
    rp_observation seen;
    bool fails;
    RP_TRY(rp_lab_run(self->lab, scratch, self->oracle, experiment, &seen));
    RP_TRY(finish_on_oracle(self, cut, seen.state, &fails));
    *out_can = !fails;
    return NULL;
}

/* Whether the suspect's results, among good values otherwise, make the outputs fail. */
static rp_error *ruins_outputs(const search *self, size_t place, const rp_suspect *suspect,
                               bool *out_ruins)
{
    RP_SCRATCH(scratch);
    rp_state state = {0};
    RP_EACH (held, suspect->alone.state)
        *RP_PUSH(scratch, state) = *held;
    RP_EACH (held, suspect->inputs)
        *RP_PUSH(scratch, state) = *held;
    return finish_on_oracle(self, self->cuts.items[place].good, state, out_ruins);
}

/* The step at which they pass the tolerance is only the last straw. */
static rp_error *find_first_of_many(search *self, size_t place, rp_suspect *suspect)
{
    rp_lab_note(self->lab,
                "errors add up, and the outputs leave their tolerance with step %" PRIu64,
                suspect->first);
    size_t first;
    RP_TRY(rp_halve(0, place, probe_beginnings, self, &first));
    if (first < place) RP_TRY(isolate(self, first, false, suspect));
    suspect->confirmed = suspect->isolated && !suspect->alone.passed;
    return NULL;
}

static rp_error *confirm(search *self, size_t place, rp_suspect *suspect)
{
    bool ruins = true;
    if (suspect->alone.golden) RP_TRY(ruins_outputs(self, place, suspect, &ruins));
    if (!ruins && suspect->wrong) return find_first_of_many(self, place, suspect);
    if (ruins && suspect->alone.passed) RP_TRY(rp_suspect_tighten(self->lab, suspect));
    suspect->confirmed = !suspect->alone.passed;
    if (suspect->confirmed && suspect->first)
        rp_lab_note(self->lab,
                    "the outputs pass when %s takes over before this step, and not after it",
                    self->oracle->label);
    return NULL;
}

rp_error *rp_search_hybrids(rp_lab *lab, const rp_runner *oracle, rp_checks checks, uint64_t stop,
                            bool exact, rp_suspect *suspect)
{
    search self = {lab, oracle, checks,
                   rp_find_cuts(lab->arena, lab->subject.program, oracle->program)};
    bool shows = true, sound;
    if (stop == RP_NONE) RP_TRY(shows_again(&self, &shows));
    if (!shows) return NULL;

    size_t place;
    RP_TRY(find_failing_cut(&self, stop, probe_hybrid, &place));
    RP_TRY(can_hand_over(&self, place, &sound));
    if (sound) {
        RP_TRY(isolate(&self, place, exact, suspect));
        return suspect->isolated ? confirm(&self, place, suspect) : NULL;
    }
    RP_TRY(find_failing_cut(&self, stop, probe_beginnings, &place));
    *suspect = (rp_suspect){.first = self.cuts.items[place - 1].own,
                            .end = self.cuts.items[place].own,
                            .wrong = !exact,
                            .confirmed = true};
    rp_lab_note(lab,
                "the program has state outside its buffers, so no step can run alone; after this "
                "one, its buffers first leave the default tolerance of %s",
                oracle->label);
    return NULL;
}
