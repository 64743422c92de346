#include "against/player.h"

#include "base/rounding.h"

size_t rp_most_hashes(const rp_stages *stages)
{
    size_t most = 0;
    RP_EACH (stage, stages->list)
        most = RP_MAX(most, stage->inputs.count + stage->outputs.count);
    return most;
}

bool rp_stage_can_repeat(const rp_stages *stages, const rp_stage *stage, size_t side)
{
    if (stage->is_pair) return rp_stage_call(stages, stage, side);
    return side == RP_BASELINE && rp_stage_has(stages, stage, side, RP_ACTION_COMPUTE);
}

rp_error *rp_player_begin(rp_arena *arena, const rp_build *build, const rp_stages *stages,
                          size_t side, rp_player *out_player)
{
    rp_player *self = out_player;
    *self =
        (rp_player){build, stages, side, .hashes = RP_NEW(arena, uint64_t, rp_most_hashes(stages))};
    build->progress->runs = 1;
    RP_TRY(rp_run_begin(arena, build, NULL, false, &self->run));
    self->before = rp_saved_new(arena, build->target, self->run);
    if (side == RP_BASELINE)
        RP_TRY(rp_golden_check_new(arena, build, self->run, &stages->sides[side],
                                   &self->golden_check));
    return rp_page_hasher_new(arena, build, self->run, rp_look_add_up, self->hashes, &self->hasher);
}

static rp_error *take_step(const rp_player *self, uint64_t step)
{
    double seconds;
    RP_TRY(rp_run_step(self->run, step, self->build->target->is_host ? &seconds : NULL));
    rp_progress_set(self->build->progress, RP_PHASE_CHECK, step);
    return NULL;
}

static rp_error *advance(rp_player *self, uint64_t end)
{
    for (; self->next_step < end; self->next_step++) {
        RP_TRY(take_step(self, self->next_step));
        if (self->golden_check) RP_TRY(rp_golden_check_step(self->golden_check, self->next_step));
    }
    return NULL;
}

/* Equal bytes are equal values only under equal strides, so those are hashed too. */
static rp_error *start_hashing(const rp_player *self, rp_tensor_pairs pairs, size_t slot)
{
    RP_EACH (pair, pairs) {
        const rp_call_tensor *tensor = pair->of[self->side];
        uint64_t *hash = &self->hashes[slot];
        *hash = 0;
        for (size_t axis = 0; axis < tensor->shape.count; axis++)
            if (tensor->shape.items[axis] > 1)
                *hash = rp_fingerprint_term(*hash, tensor->strides.items[axis]);
        RP_EACH (range, tensor->ranges) {
            rp_pages pages = {range->buffer, 0, rp_divide_up(range->size, RP_PAGE_SIZE)};
            if (rp_run_has(self->run, range->buffer))
                RP_TRY(rp_page_hasher_add(self->hasher, (rp_look){pages, slot, .within = range}));
        }
        slot++;
    }
    return rp_page_hasher_start(self->hasher);
}

/* A call may read its outputs, or leave a part of them as it was. */
static rp_error *save_tensors(const rp_player *self, const rp_stage *stage)
{
    RP_SCRATCH(scratch);
    rp_ranges ranges = {0};
    rp_call_tensors sources = rp_stage_sources(scratch, self->stages, stage, self->side);
    RP_EACH (source, sources)
        RP_EXTEND(scratch, ranges, source->ranges);
    RP_EACH (output, stage->outputs)
        RP_EXTEND(scratch, ranges, output->of[self->side]->ranges);
    return rp_saved_take(self->before, ranges);
}

static rp_error *play(rp_player *self, const rp_stage *stage)
{
    self->stage = stage;
    RP_TRY(
        advance(self, stage ? stage->steps[self->side].first : self->build->program->steps.count));
    if (stage) {
        if (rp_stage_can_repeat(self->stages, stage, self->side)) RP_TRY(save_tensors(self, stage));
        RP_TRY(start_hashing(self, stage->inputs, 0));
        RP_TRY(advance(self, stage->steps[self->side].end));
        RP_TRY(start_hashing(self, stage->outputs, stage->inputs.count));
    }
    return rp_page_hasher_finish(self->hasher);
}

rp_error *rp_player_play(rp_player *player, const rp_stage *stage)
{
    return rp_queue_explain(rp_run_queue(player->run), play(player, stage));
}

rp_error *rp_player_rewind(const rp_player *player)
{
    rp_stretch steps = player->stage->steps[player->side];
    for (uint64_t step = steps.end; step-- > steps.first;) {
        const rp_step *it = &player->build->program->steps.items[step];
        if (it->kind == RP_STEP_FREE) RP_TRY(rp_run_allocate_again(player->run, it->to->buffer));
    }
    return rp_saved_put_back(player->before);
}

static rp_error *repeat(const rp_player *self)
{
    rp_stretch steps = self->stage->steps[self->side];
    for (uint64_t step = steps.first; step < steps.end; step++)
        if (self->build->program->steps.items[step].kind != RP_STEP_ALLOCATE)
            RP_TRY(take_step(self, step));
    return rp_queue_drain(rp_run_queue(self->run));
}

rp_error *rp_player_repeat(const rp_player *player)
{
    return rp_queue_explain(rp_run_queue(player->run), repeat(player));
}

rp_error *rp_player_read(const rp_player *player, rp_which_tensors which, size_t index,
                         void *out_elements)
{
    const rp_stage *stage = player->stage;
    bool is_input = which == RP_INPUTS;
    bool was_saved = is_input && rp_stage_can_repeat(player->stages, stage, player->side);
    const rp_tensor_pair *pair = &(is_input ? stage->inputs : stage->outputs).items[index];
    return rp_dense_read(player->run, was_saved ? player->before : NULL, pair->of[player->side],
                         out_elements);
}
