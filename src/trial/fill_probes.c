#include "trial/fill_probes.h"

#include "base/text.h"

static bool lacks_only_a_culprit(const rp_output_check *check)
{
    return check->fault_found && rp_starts_with(check->reason, RP_READ_UNWRITTEN ": with");
}

/* One that moves by itself, or was never written, says nothing of the fill. */
static bool shows_fill(const rp_output_check *check)
{
    return check->moved && !check->racy && (!check->fault_found || lacks_only_a_culprit(check));
}

/* A run that fails has changed every output, and says how. */
static rp_error *run_filled(rp_trial_state *self, size_t first, size_t count, bool *out_changed,
                            const char **out_failure)
{
    for (size_t i = 0; i < self->checks.count; i++)
        self->checks.items[i].moved = false;
    self->fill.first = first;
    self->fill.count = count;
    rp_error *error = rp_trial_run_once(self, RP_PROBE_FILL);
    self->fill.count = 0;
    self->build.target->found_race = false;
    bool fails = error && (error->code == RP_STUCK || error->code == RP_VIOLATION ||
                           error->code == RP_FAULT || error->code == RP_DECLINED);
    if (error && !fails && error->code != RP_NO_MEMORY) return error;
    *out_failure =
        fails ? rp_format(self->arena, "%s: %s",
                          rp_progress_text(self->arena, self->build.progress, self->build.program),
                          error->text)
              : NULL;
    rp_error_free(error);
    *out_changed = false;
    for (size_t i = 0; i < self->checks.count; i++) {
        self->checks.items[i].moved |= fails;
        *out_changed |= shows_fill(&self->checks.items[i]);
    }
    return NULL;
}

static void blame(rp_trial_state *self, const rp_undefined *culprit, const char *failure)
{
    const char *reason = !culprit ? "it depends on uninitialised memory"
                         : culprit->in_buffer
                             ? rp_format(self->arena, RP_READ_UNWRITTEN ": %s", culprit->text)
                             : rp_format(self->arena, "it depends on %s", culprit->text);
    if (failure) reason = rp_format(self->arena, "%s; %s", reason, failure);
    for (size_t i = 0; i < self->checks.count; i++) {
        rp_output_check *check = &self->checks.items[i];
        if (shows_fill(check) && (culprit || !check->fault_found))
            rp_output_check_note_fault(check, reason);
    }
}

/* Halves the list of undefined values until one is left that changes an output by itself. */
static rp_error *find_culprit(rp_trial_state *self)
{
    size_t first = 0, count = self->build.target->undefined.count;
    bool changed = false;
    const char *failure = NULL;
    while (count > 1) {
        RP_TRY(run_filled(self, first, count / 2, &changed, &failure));
        if (!changed) first += count / 2;
        count = changed ? count / 2 : count - count / 2;
    }
    if (count && !changed) RP_TRY(run_filled(self, first, 1, &changed, &failure));
    if (changed) blame(self, &self->build.target->undefined.items[first], failure);
    RP_TRY(run_filled(self, 0, 0, &changed, &failure));
    blame(self, NULL, failure);
    return NULL;
}

rp_error *rp_probe_fills(rp_trial_state *self)
{
    for (self->fill.which = 1; self->fill.which <= RP_OTHER_FILLS; self->fill.which++) {
        bool changed = false;
        const char *failure = NULL;
        RP_TRY(run_filled(self, 0, 0, &changed, &failure));
        if (changed) RP_TRY(find_culprit(self));
        if (!self->build.target->undefined.count) break;
    }
    return NULL;
}
