#include "bisect/step/by_values.h"

#include "base/text.h"

#include <inttypes.h>

typedef struct {
    rp_step_search *search;
    const rp_run_config *known_good;
    rp_expectations outputs;
    rp_cuts cuts;
} value_search;

static rp_error *find_known_good(value_search *self)
{
    RP_EACH (config, self->search->candidates) {
        rp_experiment whole = {.end = config->program->steps.count, .outputs = self->outputs};
        bool fails;
        RP_TRY(rp_experiment_fails(self->search, config, whole, &fails));
        if (fails) continue;
        self->known_good = config;
        break;
    }
    return NULL;
}

static rp_error *hand_over(const value_search *self, uint64_t cut, rp_snapshot inputs,
                           bool *out_fails)
{
    rp_experiment rest = {cut, self->known_good->program->steps.count, inputs,
                          .outputs = self->outputs};
    return rp_experiment_fails(self->search, self->known_good, rest, out_fails);
}

/* The subject runs up to the cut, and must give the outputs that fall before it. */
static rp_error *test_handover(void *context, size_t place, bool *out_fails)
{
    RP_SCRATCH(scratch);
    const value_search *self = context;
    rp_cut cut = self->cuts.items[place];
    const rp_program *own = self->search->subject.program, *good = self->known_good->program;
    rp_experiment beginning = {.end = cut.own, .keep = rp_buffers_across(scratch, own, cut.own)};
    rp_strings needed = own == good ? (rp_strings){0} : rp_buffers_across(scratch, good, cut.good);
    RP_EACH (name, needed)
        if (rp_buffer_named(own, *name)) rp_strings_intern(scratch, &beginning.keep, *name);
    RP_EACH (expected, self->outputs)
        if (expected->output.after != RP_NONE) *RP_PUSH(scratch, beginning.outputs) = *expected;
    rp_observation seen;
    RP_TRY(rp_experiment_run(self->search, scratch, &self->search->subject, beginning, &seen));
    *out_fails = !seen.passed;
    return seen.passed ? hand_over(self, cut.good, seen.kept, out_fails) : NULL;
}

/* Where a run cannot be handed over, the two can still be compared as they reach a cut. */
static rp_error *test_beginnings(void *context, size_t place, bool *out_fails)
{
    RP_SCRATCH(scratch);
    const value_search *self = context;
    rp_step_search *search = self->search;
    rp_cut cut = self->cuts.items[place];
    rp_experiment experiment = {
        .end = cut.good, .keep = rp_buffers_across(scratch, self->known_good->program, cut.good)};
    rp_observation good;
    RP_TRY(rp_experiment_run(search, scratch, self->known_good, experiment, &good));
    experiment = (rp_experiment){.end = cut.own};
    RP_EACH (saved, good.kept) {
        const rp_buffer *buffer = rp_buffer_named(search->subject.program, saved->buffer);
        *RP_PUSH(scratch, experiment.outputs) =
            rp_expect_buffer(buffer, (rp_rule){0}, saved->truth);
    }
    return rp_experiment_fails(search, &search->subject, experiment, out_fails);
}

/* A result may depend on which poison its buffers start with. */
static rp_error *shows_again(const value_search *self, bool *out_shows)
{
    rp_step_search *search = self->search;
    rp_experiment whole = {.end = search->subject.program->steps.count, .outputs = self->outputs};
    RP_TRY(rp_experiment_fails(search, &search->subject, whole, out_shows));
    if (*out_shows) return NULL;
    whole.plan.experiment.second_poison = true;
    RP_TRY(rp_experiment_fails(search, &search->subject, whole, out_shows));
    search->second_poison = *out_shows;
    return NULL;
}

static rp_error *find_failing_cut(value_search *self, uint64_t stop, rp_place_test *test,
                                  size_t *out_place)
{
    size_t failing = self->cuts.count - 1;
    while (failing > 1 && self->cuts.items[failing - 1].own > stop)
        failing--;
    *out_place = failing;
    if (stop != RP_NONE && failing > 1) {
        /* The step that stops is most often the one at fault. */
        bool fails;
        RP_TRY(test(self, --failing, &fails));
        if (!fails) return NULL;
    }
    return rp_binary_search(0, failing, test, self, out_place);
}

static rp_error *isolate(const value_search *self, size_t place, bool exact, rp_suspect *suspect)
{
    rp_cut from = self->cuts.items[place - 1], to = self->cuts.items[place];
    *suspect = (rp_suspect){.first = from.own, .end = to.own, .wrong = !exact};
    return rp_isolate_by_values(self->search, self->known_good, from.good, to.good, exact, suspect);
}

/* The known good values, handed back at the cut, must pass. They do not where a program keeps
 * state outside its buffers, or addresses in them. */
static rp_error *test_own_handover(const value_search *self, size_t place, bool *out_fails)
{
    RP_SCRATCH(scratch);
    uint64_t cut = self->cuts.items[place].good;
    rp_experiment experiment = {.end = cut,
                                .keep = rp_buffers_across(scratch, self->known_good->program, cut)};
    rp_observation seen;
    RP_TRY(rp_experiment_run(self->search, scratch, self->known_good, experiment, &seen));
    return hand_over(self, cut, seen.kept, out_fails);
}

/* Whether the suspect's results, among good values otherwise, make the outputs fail. */
static rp_error *fails_outputs(const value_search *self, size_t place, const rp_suspect *suspect,
                               bool *out_fails)
{
    RP_SCRATCH(scratch);
    rp_snapshot mixed = {0};
    RP_EXTEND(scratch, mixed, suspect->alone.kept);
    RP_EXTEND(scratch, mixed, suspect->inputs);
    return hand_over(self, self->cuts.items[place].good, mixed, out_fails);
}

/* Where errors add up, the step at which they pass the tolerance is only the last of many. */
static rp_error *find_first_of_many(value_search *self, size_t place, rp_suspect *suspect)
{
    RP_EVIDENCE(self->search,
                "errors add up, and the outputs leave their tolerance with step %" PRIu64,
                suspect->first);
    size_t first;
    RP_TRY(rp_binary_search(0, place, test_beginnings, self, &first));
    if (first < place) RP_TRY(isolate(self, first, false, suspect));
    suspect->confirmed = suspect->isolated && !suspect->alone.passed;
    return NULL;
}

static rp_error *confirm(value_search *self, size_t place, rp_suspect *suspect)
{
    bool fails = true;
    if (suspect->alone.golden) RP_TRY(fails_outputs(self, place, suspect, &fails));
    if (!fails && suspect->wrong) return find_first_of_many(self, place, suspect);
    if (fails && suspect->alone.passed) RP_TRY(rp_suspect_tighten(self->search, suspect));
    suspect->confirmed = !suspect->alone.passed;
    if (suspect->confirmed && suspect->first)
        RP_EVIDENCE(self->search,
                    "the outputs pass when %s takes over before this step, and not after it",
                    self->known_good->label);
    return NULL;
}

rp_error *rp_find_by_values(rp_step_search *search, rp_expectations outputs, uint64_t stop,
                            bool exact, rp_suspect *suspect)
{
    value_search self = {search, .outputs = outputs};
    RP_TRY(find_known_good(&self));
    if (!self.known_good) return NULL;
    self.cuts = rp_find_cuts(search->arena, search->subject.program, self.known_good->program);
    bool shows = true, has_hidden_state;
    if (stop == RP_NONE) RP_TRY(shows_again(&self, &shows));
    if (!shows) return NULL;

    size_t place;
    RP_TRY(find_failing_cut(&self, stop, test_handover, &place));
    RP_TRY(test_own_handover(&self, place, &has_hidden_state));
    if (!has_hidden_state) {
        RP_TRY(isolate(&self, place, exact, suspect));
        return suspect->isolated ? confirm(&self, place, suspect) : NULL;
    }
    RP_TRY(find_failing_cut(&self, stop, test_beginnings, &place));
    *suspect = (rp_suspect){.first = self.cuts.items[place - 1].own,
                            .end = self.cuts.items[place].own,
                            .wrong = !exact,
                            .confirmed = true};
    RP_EVIDENCE(search,
                "the program has state outside its buffers, so no step can run alone; after this "
                "one, its buffers first leave the default tolerance of %s",
                self.known_good->label);
    return NULL;
}
