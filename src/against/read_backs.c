#include "against/read_backs.h"

#include <inttypes.h>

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

static bool have_other_layouts(const rp_tensor_pair *pair)
{
    rp_call_tensor old = *pair->of[RP_BASELINE];
    old.ranges = pair->of[RP_SUBJECT]->ranges;
    return !rp_call_tensor_same_view(&old, pair->of[RP_SUBJECT]);
}

rp_error *rp_judge_read_back(rp_comparison *self, const rp_stage *stage, rp_fault *out_fault)
{
    if (!stage->inputs.count || rp_host_read_same(&self->host, stage)) return NULL;
    rp_findings *findings = &self->findings;
    findings->reads_differing++;
    if (have_other_layouts(stage->inputs.items)) return NULL;
    uint64_t action = stage->actions[RP_SUBJECT].first;
    rp_distance it;
    RP_TRY(rp_host_note_read(&self->host, self->arena, stage, &it));
    const char *name = it.tensor->name;
    if (!findings->outcomes[action].drifted && !rp_host_read_varies(&self->host, stage)) {
        const char *reason = rp_format(self->arena,
                                       "%s differs between the two recordings, and no call that "
                                       "leads to it changed when they ran here",
                                       name);
        *out_fault = it.size
                         ? rp_fault_of(findings, action, reason, &it, true)
                         : (rp_fault){rp_about_action(findings, action, reason), .action = action};
    } else if (!rp_type_is_float(it.tensor->type) && it.tensor->type != RP_BYTES) {
        rp_remark_add(findings, &findings->flipped,
                      findings->flipped.count ? action : chooser_of(self, action),
                      rp_format(self->arena,
                                "a choice flips within its noise, and %s differs in %" PRIu64
                                " of %" PRIu64 " elements",
                                name, it.differing, it.numbers));
    }
    return NULL;
}

/* Frameworks add and drop checks that read a count. */
static bool is_count(const rp_action *read)
{
    const rp_call_tensor *it = read->inputs.items;
    return !read->inputs.count || (!rp_type_is_float(it->type) && it->type != RP_BYTES &&
                                   rp_dense_size(it) == rp_type_size(it->type));
}

static const rp_action *first_lone_read(const rp_stages *stages, const rp_stage *stage, size_t side,
                                        bool counts)
{
    rp_action_list actions = rp_stage_actions(stages, stage, side);
    RP_EACH (it, actions)
        if (it->kind == RP_ACTION_READ && is_count(it) == counts &&
            !rp_output_is_flag(rp_read_of(&stages->sides[side], it)))
            return it;
    return NULL;
}

static const char *read_text(rp_arena *arena, const rp_actions *actions, const rp_action *read)
{
    const rp_output *output = rp_read_of(actions, read);
    rp_view view = rp_output_typed_view(output);
    return rp_format(arena, "%s, %s,", output->name, rp_tensor_text(arena, view.type, view.shape));
}

void rp_judge_lone_read_backs(rp_comparison *self, const rp_stage *stage, rp_fault *out_fault)
{
    const rp_stages *stages = self->player.stages;
    const rp_actions *old = &stages->sides[RP_BASELINE], *new = &stages->sides[RP_SUBJECT];
    const rp_action *result = first_lone_read(stages, stage, RP_BASELINE, false);
    const rp_action *lost = result ? result : first_lone_read(stages, stage, RP_BASELINE, true);
    if (!lost) return;
    uint64_t action = RP_NONE;
    for (uint64_t i = stage->actions[RP_SUBJECT].end; i-- > stage->actions[RP_SUBJECT].first;)
        if (new->list.items[i].kind >= RP_ACTION_READ) action = i;
    const char *reason = rp_format(
        self->arena, "the baseline reads back %s in %s, and this run does not",
        read_text(self->arena, old, lost), rp_action_text(self->arena, old->program, lost));
    if (result)
        *out_fault = (rp_fault){rp_about_action(&self->findings, action, reason), .action = action};
    else
        rp_findings_not_covered(&self->findings, RP_NONE, reason);
}
