#include "against/comparison.h"

#include "against/precision.h"

#include <string.h>

enum { MOST_NUDGED_RUNS = 16 };

static rp_error *fetch(rp_comparison *self, rp_which_tensors which, rp_distance *it)
{
    rp_link_message question = {which == RP_INPUTS ? RP_ASK_FOR_INPUT : RP_ASK_FOR_OUTPUT,
                                .number = it->index};
    RP_TRY(rp_link_send(self->link, question));
    RP_TRY(rp_pool_take(self->pool, it->size, &it->actual));
    RP_TRY(rp_player_read(&self->player, which, it->index, it->actual));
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

static rp_error *ask_for_output(const rp_comparison *self, const rp_distance *output)
{
    return rp_link_ask(self->link, (rp_link_message){RP_ASK_FOR_OUTPUT, .number = output->index});
}

static bool needs_noise(const rp_distance *output, unsigned precision)
{
    return output->precision == precision && !rp_distance_is_harmless(output) &&
           !output->is_unsteady;
}

static rp_error *add_nudged_run(rp_comparison *self, rp_distances outputs, unsigned precision,
                                uint64_t seed)
{
    RP_TRY(rp_link_ask(self->link, (rp_link_message){RP_ASK_TO_NUDGE, seed, precision}));
    RP_EACH (it, outputs) {
        if (!needs_noise(it, precision)) continue;
        if (!it->noise) {
            uint8_t *memory;
            RP_TRY(rp_pool_take(self->pool, rp_distance_noise_size(it), &memory));
            it->noise = memset(memory, 0, rp_distance_noise_size(it));
        }
        RP_TRY(ask_for_output(self, it));
        rp_distance_add_run(it, self->link->answer);
    }
    return NULL;
}

static bool is_inverse(const uint8_t *a, const uint8_t *b, size_t size)
{
    while (size && (a[size - 1] ^ b[size - 1]) == 0xff)
        size--;
    return !size;
}

/* What the baseline's call leaves unwritten, such as padding, is no result. If the subject's does
 * write it, those values stay, for a later call to read or not. */
static rp_error *excuse_unwritten(rp_comparison *self, rp_distances outputs)
{
    RP_TRY(rp_link_ask(self->link, (rp_link_message){.question = RP_ASK_TO_INVERT}));
    RP_EACH (it, outputs) {
        if (rp_distance_is_harmless(it) || it->is_unsteady) continue;
        uint8_t *before;
        RP_TRY(ask_for_output(self, it));
        RP_TRY(rp_pool_take(self->pool, it->size, &before));
        RP_TRY(rp_dense_read(self->player.run, self->player.before, it->tensor, before));
        size_t size = rp_type_size(it->tensor->type);
        for (uint64_t at = 0; at < it->size; at += size) {
            if (!is_inverse(self->link->answer + at, it->expected + at, size)) continue;
            bool is_written = memcmp(before + at, it->actual + at, size) != 0;
            memcpy((is_written ? it->expected : it->actual) + at,
                   (is_written ? it->actual : it->expected) + at, size);
        }
        rp_distance_measure(it);
    }
    return NULL;
}

static bool varies_in_golden(const rp_comparison *self)
{
    rp_stretch steps = self->player.stage->steps[RP_BASELINE];
    RP_EACH (change, self->host.goldens[RP_BASELINE]->changes)
        if (change->varies && change->step >= steps.first && change->step < steps.end) return true;
    return false;
}

/* State that a call does not declare is not put back, and its moves would be taken for noise. */
static rp_error *find_unsteady(rp_comparison *self, rp_distances outputs)
{
    RP_TRY(rp_link_ask(self->link, (rp_link_message){.question = RP_ASK_TO_NUDGE}));
    RP_EACH (it, outputs) {
        if (rp_distance_is_harmless(it)) continue;
        RP_TRY(ask_for_output(self, it));
        if (!memcmp(self->link->answer, it->expected, it->size)) continue;
        it->varies = varies_in_golden(self);
        it->is_unsteady = !it->varies;
    }
    return NULL;
}

rp_error *rp_measure_by_noise(rp_comparison *self, rp_distances outputs)
{
    const rp_stages *stages = self->player.stages;
    const rp_stage *stage = self->player.stage;
    RP_EACH (it, outputs) {
        it->precision = rp_output_precision(stages, stage, &stage->outputs.items[it->index]);
        rp_distance_measure(it);
    }
    if (!rp_first_harmful(outputs) || !rp_stage_can_repeat(stages, stage, RP_BASELINE)) return NULL;
    RP_TRY(find_unsteady(self, outputs));
    if (stage->is_pair) RP_TRY(excuse_unwritten(self, outputs));
    RP_EACH (first, outputs)
        while (first->runs < MOST_NUDGED_RUNS && needs_noise(first, first->precision)) {
            for (unsigned end = RP_MIN(RP_MAX(2 * first->runs, 1), MOST_NUDGED_RUNS);
                 first->runs < end;)
                RP_TRY(add_nudged_run(self, outputs, first->precision, ++self->nudged_runs));
            RP_EACH (it, outputs)
                if (needs_noise(it, first->precision)) rp_distance_measure(it);
        }
    return NULL;
}
