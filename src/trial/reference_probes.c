#include "trial/reference_probes.h"

#include "judge/probes.h"
#include "judge/reordering.h"
#include "judge/variation.h"
#include "trial/fill_probes.h"
#include "trial/noise_runs.h"

static rp_error *run_probe(rp_trial_state *self, unsigned probe)
{
    rp_error *error = rp_trial_run_once(self, probe);
    if (!error || probe == RP_PROBE_POISON || self->build.target->found_race) return error;
    /* GPUs start blocks in order, and kernels may wait for earlier ones. */
    bool excused = error->code == RP_DECLINED || error->code == RP_NO_MEMORY ||
                   (error->code == RP_STUCK && probe & RP_PROBE_BLOCKS);
    if (!excused && error->code != RP_STUCK && error->code != RP_VIOLATION &&
        error->code != RP_FAULT)
        return error;
    const char *text = rp_format(
        self->arena, "%s: %s",
        rp_progress_text(self->arena, self->build.progress, self->build.program), error->text);
    rp_error_free(error);
    for (size_t i = 0; !excused && i < self->checks.count; i++) {
        rp_output_check *check = &self->checks.items[i];
        check->reordered.count = 0;
        if (!(probe & RP_PROBE_NO_ATOMICS))
            check->doubt = text;
        else if (!check->fault_found)
            rp_output_check_note_fault(check, text);
    }
    return NULL;
}

static bool has_launch(const rp_trial_state *self, bool with_atomics)
{
    for (size_t step = 0; step < self->build.program->steps.count; step++)
        if (self->build.program->steps.items[step].launch &&
            self->has_atomics[step] == with_atomics)
            return true;
    return false;
}

/* Blocks that race give other bits on a second run. */
static rp_error *run_again(rp_trial_state *self, bool atomics)
{
    RP_TRY(run_probe(self, RP_PROBE_AGAIN | (atomics ? 0 : RP_PROBE_NO_ATOMICS)));
    bool racy = false;
    for (size_t i = 0; i < self->checks.count; i++)
        racy |= self->checks.items[i].racy && self->checks.items[i].doubt;
    uint64_t step = RP_NONE;
    if (racy) RP_TRY(rp_trial_find_varying_step(self, &step));
    if (step == RP_NONE || self->has_atomics[step]) return NULL;
    for (size_t i = 0; i < self->checks.count; i++) {
        rp_output_check *check = &self->checks.items[i];
        if (check->racy && check->doubt) rp_probe_note_race(&self->judge, check, check->doubt);
    }
    return NULL;
}

/* Atomics may append in any order, and their sums may round in any. */
static rp_error *explain_order(rp_trial_state *self, rp_output_check *check, size_t output)
{
    if (!check->reordered.count || check->fault_found || !rp_output_check_has_default_rule(check))
        return NULL;
    RP_SCRATCH(scratch);
    const rp_program *program = self->build.program;
    rp_store *store = self->judge.store;
    rp_type type = check->output.view.type;
    rp_variation *variation;
    RP_TRY(rp_variation_measure(self->arena, store, &check->output, &check->first, check->reordered,
                                &variation));
    bool explained = variation && variation->any_order;
    if (explained) {
        RP_TRY(rp_find_lists(self->arena, store, &check->first, check->reordered, variation));
        check->first.variation = variation;
    } else if (rp_type_has_noise(type) && !rp_noise_obstacle(program)) {
        rp_noise **of_output = RP_NEW(scratch, rp_noise *, program->outputs.count);
        RP_TRY(rp_noise_new(scratch, store, type, &check->first, check->reordered,
                            &of_output[output]));
        rp_error_free(rp_noise_measure(&self->build, (rp_noise_plan){0}, of_output, &explained));
    }
    if (explained) check->doubt = NULL;
    return NULL;
}

/* One run with every probe clears most programs; the others get each in turn. */
rp_error *rp_probe_reference(rp_trial_state *self)
{
    rp_error *error = rp_trial_run_once(self, RP_PROBE_ALL);
    if (error && self->build.target->found_race) return error;
    bool moved = error;
    rp_error_free(error);
    for (size_t i = 0; i < self->checks.count; i++)
        moved |= self->checks.items[i].moved;
    if (!moved) return self->build.target->undefined.count ? rp_probe_fills(self) : NULL;
    bool atomics = has_launch(self, true);
    RP_TRY(run_again(self, atomics));
    RP_TRY(run_probe(self, RP_PROBE_POISON));
    RP_TRY(rp_probe_fills(self));
    for (unsigned order = RP_PROBE_THREADS; order <= RP_PROBE_BLOCKS; order *= 2) {
        if (has_launch(self, false)) RP_TRY(run_probe(self, order | RP_PROBE_NO_ATOMICS));
        if (atomics) RP_TRY(run_probe(self, order));
    }
    for (size_t i = 0; i < self->checks.outputs; i++) {
        rp_output_check *check = &self->checks.items[i], *source = self->checks.truth_source[i];
        RP_TRY(explain_order(self, check, i));
        if (source && source != check) RP_TRY(explain_order(self, source, i));
    }
    return NULL;
}
