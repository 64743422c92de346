#include "against/read_backs.h"

#include "tensor/bits.h"
#include "tensor/element.h"

static bool makes_choice(const rp_action *action)
{
    bool takes_floats = false, gives_integers = false;
    RP_EACH (input, action->inputs)
        takes_floats |= rp_type_is_float(input->type);
    RP_EACH (output, action->outputs)
        gives_integers |= !rp_type_is_float(output->type);
    return action->kind == RP_ACTION_COMPUTE && takes_floats && gives_integers;
}

/* The last call before a read-back that leads to it, and makes integers of floats that drifted. */
static uint64_t chooser_of(const rp_comparison *self, uint64_t read)
{
    const rp_action *actions = self->player.stages->sides[RP_SUBJECT].list.items;
    bool *leads = RP_NEW(self->arena, bool, read + 1);
    leads[read] = true;
    for (uint64_t i = read + 1; i--;) {
        if (!leads[i] || !self->findings.outcomes[i].drifted) continue;
        if (makes_choice(&actions[i])) return i;
        RP_EACH (source, actions[i].sources)
            leads[*source] = true;
    }
    return read;
}

static bool has_new_non_finite(const rp_distance *it)
{
    rp_type type = rp_type_component(it->tensor->type);
    for (uint64_t at = 0; rp_type_is_float(type) && at < it->size; at += rp_type_size(type)) {
        double was = rp_element_to_double(type, it->expected + at),
               is = rp_element_to_double(type, it->actual + at);
        if (isnan(is) ? !isnan(was) : isinf(is) && fabs(was) < rp_float_largest(type) / 2)
            return true;
    }
    return false;
}

/* One of each side, and the subject's action that it is or lies in. */
typedef struct {
    uint64_t outputs[RP_SIDES], action;
    const rp_tensor_pair *tensors; /* NULL unless its values have been compared in this run */
} read_pair;

static rp_error *judge_pair(rp_comparison *self, read_pair pair, rp_fault *out_fault)
{
    if (rp_host_read_same(&self->host, pair.outputs)) return NULL;
    rp_findings *findings = &self->findings;
    const rp_output *output = &self->player.build->program->outputs.items[pair.outputs[RP_SUBJECT]];
    const rp_call_tensor *flat = rp_flat_tensor(
        self->arena, output->name, rp_output_typed_view(output).type, &output->view.range);
    rp_distance it;
    RP_TRY(rp_host_measure(&self->host, self->arena, pair.outputs,
                           pair.tensors ? pair.tensors : &(rp_tensor_pair){.of = {flat, flat}},
                           &it));
    if (it.size && !memcmp(it.expected, it.actual, it.size)) return NULL;
    rp_host_note(&self->host, output->after, &it);
    const char *why = NULL;
    if (!findings->outcomes[pair.action].drifted && !rp_host_read_varies(&self->host, pair.outputs))
        why = "differs between the two recordings, and no call that leads to it changed when they "
              "ran here";
    else if (has_new_non_finite(&it))
        why = "has a NaN or an infinity that the baseline's has not, although each call is within "
              "its noise; `check` of this archive alone finds its source";
    if (why) {
        const char *reason = rp_format(self->arena, "%s %s", output->name, why);
        *out_fault = it.size ? rp_fault_of(findings, pair.action, reason, &it, true)
                             : (rp_fault){rp_about_action(findings, pair.action, reason),
                                          .action = pair.action};
    } else if (!pair.tensors) {
        rp_remark_add(
            findings, &findings->uncovered, pair.action,
            rp_format(self->arena,
                      "not compared: %s differs, and has no pair of calls to explain that",
                      output->name));
    } else if (!rp_type_is_float(it.tensor->type) && it.tensor->type != RP_BYTES) {
        rp_remark_add(findings, &findings->flipped,
                      findings->flipped.count ? pair.action : chooser_of(self, pair.action),
                      rp_format(self->arena,
                                "a choice flips within its noise, and %s differs in %s",
                                output->name, rp_difference_text(self->arena, &it)));
    }
    return NULL;
}

typedef enum { INNER, RESULTS, COUNTS, FLAGS, READ_KINDS } read_kind;

typedef struct {
    const rp_output *output;
    uint64_t index, action;
} one_read;
typedef RP_LIST(one_read) reads;

/* Frameworks add and drop checks that read a count or a flag. */
static read_kind kind_of(const rp_action *action, const rp_output *output)
{
    rp_view view = rp_output_typed_view(output);
    if (rp_output_is_flag(output)) return FLAGS;
    if (action->is_call) return INNER;
    bool is_integer = !rp_type_is_float(view.type) && view.type != RP_BYTES;
    return is_integer && view.range.size == rp_type_size(view.type) ? COUNTS : RESULTS;
}

static reads reads_of(const rp_comparison *self, const rp_stage *stage, size_t side, read_kind kind)
{
    const rp_actions *actions = &self->player.stages->sides[side];
    reads found = {0};
    for (uint64_t i = stage->actions[side].first; i < stage->actions[side].end; i++) {
        const rp_action *action = &actions->list.items[i];
        for (uint64_t step = action->first; step <= action->last; step++) {
            uint64_t index = actions->output_of_step[step];
            if (index == RP_NONE) continue;
            const rp_output *output = &actions->program->outputs.items[index];
            if (output->view.range.size && kind_of(action, output) == kind)
                *RP_PUSH(self->arena, found) = (one_read){output, index, i};
        }
    }
    return found;
}

static bool correspond(reads old, reads new)
{
    bool same = old.count == new.count;
    for (size_t i = 0; same && i < old.count; i++) {
        const rp_output *was = old.items[i].output, *is = new.items[i].output;
        same = was->view.range.size == is->view.range.size &&
               rp_output_typed_view(was).type == rp_output_typed_view(is).type;
    }
    return same;
}

bool rp_reads_other_counts(rp_comparison *self, const rp_stage *stage)
{
    rp_findings *findings = &self->findings;
    reads new = reads_of(self, stage, RP_SUBJECT, INNER), old = {0};
    if (new.count) old = reads_of(self, stage, RP_BASELINE, INNER);
    for (size_t i = 0; i < new.count; i++) {
        const one_read *it = &new.items[i];
        if (!findings->outcomes[it->action].drifted) continue;
        if (!correspond(old, new)) {
            rp_remark_add(
                findings, &findings->uncovered, it->action,
                "not compared: it reads back from inputs that differed in the two recordings");
            return true;
        }
        if (rp_type_is_float(rp_output_typed_view(it->output).type) ||
            rp_host_read_same(&self->host, (uint64_t[]){old.items[i].index, it->index}))
            continue;
        rp_remark_add(findings, &findings->flipped, it->action,
                      "a count that it reads back flips within its noise");
        return true;
    }
    return false;
}

static const char *lost_text(const rp_comparison *self, const one_read *lost)
{
    const rp_actions *old = &self->player.stages->sides[RP_BASELINE];
    rp_view view = rp_output_typed_view(lost->output);
    return rp_format(self->arena, "the baseline reads back %s, %s, in %s, and this run does not",
                     lost->output->name, rp_tensor_text(self->arena, view.type, view.shape),
                     rp_action_text(self->arena, old->program, &old->list.items[lost->action]));
}

static rp_fault lose_result(const rp_comparison *self, const rp_stage *stage, const one_read *lost)
{
    uint64_t action = RP_NONE;
    for (uint64_t i = stage->actions[RP_SUBJECT].end; i-- > stage->actions[RP_SUBJECT].first;)
        if (self->player.stages->sides[RP_SUBJECT].list.items[i].kind >= RP_ACTION_READ) action = i;
    return (rp_fault){rp_about_action(&self->findings, action, lost_text(self, lost)), action,
                      .may_follow_flip = true};
}

rp_error *rp_judge_read_backs(rp_comparison *self, const rp_stage *stage, rp_fault *out_fault)
{
    bool are_paired = stage->is_pair && !rp_stage_call(self->player.stages, stage, RP_SUBJECT);
    for (read_kind kind = 0; kind < READ_KINDS && !out_fault->reason; kind++) {
        reads old = reads_of(self, stage, RP_BASELINE, kind),
              new = reads_of(self, stage, RP_SUBJECT, kind);
        bool are_alike = correspond(old, new);
        for (size_t i = 0; are_alike && i < old.count && !out_fault->reason; i++) {
            const one_read *it = &new.items[i];
            self->findings.outcomes[it->action].compared = true;
            RP_TRY(judge_pair(self,
                              (read_pair){{old.items[i].index, it->index},
                                          it->action,
                                          are_paired ? stage->inputs.items : NULL},
                              out_fault));
        }
        if (!old.count || are_alike || kind == INNER || kind == FLAGS) continue;
        if (kind == RESULTS || self->host.saw_flip)
            *out_fault = lose_result(self, stage, old.items);
        else
            rp_findings_not_covered(&self->findings, RP_NONE, lost_text(self, old.items));
    }
    return NULL;
}
