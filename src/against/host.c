#include "against/host.h"

#include "against/precision.h"
#include "exec/contents.h"
#include "ops/oracle.h"
#include "tensor/element.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CHANGES = 1 << 20 };

/* A capture with no golden keeps the application's bytes as its truth. NULL if it has neither. */
static const rp_values *values_of(const rp_host_view *self, size_t side, uint64_t output)
{
    const rp_golden *golden = self->goldens[side];
    return golden ? &golden->outputs.items[output]
                  : rp_recording_truth(self->recordings[side], output).values;
}

static const rp_values *values_in(const rp_host_view *self, const rp_stage *stage, size_t side)
{
    return values_of(self, side,
                     self->stages->sides[side].output_of_step[stage->steps[side].first]);
}

static bool are_same(const rp_values *a, const rp_values *b)
{
    return a && b && rp_blob_equal(&a->blob, &b->blob);
}

bool rp_host_read_same(const rp_host_view *host, const rp_stage *stage)
{
    return are_same(values_in(host, stage, RP_BASELINE), values_in(host, stage, RP_SUBJECT));
}

bool rp_host_read_varies(const rp_host_view *host, const rp_stage *stage)
{
    const rp_values *old = values_in(host, stage, RP_BASELINE),
                    *new = values_in(host, stage, RP_SUBJECT);
    return (old && old->varies) || (new &&new->varies);
}

static rp_error *load(const rp_host_view *self, rp_arena *arena, const rp_values *values,
                      uint8_t **out_bytes)
{
    rp_contents contents = rp_stored_contents(self->store, &values->blob, RP_BYTES);
    RP_TRY(rp_host_memory(arena, contents.size, 1, out_bytes));
    return rp_contents_read(&contents, *out_bytes);
}

static bool change_at(const rp_distance *it, uint64_t index, rp_value_change *out_change)
{
    rp_type type = rp_type_component(it->tensor->type);
    size_t size = rp_type_size(type);
    const uint8_t *was = it->expected + index * size, *is = it->actual + index * size;
    if (!memcmp(was, is, size)) return false;
    *out_change =
        (rp_value_change){rp_element_to_double(type, was), rp_element_to_double(type, is)};
    return true;
}

rp_error *rp_host_note_read(rp_host_view *host, rp_arena *arena, const rp_stage *stage,
                            rp_distance *out_distance)
{
    const rp_values *old = values_in(host, stage, RP_BASELINE),
                    *new = values_in(host, stage, RP_SUBJECT);
    const rp_call_tensor *tensor = stage->inputs.items->of[RP_SUBJECT];
    rp_distance *it = out_distance;
    *it = (rp_distance){tensor, .precision = rp_type_precision(tensor->type)};
    if (!host->count++) host->first_step = stage->steps[RP_SUBJECT].first;
    if (!old || !new || old->omitted || new->omitted) return NULL;
    it->size = old->blob.size;
    RP_TRY(load(host, arena, old, &it->expected));
    RP_TRY(load(host, arena, new, &it->actual));
    rp_distance_measure(it);
    if (rp_type_is_float(tensor->type))
        host->largest_error = RP_MAX(host->largest_error, it->error);
    rp_value_change change;
    for (uint64_t i = 0; it->differing <= MOST_CHANGES - host->changes.count && i < it->numbers;
         i++)
        if (host->changes.count < MOST_CHANGES && change_at(it, i, &change))
            *RP_PUSH(host->arena, host->changes) = change;
    return NULL;
}

static int compare_changes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(rp_value_change));
}

bool rp_host_gives_back(rp_host_view *host, const rp_distance *upload)
{
    if (!host->changes.count) return false;
    rp_value_change change;
    qsort(host->changes.items, host->changes.count, sizeof change, compare_changes);
    for (uint64_t i = 0; i < upload->numbers; i++)
        if (change_at(upload, i, &change) &&
            !bsearch(&change, host->changes.items, host->changes.count, sizeof change,
                     compare_changes))
            return false;
    return true;
}

static rp_indices inner_reads(rp_arena *arena, const rp_host_view *self, const rp_stage *stage,
                              size_t side)
{
    const rp_actions *actions = &self->stages->sides[side];
    rp_action_list own = rp_stage_actions(self->stages, stage, side);
    rp_indices outputs = {0};
    RP_EACH (action, own)
        for (uint64_t step = action->first; action->is_call && step <= action->last; step++) {
            uint64_t output = actions->output_of_step[step];
            if (output != RP_NONE && !rp_output_is_flag(&actions->program->outputs.items[output]))
                *RP_PUSH(arena, outputs) = output;
        }
    return outputs;
}

rp_inner_reads rp_host_inner_reads(const rp_host_view *host, const rp_stage *stage)
{
    RP_SCRATCH(scratch);
    rp_indices new = inner_reads(scratch, host, stage, RP_SUBJECT);
    if (!new.count) return RP_SAME_READS;
    rp_indices old = inner_reads(scratch, host, stage, RP_BASELINE);
    if (old.count != new.count) return RP_OTHER_READS;
    for (size_t i = 0; i < old.count; i++)
        if (!are_same(values_of(host, RP_BASELINE, old.items[i]),
                      values_of(host, RP_SUBJECT, new.items[i])))
            return RP_OTHER_VALUES;
    return RP_SAME_READS;
}
