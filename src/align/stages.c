#include "align/stages.h"

typedef struct {
    rp_arena *arena;
    rp_stages *stages;
} builder;

static void add_stage(const builder *self, bool is_pair, const uint64_t first[RP_SIDES],
                      const uint64_t end[RP_SIDES])
{
    rp_stages *stages = self->stages;
    rp_stage it = {.is_pair = is_pair};
    for (size_t side = 0; side < RP_SIDES; side++) {
        const rp_action *actions = stages->sides[side].list.items;
        uint64_t step =
            stages->list.count ? stages->list.items[stages->list.count - 1].steps[side].end : 0;
        if (first[side] < end[side]) step = actions[first[side]].first;
        it.actions[side] = (rp_stretch){first[side], end[side]};
        it.steps[side] = (rp_stretch){step, step};
        for (uint64_t i = first[side]; i < end[side]; i++) {
            it.steps[side].end = RP_MAX(it.steps[side].end, actions[i].last + 1);
            stages->stage_of_action[side][i] = stages->list.count;
        }
    }
    *RP_PUSH(self->arena, stages->list) = it;
}

/* Uploads that lead it get a stage of their own, so that they are inputs of the rest. */
static void add_unpaired(const builder *self, const uint64_t first[RP_SIDES],
                         const uint64_t end[RP_SIDES])
{
    uint64_t middle[RP_SIDES];
    bool gives = false, computes = false, overlaps = false;
    for (size_t side = 0; side < RP_SIDES; side++) {
        const rp_action *actions = self->stages->sides[side].list.items;
        uint64_t at = first[side], reached = 0;
        for (; at < end[side] && !rp_action_computes(&actions[at]); at++) {
            gives |= actions[at].kind == RP_ACTION_GIVE;
            reached = RP_MAX(reached, actions[at].last);
        }
        computes |= at < end[side];
        overlaps |= at < end[side] && actions[at].first < reached;
        middle[side] = at;
    }
    bool splits = gives && computes && !overlaps;
    if (splits) add_stage(self, false, first, middle);
    add_stage(self, false, splits ? middle : first, end);
}

/* The stage at whose end this input must be compared, since no pair of results holds it. */
static uint64_t stage_that_makes(const rp_stages *stages, const rp_tensor_pair *input)
{
    const rp_tensor_origin *old = input->origin[RP_BASELINE], *new = input->origin[RP_SUBJECT];
    if (old->writer == RP_NONE || new->writer == RP_NONE ||
        (old->giver != RP_NONE && new->giver != RP_NONE))
        return RP_NONE;
    uint64_t of_old = stages->stage_of_action[RP_BASELINE][old->writer];
    uint64_t of_new = stages->stage_of_action[RP_SUBJECT][new->writer];
    uint64_t later = RP_MAX(of_old, of_new);
    bool is_inner = of_old == of_new && !(old->is_a_result && new->is_a_result);
    return is_inner || !stages->list.items[later].is_pair ? later : RP_NONE;
}

static void add_later_input(const builder *self, rp_stage *maker, rp_tensor_pair input)
{
    RP_EACH (known, maker->outputs)
        if (rp_call_tensor_same_view(known->of[RP_BASELINE], input.of[RP_BASELINE]) &&
            rp_call_tensor_same_view(known->of[RP_SUBJECT], input.of[RP_SUBJECT]))
            return;
    *RP_PUSH(self->arena, maker->outputs) = input;
}

static bool have_same_forms(rp_call_tensors a, rp_call_tensors b)
{
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = a.items[i].type == b.items[i].type &&
               rp_shape_equal(a.items[i].shape, b.items[i].shape);
    return same;
}

/* Where both sides only moved it from an earlier stage with no pair, it is compared there too,
 * since only that stage knows its noise. Gives that stage, or RP_NONE. */
static uint64_t follow_moves(const builder *self, rp_tensor_pair input)
{
    enum { MOST_MOVES = 8 };
    const rp_stages *stages = self->stages;
    for (size_t moves = 0; moves < MOST_MOVES && input.made_in != RP_NONE; moves++) {
        const rp_action *old =
            &stages->sides[RP_BASELINE].list.items[input.origin[RP_BASELINE]->writer];
        const rp_action *new =
            &stages->sides[RP_SUBJECT].list.items[input.origin[RP_SUBJECT]->writer];
        if (old->kind != RP_ACTION_MOVE || new->kind != RP_ACTION_MOVE || old->inputs.count != 1 ||
            !have_same_forms(old->inputs, new->inputs))
            break;
        uint64_t later = input.made_in;
        input = (rp_tensor_pair){{old->inputs.items, new->inputs.items},
                                 {old->origins, new->origins},
                                 .moved_from = RP_NONE};
        input.made_in = stage_that_makes(stages, &input);
        if (input.made_in >= later ||
            !rp_stage_computes(stages, &stages->list.items[input.made_in]))
            continue;
        add_later_input(self, &stages->list.items[input.made_in], input);
        return input.made_in;
    }
    return RP_NONE;
}

static rp_tensor_pairs with_room(rp_arena *arena, size_t count)
{
    return (rp_tensor_pairs){RP_NEW(arena, rp_tensor_pair, count), count, count};
}

static void pair_tensors(const builder *self, rp_stage *stage)
{
    const rp_action *old = rp_stage_actions(self->stages, stage, RP_BASELINE).items;
    const rp_action *new = rp_stage_actions(self->stages, stage, RP_SUBJECT).items;
    stage->inputs = with_room(self->arena, old->inputs.count);
    stage->outputs = with_room(self->arena, old->outputs.count);
    for (size_t i = 0; i < old->outputs.count; i++)
        stage->outputs.items[i] = (rp_tensor_pair){{&old->outputs.items[i], &new->outputs.items[i]},
                                                   .made_in = RP_NONE,
                                                   .moved_from = RP_NONE};
    for (size_t i = 0; i < old->inputs.count; i++) {
        rp_tensor_pair *input = &stage->inputs.items[i];
        *input = (rp_tensor_pair){{&old->inputs.items[i], &new->inputs.items[i]},
                                  .origin = {&old->origins[i], &new->origins[i]}};
        input->made_in = stage_that_makes(self->stages, input);
        input->moved_from = follow_moves(self, *input);
        if (input->made_in != RP_NONE)
            add_later_input(self, &self->stages->list.items[input->made_in], *input);
    }
}

/* Keys are only hashes, and an archive may have been made to fool them. */
static bool can_pair(const rp_action *old, const rp_action *new)
{
    return old->kind == new->kind && old->is_call == new->is_call &&
           (old->is_call || old->kind == RP_ACTION_READ) &&
           have_same_forms(old->inputs, new->inputs) && have_same_forms(old->outputs, new->outputs);
}

const rp_stages *rp_stages_of(rp_arena *arena, const rp_program *old, const rp_program *new,
                              rp_call_test *stays_whole)
{
    rp_stages *stages = RP_NEW(arena, rp_stages, 1);
    builder self = {arena, stages};
    stages->sides[RP_BASELINE] = rp_actions_of(arena, old);
    stages->sides[RP_SUBJECT] = rp_actions_of(arena, new);
    rp_alignment pairs = rp_match_actions(arena, stages->sides, stays_whole);
    rp_action_list of_old = stages->sides[RP_BASELINE].list,
                   of_new = stages->sides[RP_SUBJECT].list;
    for (size_t side = 0; side < RP_SIDES; side++)
        stages->stage_of_action[side] = RP_NEW(arena, uint64_t, stages->sides[side].list.count);

    uint64_t first[RP_SIDES] = {0};
    for (uint64_t a = 0; a <= of_old.count; a++) {
        bool is_end = a == of_old.count;
        uint64_t b = is_end ? of_new.count : pairs.in_b[a];
        if (!is_end && (b == RP_NONE || !can_pair(&of_old.items[a], &of_new.items[b]))) continue;
        if (first[RP_BASELINE] < a || first[RP_SUBJECT] < b)
            add_unpaired(&self, first, (uint64_t[]){a, b});
        first[RP_BASELINE] = a + 1, first[RP_SUBJECT] = b + 1;
        if (is_end) break;
        add_stage(&self, true, (uint64_t[]){a, b}, first);
        pair_tensors(&self, &stages->list.items[stages->list.count - 1]);
    }
    return stages;
}

const rp_call *rp_stage_call(const rp_stages *stages, const rp_stage *stage, size_t side)
{
    const rp_action *action = rp_stage_actions(stages, stage, side).items;
    return stage->is_pair && action->is_call
               ? &stages->sides[side].program->calls.items[action->call]
               : NULL;
}

bool rp_stage_has(const rp_stages *stages, const rp_stage *stage, size_t side, rp_action_kind kind)
{
    rp_action_list actions = rp_stage_actions(stages, stage, side);
    RP_EACH (action, actions)
        if (action->kind == kind) return true;
    return false;
}

bool rp_stage_computes(const rp_stages *stages, const rp_stage *stage)
{
    for (size_t side = 0; side < RP_SIDES; side++)
        if (rp_stage_has(stages, stage, side, RP_ACTION_COMPUTE) ||
            rp_stage_has(stages, stage, side, RP_ACTION_OPAQUE))
            return true;
    return false;
}

rp_call_tensors rp_stage_sources(rp_arena *arena, const rp_stages *stages, const rp_stage *stage,
                                 size_t side)
{
    rp_call_tensors sources = {0};
    rp_action_list actions = rp_stage_actions(stages, stage, side);
    RP_EACH (action, actions)
        for (size_t i = 0; i < action->inputs.count; i++)
            if (action->origins[i].since <= stage->actions[side].first)
                *RP_PUSH(arena, sources) = action->inputs.items[i];
    return sources;
}

bool *rp_stage_leading_to(rp_arena *arena, const rp_stages *stages, const rp_stage *stage,
                          size_t side, uint64_t action)
{
    rp_stretch own = stage->actions[side];
    bool *leads = RP_NEW(arena, bool, own.end - own.first + 1);
    if (action < own.first || action >= own.end) return leads;
    leads[action - own.first] = true;
    for (uint64_t i = action + 1; i-- > own.first;)
        RP_EACH (source, stages->sides[side].list.items[i].sources)
            if (*source >= own.first) leads[*source - own.first] |= leads[i - own.first];
    return leads;
}

rp_indices rp_stage_calls(rp_arena *arena, const rp_stages *stages, const rp_stage *stage,
                          size_t side, const bool *chosen)
{
    rp_indices calls = {0};
    rp_action_list actions = rp_stage_actions(stages, stage, side);
    for (size_t i = 0; i < actions.count; i++)
        if (actions.items[i].is_call && (!chosen || chosen[i]))
            *RP_PUSH(arena, calls) = actions.items[i].call;
    for (size_t i = 0; i < calls.count; i++) {
        rp_indices children = stages->sides[side].children[calls.items[i]];
        RP_EXTEND(arena, calls, children);
    }
    return calls;
}
