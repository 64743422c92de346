#include "against/subject.h"

#include "against/change.h"
#include "against/read_backs.h"
#include "against/uploads.h"
#include "against/wiring.h"

static void inherit_drift(rp_comparison *self, const rp_stage *stage)
{
    const rp_action *actions = self->player.stages->sides[RP_SUBJECT].list.items;
    rp_action_outcome *outcomes = self->findings.outcomes;
    for (uint64_t i = stage->actions[RP_SUBJECT].first; i < stage->actions[RP_SUBJECT].end; i++) {
        RP_EACH (source, actions[i].sources)
            outcomes[i].drifted |= outcomes[*source].drifted;
        RP_EACH (input, stage->inputs)
            outcomes[i].drifted |= input->made_in != RP_NONE && self->has_drifted[input->made_in];
    }
}

static rp_error *play_both(rp_comparison *self, const rp_stage *stage,
                           const uint64_t **out_old_hashes)
{
    const rp_stages *stages = self->player.stages;
    rp_link_message question = {RP_ASK_TO_PLAY,
                                .number = stage ? (uint64_t)(stage - stages->list.items)
                                                : stages->list.count};
    RP_TRY(rp_link_send(self->link, question));
    RP_TRY(rp_player_play(&self->player, stage));
    RP_TRY(rp_link_receive(self->link, &question));
    size_t count = stage ? stage->inputs.count + stage->outputs.count : 0;
    const uint64_t *hashes = *out_old_hashes =
        rp_copy(self->arena, self->link->answer, count * sizeof *hashes);
    self->may_differ = RP_NEW(self->arena, bool, count);
    for (size_t i = 0; i < count; i++)
        self->may_differ[i] = hashes[i] != self->player.hashes[i];
    return NULL;
}

/* Another input is no fault if the call gives the same results all the same. */
static rp_error *judge_effect(rp_comparison *self, const rp_wiring *wiring, rp_fault *out_fault)
{
    rp_distances outputs = {0};
    bool counts = wiring->counts == RP_WHATEVER_EFFECT;
    if (!counts) RP_TRY(rp_fetch_differing(self, RP_OUTPUTS, &outputs));
    rp_excuse_passed_on(wiring, outputs);
    if (wiring->counts == RP_IF_BEYOND_NOISE) {
        RP_TRY(rp_measure_by_noise(self, outputs));
        counts = rp_first_harmful(outputs);
    } else {
        RP_EACH (it, outputs) {
            rp_distance_measure(it);
            counts |= it->differing > 0;
        }
    }
    if (counts) {
        *out_fault = rp_wiring_fault(self, wiring);
        return NULL;
    }
    if (!outputs.count) return NULL;
    self->suspicions[rp_stage_number(self)] = rp_suspicion_of(self, wiring);
    rp_note_change(self, outputs);
    return rp_take_expected(self, outputs);
}

static rp_error *compare_tensors(rp_comparison *self, const rp_stage *stage, rp_fault *out_fault)
{
    const uint64_t *old_hashes;
    rp_wiring wiring;
    rp_distances outputs;
    RP_TRY(play_both(self, stage, &old_hashes));
    RP_TRY(rp_check_wiring(self, old_hashes, &wiring));
    if (wiring.others.count) return judge_effect(self, &wiring, out_fault);
    RP_TRY(rp_fetch_differing(self, RP_OUTPUTS, &outputs));
    if (!outputs.count) return NULL;
    RP_TRY(rp_measure_by_noise(self, outputs));
    return rp_judge_change(self, outputs,
                           stage->is_pair ? out_fault : &self->suspicions[rp_stage_number(self)]);
}

/* Once the host has read another choice, it may rightly make other calls. */
static rp_error *compare_stage(rp_comparison *self, uint64_t number)
{
    RP_SCRATCH(scratch);
    const rp_stages *stages = self->player.stages;
    const rp_stage *stage = &stages->list.items[number];
    rp_findings *findings = &self->findings;
    self->arena = scratch;
    rp_pool_empty(self->pool);
    inherit_drift(self, stage);
    if (rp_reads_other_counts(self, stage) ||
        (self->host.saw_flip && !stage->is_pair && rp_stage_computes(stages, stage))) {
        findings->stopped_at = number;
        return NULL;
    }
    for (uint64_t i = stage->actions[RP_SUBJECT].first; i < stage->actions[RP_SUBJECT].end; i++)
        findings->outcomes[i].compared =
            stage->is_pair ||
            (stage->outputs.count && rp_action_computes(&stages->sides[RP_SUBJECT].list.items[i]));
    rp_fault fault = {0};
    if (!stage->is_pair) RP_TRY(rp_judge_uploads(self, stage, &fault));
    if (!fault.reason && stage->inputs.count + stage->outputs.count)
        RP_TRY(compare_tensors(self, stage, &fault));
    RP_TRY(rp_judge_read_backs(self, stage, &fault));
    if (fault.may_follow_flip && self->host.saw_flip)
        findings->stopped_at = number;
    else
        findings->fault = fault;
    return NULL;
}

rp_error *rp_compare_with_baseline(const rp_build *build, rp_host_view host, const rp_link *link,
                                   rp_result *result)
{
    RP_SCRATCH(scratch);
    const rp_stages *stages = host.stages;
    host.arena = scratch;
    host.first_step = RP_NONE;
    rp_comparison self = {.link = link,
                          .host = host,
                          .findings = rp_findings_new(result->arena, stages),
                          .has_drifted = RP_NEW(scratch, bool, stages->list.count),
                          .suspicions = RP_NEW(scratch, rp_fault, stages->list.count),
                          .pool = rp_pool_new(scratch)};
    RP_TRY(rp_player_begin(scratch, build, stages, RP_SUBJECT, &self.player));
    bool goes_on = true;
    for (uint64_t number = 0; goes_on && number < stages->list.count; number++) {
        RP_TRY(compare_stage(&self, number));
        goes_on = !self.findings.fault.reason && self.findings.stopped_at == RP_NONE;
    }
    self.arena = scratch;
    if (goes_on) RP_TRY(play_both(&self, NULL, &(const uint64_t *){NULL}));
    rp_findings_conclude(&self.findings, &self.host, result);
    return NULL;
}
