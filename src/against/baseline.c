#include "against/baseline.h"

#include "against/player.h"
#include "against/precision.h"
#include "audit/download.h"

#include <string.h>

typedef struct {
    rp_player player;
    const rp_link *link;
    rp_pool *pool;
    rp_saved *after; /* all that another run of the stage could change, as its first run left it */
    bool has_repeated;
    uint64_t next_stage, next_change, departure;
} baseline;

static rp_error *play(baseline *self, uint64_t number)
{
    rp_player *player = &self->player;
    const rp_stages *stages = player->stages;
    if (self->has_repeated) RP_TRY(rp_saved_put_back(self->after));
    self->has_repeated = false;
    self->next_stage = number + 1;
    RP_TRY(
        rp_player_play(player, number < stages->list.count ? &stages->list.items[number] : NULL));
    if (player->stage)
        memcpy(self->link->answer, player->hashes,
               (player->stage->inputs.count + player->stage->outputs.count) *
                   sizeof *player->hashes);
    return rp_golden_check_finish(player->golden_check, &self->departure);
}

static void add_buffer(rp_arena *arena, const rp_program *program, uint64_t buffer,
                       rp_ranges *ranges)
{
    *RP_PUSH(arena, *ranges) = rp_buffer_view(program, buffer).range;
}

static void add_tensor(rp_arena *arena, const rp_program *program, const rp_call_tensor *tensor,
                       rp_ranges *ranges)
{
    RP_EACH (range, tensor->ranges)
        add_buffer(arena, program, range->buffer, ranges);
}

/* Whole buffers, since the golden's fingerprints cover scratch memory too. */
static rp_error *save_results(baseline *self, rp_call_tensors sources)
{
    RP_SCRATCH(scratch);
    const rp_program *program = self->player.build->program;
    const rp_golden *golden = self->player.build->golden;
    rp_stretch steps = self->player.stage->steps[RP_BASELINE];
    rp_ranges ranges = {0};
    for (; self->next_change < golden->changes.count; self->next_change++) {
        const rp_change *change = &golden->changes.items[self->next_change];
        if (change->step >= steps.end) break;
        if (change->step >= steps.first) add_buffer(scratch, program, change->buffer, &ranges);
    }
    for (uint64_t step = steps.first; step < steps.end; step++) {
        rp_uses uses = rp_step_access(scratch, program, &program->steps.items[step]);
        RP_EACH (use, uses)
            add_buffer(scratch, program, use->view.range.buffer, &ranges);
    }
    RP_EACH (source, sources)
        add_tensor(scratch, program, source, &ranges);
    RP_EACH (output, self->player.stage->outputs)
        add_tensor(scratch, program, output->of[RP_BASELINE], &ranges);
    self->has_repeated = true;
    return rp_saved_take(self->after, ranges);
}

/* Writes a tensor anew from its copy, which `change` has been at. */
typedef void element_change(const rp_call_tensor *tensor, uint8_t *elements, uint64_t size,
                            const void *context);
static rp_error *rewrite(const baseline *self, const rp_saved *from, const rp_call_tensor *tensor,
                         element_change *change, const void *context)
{
    RP_SCRATCH(scratch);
    rp_call_tensor ordered = rp_tensor_in_memory_order(scratch, tensor);
    uint64_t size = rp_dense_size(&ordered);
    uint8_t *elements;
    rp_pool_empty(self->pool);
    RP_TRY(rp_pool_take(self->pool, size, &elements));
    RP_TRY(rp_dense_read(self->player.run, from, &ordered, elements));
    change(tensor, elements, size, context);
    return rp_dense_write(self->player.run, &ordered, elements);
}

typedef struct {
    unsigned precision;
    uint64_t seed;
    bool spares_whole; /* numbers, such as positions, which a mask is made from exactly */
} nudge;

static void nudge_elements(const rp_call_tensor *tensor, uint8_t *elements, uint64_t size,
                           const void *context)
{
    const nudge *it = context;
    if (it->spares_whole && rp_are_whole_numbers(tensor->type, elements, size)) return;
    rp_nudge(tensor->type, it->precision, it->seed, elements, size);
}

/* Inputs that are all finer than the stage, as under TF32, would mostly round to what they were. */
static rp_error *nudge_sources(const baseline *self, rp_call_tensors sources, rp_link_message asked)
{
    nudge it = {(unsigned)asked.precision, .spares_whole = !self->player.stage->is_pair};
    RP_EACH (source, sources)
        if (rp_type_precision(source->type) <= it.precision) it.precision = UINT32_MAX;
    for (size_t i = 0; asked.number && i < sources.count; i++) {
        const rp_call_tensor *source = &sources.items[i];
        bool is_wanted = rp_type_is_float(source->type);
        for (size_t earlier = 0; is_wanted && earlier < i; earlier++)
            is_wanted = !rp_call_tensor_same_view(source, &sources.items[earlier]);
        it.seed = rp_fingerprint_term(asked.number, i);
        if (is_wanted) RP_TRY(rewrite(self, self->player.before, source, nudge_elements, &it));
    }
    return NULL;
}

static void invert_elements(const rp_call_tensor *tensor, uint8_t *elements, uint64_t size,
                            const void *unused)
{
    (void)tensor, (void)unused;
    for (uint64_t i = 0; i < size; i++)
        elements[i] = ~elements[i];
}

static rp_error *invert_outputs(const baseline *self, rp_call_tensors sources)
{
    RP_EACH (output, self->player.stage->outputs) {
        bool is_read = false;
        RP_EACH (source, sources)
            is_read |= rp_call_tensors_overlap(source, output->of[RP_BASELINE]);
        if (!is_read)
            RP_TRY(rewrite(self, self->after, output->of[RP_BASELINE], invert_elements, NULL));
    }
    return NULL;
}

static rp_error *repeat(baseline *self, rp_link_message asked)
{
    RP_SCRATCH(scratch);
    const rp_player *player = &self->player;
    rp_call_tensors sources = rp_stage_sources(scratch, player->stages, player->stage, RP_BASELINE);
    if (!self->has_repeated) RP_TRY(save_results(self, sources));
    RP_TRY(rp_player_rewind(player));
    RP_TRY(asked.question == RP_ASK_TO_NUDGE ? nudge_sources(self, sources, asked)
                                             : invert_outputs(self, sources));
    player->build->progress->probe = RP_PROBE_NOISE;
    RP_TRY(rp_player_repeat(player));
    player->build->progress->probe = 0;
    return NULL;
}

static bool can_cross(const baseline *self, rp_tensor_pairs pairs, uint64_t index)
{
    return index < pairs.count &&
           rp_dense_size(pairs.items[index].of[RP_BASELINE]) <= self->link->size;
}

/* The subject's kernels may have run in the process that asks. */
static rp_error *answer(baseline *self, rp_link_message asked)
{
    const rp_player *player = &self->player;
    const rp_stage *stage = player->stage;
    bool is_repeat = asked.question == RP_ASK_TO_NUDGE || asked.question == RP_ASK_TO_INVERT;
    if (asked.question == RP_ASK_TO_PLAY && asked.number >= self->next_stage &&
        asked.number <= player->stages->list.count)
        return play(self, asked.number);
    if (stage && asked.question == RP_ASK_FOR_INPUT && can_cross(self, stage->inputs, asked.number))
        return rp_player_read(player, RP_INPUTS, asked.number, self->link->answer);
    if (stage && asked.question == RP_ASK_FOR_OUTPUT &&
        can_cross(self, stage->outputs, asked.number))
        return rp_player_read(player, RP_OUTPUTS, asked.number, self->link->answer);
    if (stage && is_repeat && rp_stage_can_repeat(player->stages, stage, RP_BASELINE))
        return repeat(self, asked);
    return rp_fail(RP_FAILED, "the other worker asked for what the baseline does not have");
}

static bool has_ended(rp_error *error)
{
    bool failed = error;
    rp_error_free(error);
    return failed;
}

rp_error *rp_serve_as_baseline(const rp_build *build, const rp_stages *stages, const rp_link *link,
                               uint64_t *out_departure)
{
    RP_SCRATCH(scratch);
    baseline self = {.link = link, .pool = rp_pool_new(scratch), .departure = RP_NONE};
    *out_departure = RP_NONE;
    RP_TRY(rp_player_begin(scratch, build, stages, RP_BASELINE, &self.player));
    self.after = rp_saved_new(scratch, build->target, self.player.run);
    for (rp_link_message asked; !has_ended(rp_link_receive(link, &asked));) {
        RP_TRY(answer(&self, asked));
        if (self.departure != RP_NONE || has_ended(rp_link_send(link, asked))) break;
    }
    *out_departure = self.departure;
    return NULL;
}
