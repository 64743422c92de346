#include "against/comparison.h"

#include "against/precision.h"

#include <string.h>

enum { MOST_NUDGED_RUNS = 16 };

static rp_error *fetch(rp_comparison *self, rp_which_tensors which, rp_distance *it)
{
    bool is_input = which == RP_INPUTS;
    rp_link_message question = {is_input ? RP_ASK_FOR_INPUT : RP_ASK_FOR_OUTPUT, it->index};
    RP_TRY(rp_link_send(self->link, question));
    RP_TRY(rp_pool_take(self->pool, it->size, &it->actual));
    RP_TRY((is_input ? rp_player_read_input : rp_player_read_output)(&self->player, it->index,
                                                                     it->actual));
    RP_TRY(rp_link_receive(self->link, &question));
    if (!memcmp(self->link->answer, it->actual, it->size)) return NULL;
    RP_TRY(rp_pool_take(self->pool, it->size, &it->expected));
    memcpy(it->expected, self->link->answer, it->size);
    return NULL;
}

rp_error *rp_fetch_differing(rp_comparison *self, rp_which_tensors which,
                             rp_distances *out_distances)
{
    const rp_stage *stage = self->player.stage;
    rp_tensor_pairs pairs = which == RP_INPUTS ? stage->inputs : stage->outputs;
    const bool *may_differ = self->may_differ + (which == RP_INPUTS ? 0 : stage->inputs.count);
    *out_distances = (rp_distances){0};
    for (size_t i = 0; i < pairs.count; i++) {
        if (!may_differ[i]) continue;
        const rp_call_tensor *tensor = pairs.items[i].of[RP_SUBJECT];
        rp_distance it = {tensor, i, rp_type_precision(tensor->type),
                          .size = rp_dense_size(tensor)};
        if (it.size <= self->link->size)
            RP_TRY(fetch(self, which, &it));
        else
            rp_findings_not_covered(&self->findings, stage->is_pair ? rp_own_action(self) : RP_NONE,
                                    "a tensor is too large for the host's memory");
        if (it.expected) *RP_PUSH(self->arena, *out_distances) = it;
    }
    return NULL;
}

rp_error *rp_take_expected(const rp_comparison *self, rp_distances distances)
{
    RP_EACH (it, distances)
        RP_TRY(rp_dense_write(self->player.run, it->tensor, it->expected));
    return NULL;
}

const rp_distance *rp_first_harmful(rp_distances distances)
{
    RP_EACH (it, distances)
        if (!rp_distance_is_harmless(it)) return it;
    return NULL;
}

static rp_error *add_nudged_run(rp_comparison *self, rp_distances outputs, uint64_t seed)
{
    RP_TRY(rp_link_ask(self->link, RP_ASK_TO_NUDGE, seed));
    RP_EACH (it, outputs) {
        if (rp_distance_is_harmless(it)) continue;
        if (!it->noise) {
            uint8_t *memory;
            RP_TRY(rp_pool_take(self->pool, rp_distance_noise_size(it), &memory));
            it->noise = memset(memory, 0, rp_distance_noise_size(it));
        }
        RP_TRY(rp_link_ask(self->link, RP_ASK_FOR_OUTPUT, it->index));
        rp_distance_add_run(it, self->link->answer);
    }
    return NULL;
}

/* What the baseline's call leaves unwritten, such as padding, is no result. */
static rp_error *excuse_unwritten(rp_comparison *self, rp_distances outputs)
{
    RP_TRY(rp_link_ask(self->link, RP_ASK_TO_INVERT, 0));
    RP_EACH (it, outputs) {
        if (rp_distance_is_harmless(it)) continue;
        RP_TRY(rp_link_ask(self->link, RP_ASK_FOR_OUTPUT, it->index));
        size_t size = rp_type_size(it->tensor->type);
        for (uint64_t at = 0; at < it->size; at += size) {
            size_t inverted = 0;
            while (inverted < size &&
                   (self->link->answer[at + inverted] ^ it->expected[at + inverted]) == 0xff)
                inverted++;
            if (inverted == size) memcpy(it->actual + at, it->expected + at, size);
        }
    }
    return NULL;
}

rp_error *rp_measure_by_noise(rp_comparison *self, rp_distances outputs)
{
    const rp_stages *stages = self->player.stages;
    const rp_stage *stage = self->player.stage;
    unsigned precision = rp_stage_precision(stages, stage);
    RP_EACH (it, outputs) {
        it->precision = RP_MIN(it->precision, precision);
        rp_distance_measure(it);
    }
    if (!rp_stage_can_repeat(stages, stage, RP_BASELINE)) return NULL;
    for (unsigned runs = 0; runs < MOST_NUDGED_RUNS && rp_first_harmful(outputs);) {
        if (runs == 1 && stage->is_pair) RP_TRY(excuse_unwritten(self, outputs));
        for (unsigned end = RP_MAX(2 * runs, 1); runs < end; runs++)
            RP_TRY(add_nudged_run(self, outputs, runs + 1));
        RP_EACH (it, outputs)
            if (!rp_distance_is_harmless(it)) rp_distance_measure(it);
    }
    return NULL;
}
