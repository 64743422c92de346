#include "against/change.h"

#include "against/opinion.h"
#include "against/settings.h"

#include <math.h>

/* Noise beyond this share of a result would hide any fault in the calls that have no partners. */
static const double MOST_NOISE = 1.0 / 16;
/* Where no noise could be measured, an error of up to so many limits may yet be noise. */
static const double DOUBTFUL = 8;
/* The host may magnify the error of a read-back by this much, and put it into an argument. */
static const double HOST_GAIN = 4;

static bool has_namesake(const rp_comparison *self, const rp_action *action)
{
    const rp_stages *stages = self->player.stages;
    const rp_call *call = rp_call_of_action(&stages->sides[RP_SUBJECT], action);
    rp_action_list others = rp_stage_actions(stages, self->player.stage, RP_BASELINE);
    RP_EACH (other, others) {
        const rp_call *old = rp_call_of_action(&stages->sides[RP_BASELINE], other);
        if (rp_same_text(old->name, call->name) && rp_same_text(old->scope, call->scope))
            return true;
    }
    return false;
}

/* Among the stage's actions that lead to an output: the first that is new, or else the last that
 * computes, or else its writer. RP_NONE if the subject does not write it here. */
static uint64_t culprit_of(const rp_comparison *self, const rp_distance *output)
{
    const rp_stage *stage = self->player.stage;
    if (stage->is_pair) return rp_own_action(self);
    const rp_action *actions = self->player.stages->sides[RP_SUBJECT].list.items;
    uint64_t writer = stage->outputs.items[output->index].origin[RP_SUBJECT]->writer;
    uint64_t first = stage->actions[RP_SUBJECT].first, found = RP_NONE;
    if (writer < first) return RP_NONE;
    const bool *leads =
        rp_stage_leading_to(self->arena, self->player.stages, stage, RP_SUBJECT, writer);
    for (uint64_t i = writer + 1; i-- > first;)
        if (leads[i - first] && rp_action_computes(&actions[i]) &&
            (found == RP_NONE || !has_namesake(self, &actions[i])))
            found = i;
    return found == RP_NONE ? writer : found;
}

/* What the subject leaves out counts for the call after it. */
static uint64_t action_to_note(const rp_comparison *self, const rp_distance *output)
{
    uint64_t culprit = culprit_of(self, output), next = self->player.stage->actions[RP_SUBJECT].end;
    return culprit == RP_NONE && next < self->player.stages->sides[RP_SUBJECT].list.count ? next
                                                                                          : culprit;
}

void rp_note_change(rp_comparison *self, rp_distances outputs)
{
    /* Even the sign of a zero shows in a read-back's digest. */
    rp_stretch actions = self->player.stage->actions[RP_SUBJECT];
    self->has_drifted[rp_stage_number(self)] = true;
    for (uint64_t i = actions.first; i < actions.end; i++)
        self->findings.outcomes[i].drifted = true;
    const rp_distance *worst = NULL;
    RP_EACH (it, outputs)
        if (it->differing &&
            (!worst || it->ratio / it->allowed_ratio > worst->ratio / worst->allowed_ratio))
            worst = it;
    uint64_t action = worst ? action_to_note(self, worst) : RP_NONE;
    if (action == RP_NONE) return;
    rp_action_outcome *outcome = &self->findings.outcomes[action];
    outcome->changed = true;
    outcome->error = worst->error;
    outcome->ratio = worst->ratio;
    outcome->allowance_used = worst->ratio / worst->allowed_ratio;
    RP_EACH (it, outputs)
        if (it->differing && !rp_type_is_float(it->tensor->type) && rp_distance_is_harmless(it))
            rp_remark_add(&self->findings, &self->findings.flipped, action,
                          "a choice flips within its noise");
}

static bool computes_unpaired(const rp_stages *stages, size_t side, uint64_t action)
{
    const rp_stage *stage = &stages->list.items[stages->stage_of_action[side][action]];
    return !stage->is_pair && rp_stage_computes(stages, stage);
}

/* A launch does not say what it reads. And a stage cannot measure the noise of an earlier one with
 * no pair, which made the baseline's tensor or gave it to this one to move. */
static bool lacks_noise(const rp_stages *stages, const rp_stage *stage, const rp_distance *distance)
{
    const rp_tensor_pair *output = &stage->outputs.items[distance->index];
    if (distance->is_unsteady || rp_stage_has(stages, stage, RP_BASELINE, RP_ACTION_OPAQUE))
        return true;
    if (stage->is_pair || output->moved_from != RP_NONE) return false;
    uint64_t writer = output->origin[RP_BASELINE]->writer;
    if (writer < stage->actions[RP_BASELINE].first &&
        rp_action_computes(&stages->sides[RP_BASELINE].list.items[writer]) &&
        computes_unpaired(stages, RP_BASELINE, writer))
        return true;
    for (size_t side = 0; side < RP_SIDES && !rp_stage_computes(stages, stage); side++) {
        rp_action_list actions = rp_stage_actions(stages, stage, side);
        RP_EACH (action, actions)
            RP_EACH (source, action->sources)
                if (computes_unpaired(stages, side, *source)) return true;
    }
    return false;
}

/* NULL if nothing keeps the change from being judged. */
static const char *why_in_doubt(const rp_comparison *self, const rp_distance *harmful,
                                double arguments)
{
    const rp_stages *stages = self->player.stages;
    const rp_stage *stage = self->player.stage;
    if (arguments == 0 && rp_stage_draws_differently(stages, stage))
        return "it draws other random numbers, from another generator state or with another kernel";
    if (self->host.first_step != RP_NONE &&
        (arguments > 0 ? arguments <= HOST_GAIN * self->host.largest_error
                       : rp_stage_uploads(stages, stage)))
        return "the host gives it values, and may have made them from a read-back that changed "
               "harmlessly";
    if (lacks_noise(stages, stage, harmful) &&
        harmful->ratio <= DOUBTFUL * harmful->allowed_ratio &&
        harmful->worst_ratio <= DOUBTFUL * DOUBTFUL * harmful->allowed_ratio)
        return rp_format(self->arena, "%s, which could not be measured in full",
                         rp_distance_text(self->arena, harmful));
    return NULL;
}

static const char *describe(const rp_comparison *self, const rp_distance *harmful, const char *text)
{
    const rp_stages *stages = self->player.stages;
    const rp_stage *stage = self->player.stage;
    if (stage->is_pair)
        return stage->outputs.count > 1
                   ? rp_format(self->arena, "%s: %s", harmful->tensor->name, text)
                   : text;
    const rp_actions *old = &stages->sides[RP_BASELINE];
    uint64_t writer = stage->outputs.items[harmful->index].origin[RP_BASELINE]->writer;
    const char *maker = rp_action_text(self->arena, old->program, &old->list.items[writer]);
    if (culprit_of(self, harmful) == RP_NONE)
        return rp_format(self->arena, "%s: only the baseline has this call; without it, %s", maker,
                         text);
    return rp_format(
        self->arena,
        "%s\nthe two runs make other calls here; in the baseline, that tensor comes from %s", text,
        maker);
}

static rp_fault fault_of(const rp_comparison *self, const rp_distance *harmful,
                         const char *of_arguments, const char *of_oracle)
{
    rp_strings lines = {0};
    *RP_PUSH(self->arena, lines) = describe(self, harmful, rp_distance_text(self->arena, harmful));
    if (of_arguments) *RP_PUSH(self->arena, lines) = of_arguments;
    if (of_oracle) *RP_PUSH(self->arena, lines) = of_oracle;
    rp_fault fault = rp_fault_of(&self->findings, culprit_of(self, harmful),
                                 rp_join(self->arena, lines, "\n"), harmful, false);
    /* It would have the name that a later call gives its input. */
    if (self->player.stage->outputs.items[harmful->index].origin[RP_SUBJECT])
        fault.tensor->name = "result";
    return fault;
}

static const char *why_too_noisy(const rp_stage *stage, const rp_distance *it)
{
    bool is_noisy =
        !stage->is_pair && rp_type_is_float(it->tensor->type) && it->error > MOST_NOISE && it->runs;
    return is_noisy ? "it has no counterpart, and the calls round it have too much noise" : NULL;
}

rp_error *rp_judge_change(rp_comparison *self, rp_distances outputs, rp_fault *out_fault)
{
    const rp_stages *stages = self->player.stages;
    const rp_stage *stage = self->player.stage;
    rp_opinion opinion = {0};
    if (rp_first_harmful(outputs)) RP_TRY(rp_ask_oracle(self, outputs, &opinion));
    if (opinion.is_right[RP_SUBJECT] && !opinion.is_right[RP_BASELINE])
        rp_remark_add(&self->findings, &self->findings.mended, rp_own_action(self),
                      rp_format(self->arena, "mended; %s", opinion.text));
    rp_argument_change arguments = rp_find_argument_change(self->arena, stages, stage);
    /* The host may have put its choice into an index, or uploaded it. */
    bool follows_flip =
        self->host.saw_flip && (arguments.is_in_integers || rp_stage_uploads(stages, stage));
    rp_distances harmless = {0}, passed_over = {0};
    RP_EACH (it, outputs) {
        bool passes = opinion.is_right[RP_SUBJECT] || rp_distance_is_harmless(it);
        const char *doubt = passes         ? why_too_noisy(stage, it)
                            : follows_flip ? NULL
                                           : why_in_doubt(self, it, arguments.size);
        if (doubt) {
            if (!stage->is_pair || !passed_over.count)
                rp_findings_not_covered(&self->findings, action_to_note(self, it), doubt);
            *RP_PUSH(self->arena, passed_over) = *it;
        } else if (passes) {
            *RP_PUSH(self->arena, harmless) = *it;
        } else if (!out_fault->reason) {
            *out_fault = fault_of(self, it, arguments.text, opinion.text);
            out_fault->may_follow_flip = follows_flip;
        }
    }
    rp_note_change(self, out_fault->reason || passed_over.count ? (rp_distances){0} : harmless);
    RP_TRY(rp_take_expected(self, passed_over));
    return rp_take_expected(self, harmless);
}
