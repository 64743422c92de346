#include "engine/review.h"

#include "judge/varying.h"
#include "trial/noise_runs.h"

struct rp_review {
    rp_case it; /* with the trial archive's chunks, and a reference of its own */
    rp_result *result;
    rp_golden *today;
    rp_output_checks checks;
    bool *asked; /* of each output: whether its noise was */
    rp_case question;
    uint64_t *in_question; /* each output's place there, or RP_NONE */
};

static rp_judge judge_of(const rp_review *self)
{
    return (rp_judge){.arena = self->it.arena, .store = rp_case_store(&self->it)};
}

static void take_runs(rp_review *self, const rp_recording *trial_archive)
{
    for (size_t i = 0; i < self->checks.outputs; i++)
        for (size_t run = 1; run < trial_archive->goldens.count; run++) {
            rp_values values = trial_archive->goldens.items[run].outputs.items[i];
            values.varies = self->result->outputs.items[i].varies;
            if (!values.omitted) *RP_PUSH(self->it.arena, self->checks.items[i].kept) = values;
        }
}

rp_error *rp_review_begin(const rp_case *it, rp_archive *trial_archive, rp_result *result,
                          rp_review **out_review)
{
    rp_review *self = *out_review = RP_NEW(it->arena, rp_review, 1);
    size_t outputs = it->recording.program.outputs.count;
    *self = (rp_review){.it = rp_case_copy(it),
                        .result = result,
                        .asked = RP_NEW(it->arena, bool, outputs),
                        .in_question = RP_NEW(it->arena, uint64_t, outputs)};
    rp_case_add_archive(&self->it, trial_archive);
    rp_recording *recording = &self->it.recording;
    if (trial_archive->recording.reference.count)
        recording->reference = trial_archive->recording.reference;
    recording->reference.items = rp_copy(it->arena, recording->reference.items,
                                         recording->reference.count * sizeof(rp_truth));

    rp_golden *today = self->today = trial_archive->recording.goldens.items;
    const rp_golden *golden = rp_recording_find_golden(recording, today->kind, today->model);
    self->checks = rp_output_checks_new(it->arena, recording, golden, false, false);
    if (!golden) rp_output_checks_note_variation(&self->checks, today);
    take_runs(self, &trial_archive->recording);

    rp_judge judge = judge_of(self);
    RP_TRY(rp_varying_measure(&judge, &self->checks));
    RP_TRY(rp_varying_judge(&judge, &self->checks));
    for (size_t i = 0; i < outputs; i++)
        today->outputs.items[i].variation = self->checks.items[i].measured;
    return NULL;
}

static bool needs_noise(const rp_output_check *check)
{
    return check->kept.count && !check->seen && rp_type_has_noise(check->output.view.type) &&
           rp_output_check_expected(check);
}

/* Noise is that of the program which gave the expected values: an edit must not excuse itself. */
static const rp_program *program_behind(const rp_review *self, size_t output)
{
    const rp_case *it = &self->it;
    const char *name = it->recording.program.outputs.items[output].name;
    bool recorded = it->baseline && rp_program_find_output(it->baseline, name) != RP_NONE;
    return recorded ? it->baseline : &it->recording.program;
}

/* The expected values are its reference, and the runs its goldens. */
static void pose_question(rp_review *self, const rp_program *program)
{
    rp_arena *arena = self->it.arena;
    rp_runs *runs = RP_NEW(arena, rp_runs, program->outputs.count);
    self->question = rp_case_copy(&self->it);
    rp_recording *recording = &self->question.recording;
    *recording = (rp_recording){.program = *program};
    recording->reference.items = RP_NEW(arena, rp_truth, program->outputs.count);
    recording->reference.count = program->outputs.count;
    for (size_t i = 0; i < program->outputs.count; i++)
        recording->reference.items[i].missing = "its noise is not wanted";
    for (size_t i = 0; i < self->checks.outputs; i++) {
        const rp_output_check *check = &self->checks.items[i];
        bool wanted = needs_noise(check) && program_behind(self, i) == program;
        uint64_t at = wanted ? rp_program_find_output(program, check->output.name) : RP_NONE;
        self->in_question[i] = at;
        if (!wanted) continue;
        self->asked[i] = true;
        recording->reference.items[at] =
            (rp_truth){.values = (rp_values *)rp_output_check_expected(check)};
        runs[at] = check->kept;
    }
    rp_runs_as_goldens(arena, runs, (rp_golden){.target = "run", .kind = "run"}, recording);
}

rp_error *rp_review_next_question(rp_review *review, const rp_case **out_question)
{
    *out_question = NULL;
    for (size_t i = 0; i < review->checks.outputs; i++) {
        if (review->asked[i] || !needs_noise(&review->checks.items[i])) continue;
        const rp_program *program = program_behind(review, i);
        pose_question(review, program);
        if (rp_noise_obstacle(program)) {
            rp_review_answer(review, NULL, rp_noise_obstacle(program));
            continue;
        }
        *out_question = &review->question;
        return rp_case_refresh(&review->question);
    }
    return NULL;
}

void rp_review_answer(rp_review *review, rp_archive *trial_archive, const char *why_not)
{
    rp_recording *recording = &review->it.recording;
    if (trial_archive) rp_case_add_archive(&review->it, trial_archive);
    for (size_t i = 0; i < review->checks.outputs; i++) {
        rp_output_check *check = &review->checks.items[i];
        if (review->in_question[i] == RP_NONE) continue;
        check->why_no_noise = why_not;
        if (trial_archive)
            check->bound = trial_archive->recording.reference.items[review->in_question[i]].bound;
        if (check->truth) recording->reference.items[i].bound = check->bound;
    }
}

rp_error *rp_review_end(rp_review *review, const rp_case **out_judged)
{
    rp_judge judge = judge_of(review);

    for (size_t i = 0; i < review->checks.outputs; i++) {
        rp_output_check *check = &review->checks.items[i];
        if (review->asked[i])
            RP_EACH (run, check->kept)
                RP_TRY(rp_judge_stored(&judge, check, run));
        if (!check->seen) continue;
        review->today->outputs.items[i].within_noise =
            review->asked[i] && check->truth && check->bound && rp_verdict_passes(check->verdict);
        rp_output_result *entry = &review->result->outputs.items[i], provisional = *entry;
        *entry = rp_output_check_result(review->it.arena, check);
        entry->sha256 = provisional.sha256;
        entry->varies = provisional.varies;
    }
    review->result->undecided = true;
    rp_output_checks_conclude(&review->checks, review->result);
    *out_judged = &review->it;
    return NULL;
}
