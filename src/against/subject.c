#include "against/subject.h"

#include "against/change.h"
#include "against/read_backs.h"
#include "against/uploads.h"
#include "against/wiring.h"

/* Gives whether any of the stage's actions reads what has drifted. */
static bool inherit_drift(rp_comparison *self, const rp_stage *stage)
{
    const rp_action *actions = self->player.stages->sides[RP_SUBJECT].list.items;
    rp_action_outcome *outcomes = self->findings.outcomes;
    bool any = false;
    for (uint64_t i = stage->actions[RP_SUBJECT].first; i < stage->actions[RP_SUBJECT].end; i++) {
        RP_EACH (source, actions[i].sources)
            outcomes[i].drifted |= outcomes[*source].drifted;
        RP_EACH (input, stage->inputs)
            outcomes[i].drifted |= input->made_in != RP_NONE && self->has_drifted[input->made_in];
        any |= outcomes[i].drifted;
    }
    return any;
}

/* Launches hold the sizes that the host worked out from its own data, and could overrun on the
 * baseline's. */
static bool runs_part_at(rp_comparison *self, const rp_stage *stage, bool has_drifted)
{
    rp_findings *findings = &self->findings;
    uint64_t action = stage->actions[RP_SUBJECT].first;
    rp_inner_reads reads = has_drifted ? rp_host_inner_reads(&self->host, stage) : RP_SAME_READS;
    if (reads == RP_OTHER_VALUES)
        rp_remark_add(findings, &findings->flipped, action,
                      "a count that it reads back flips within its noise");
    if (reads == RP_OTHER_READS)
        rp_remark_add(
            findings, &findings->uncovered, action,
            "not compared: it reads back from inputs that differed in the two recordings");
    return reads != RP_SAME_READS || (findings->flipped.count && !stage->is_pair &&
                                      rp_stage_computes(self->player.stages, stage));
}

static rp_error *play_both(rp_comparison *self, const rp_stage *stage,
                           const uint64_t **out_old_hashes)
{
    const rp_stages *stages = self->player.stages;
    rp_link_message question = {RP_ASK_TO_PLAY, stage ? (uint64_t)(stage - stages->list.items)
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
    if (outputs.count) rp_note_change(self, outputs);
    return rp_take_expected(self, outputs);
}

/* After a choice has flipped, the host may rightly do other things. */
static rp_error *compare_tensors(rp_comparison *self, const rp_stage *stage, rp_fault *out_fault,
                                 bool *out_may_be_host)
{
    const uint64_t *old_hashes;
    rp_wiring wiring;
    rp_distances outputs;
    RP_TRY(play_both(self, stage, &old_hashes));
    RP_TRY(rp_check_wiring(self, old_hashes, &wiring));
    *out_may_be_host = wiring.others.count;
    if (wiring.others.count) return judge_effect(self, &wiring, out_fault);
    RP_TRY(rp_fetch_differing(self, RP_OUTPUTS, &outputs));
    if (!outputs.count) return NULL;
    RP_TRY(rp_measure_by_noise(self, outputs));
    RP_TRY(rp_judge_change(self, outputs, out_fault));
    *out_may_be_host = out_fault->reason && rp_host_may_have_changed(self);
    if (stage->is_pair) return NULL;
    self->suspicions[rp_stage_number(self)] = *out_fault;
    *out_fault = (rp_fault){0};
    return NULL;
}

static rp_error *compare_stage(rp_comparison *self, uint64_t number)
{
    RP_SCRATCH(scratch);
    const rp_stages *stages = self->player.stages;
    const rp_stage *stage = &stages->list.items[number];
    rp_findings *findings = &self->findings;
    self->arena = scratch;
    rp_pool_empty(self->pool);
    if (runs_part_at(self, stage, inherit_drift(self, stage))) {
        findings->stopped_at = number;
        return NULL;
    }
    rp_fault fault = {0};
    bool may_be_host = true;
    for (uint64_t i = stage->actions[RP_SUBJECT].first; i < stage->actions[RP_SUBJECT].end; i++)
        findings->outcomes[i].compared = stage->is_pair || stage->outputs.count;
    if (!stage->is_pair) rp_judge_lone_read_backs(self, stage, &fault);
    if (!fault.reason && !stage->is_pair) RP_TRY(rp_judge_uploads(self, stage, &fault));
    if (!fault.reason && stage->inputs.count + stage->outputs.count)
        RP_TRY(compare_tensors(self, stage, &fault, &may_be_host));
    if (!fault.reason && stage->is_pair && !rp_stage_call(stages, stage, RP_SUBJECT)) {
        may_be_host = false;
        RP_TRY(rp_judge_read_back(self, stage, &fault));
    }
    if (fault.reason && may_be_host && findings->flipped.count)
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
    rp_findings_conclude(&self.findings, result);
    return NULL;
}
