#include "engine/review.h"

#include "judge/varying.h"
#include "trial/noise_runs.h"

typedef struct {
    rp_case it; /* with the trial archive's chunks, and a reference of its own */
    rp_result *result;
    rp_golden *today;
    rp_output_checks checks;
} review;

static void take_runs(review *self, const rp_recording *trial_archive)
{
    for (size_t i = 0; i < self->checks.outputs; i++)
        for (size_t run = 1; run < trial_archive->goldens.count; run++) {
            rp_values values = trial_archive->goldens.items[run].outputs.items[i];
            values.varies = self->result->outputs.items[i].varies;
            if (!values.omitted) *RP_PUSH(self->it.arena, self->checks.items[i].kept) = values;
        }
}

static bool needs_noise(const rp_output_check *check)
{
    return check->kept.count && !check->seen && rp_type_has_noise(check->output.view.type) &&
           rp_output_check_expected(check);
}

/* The output's index in `program`, if its noise is to be measured there; else RP_NONE. Noise is
 * that of the program which gave the expected values: an edit must not excuse itself. */
static uint64_t place_in(const review *self, const rp_program *program, size_t output)
{
    const rp_output_check *check = &self->checks.items[output];
    if (!needs_noise(check)) return RP_NONE;
    const rp_program *baseline = self->it.baseline;
    uint64_t recorded = baseline ? rp_program_find_output(baseline, check->output.name) : RP_NONE;
    if (program == baseline) return recorded;
    return recorded == RP_NONE ? output : RP_NONE;
}

/* The expected values are its reference, and the runs its goldens. It has none if no output's noise
 * is that of this program. */
static rp_case pose_question(const review *self, const rp_program *program)
{
    rp_arena *arena = self->it.arena;
    rp_runs *runs = RP_NEW(arena, rp_runs, program->outputs.count);
    rp_case question = rp_case_copy(&self->it);
    rp_recording *recording = &question.recording;
    *recording = (rp_recording){.program = *program};
    recording->reference.items = RP_NEW(arena, rp_truth, program->outputs.count);
    recording->reference.count = program->outputs.count;
    for (size_t i = 0; i < program->outputs.count; i++)
        recording->reference.items[i].missing = "its noise is not wanted";
    for (size_t i = 0; i < self->checks.outputs; i++) {
        const rp_output_check *check = &self->checks.items[i];
        uint64_t at = place_in(self, program, i);
        if (at == RP_NONE) continue;
        recording->reference.items[at] =
            (rp_truth){.values = (rp_values *)rp_output_check_expected(check)};
        runs[at] = check->kept;
    }
    rp_runs_as_goldens(arena, runs, (rp_golden){.target = "run", .kind = "run"}, recording);
    return question;
}

static rp_error *bound_by_noise(review *self, const rp_program *program, rp_noise_measurer *measure,
                                void *context)
{
    rp_case question = pose_question(self, program);
    if (!question.recording.goldens.count) return NULL;
    rp_archive *answer = NULL;
    const char *why_not = rp_noise_obstacle(program);
    if (!why_not) {
        RP_TRY(rp_case_refresh(&question));
        RP_TRY(measure(context, &question, &answer, &why_not));
    }
    if (answer) rp_case_add_archive(&self->it, answer);
    for (size_t i = 0; i < self->checks.outputs; i++) {
        rp_output_check *check = &self->checks.items[i];
        uint64_t at = place_in(self, program, i);
        if (at == RP_NONE) continue;
        check->why_no_noise = why_not;
        if (answer) check->bound = answer->recording.reference.items[at].bound;
        if (check->truth) self->it.recording.reference.items[i].bound = check->bound;
    }
    return NULL;
}

static rp_error *conclude(review *self, const rp_judge *judge)
{
    for (size_t i = 0; i < self->checks.outputs; i++) {
        rp_output_check *check = &self->checks.items[i];
        bool by_noise = needs_noise(check);
        if (by_noise)
            RP_EACH (run, check->kept)
                RP_TRY(rp_judge_stored(judge, check, run));
        if (!check->seen) continue;
        self->today->outputs.items[i].within_noise =
            by_noise && check->truth && check->bound && rp_verdict_passes(check->verdict);
        rp_output_result *entry = &self->result->outputs.items[i], provisional = *entry;
        *entry = rp_output_check_result(judge->arena, check);
        entry->sha256 = provisional.sha256;
        entry->varies = provisional.varies;
    }
    self->result->undecided = true;
    rp_output_checks_conclude(&self->checks, self->result);
    return NULL;
}

rp_error *rp_review(const rp_case *it, rp_archive *trial_archive, rp_result *result,
                    rp_noise_measurer *measure, void *context, const rp_case **out_judged)
{
    rp_golden *today = trial_archive->recording.goldens.items;
    review self = {.it = rp_case_copy(it), .result = result, .today = today};
    rp_case_add_archive(&self.it, trial_archive);
    rp_recording *recording = &self.it.recording;
    if (trial_archive->recording.reference.count)
        recording->reference = trial_archive->recording.reference;
    RP_UNSHARE(it->arena, recording->reference);

    const rp_golden *golden = rp_recording_find_golden(recording, today->kind, today->model);
    self.checks = rp_output_checks_new(it->arena, recording, golden, RP_AS_DEVICE);
    if (!golden) rp_output_checks_note_variation(&self.checks, today);
    take_runs(&self, &trial_archive->recording);

    rp_judge judge = {.arena = it->arena, .store = rp_case_store(&self.it)};
    RP_TRY(rp_varying_measure(&judge, &self.checks));
    RP_TRY(rp_varying_judge(&judge, &self.checks));
    for (size_t i = 0; i < self.checks.outputs; i++)
        today->outputs.items[i].variation = self.checks.items[i].measured;

    if (it->baseline) RP_TRY(bound_by_noise(&self, it->baseline, measure, context));
    RP_TRY(bound_by_noise(&self, &recording->program, measure, context));
    RP_TRY(conclude(&self, &judge));
    *out_judged = rp_copy(it->arena, &self.it, sizeof self.it);
    return NULL;
}
