#include "against/host.h"

#include "against/dense.h"
#include "against/precision.h"
#include "ops/oracle.h"
#include "tensor/bits.h"
#include "tensor/element.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CHANGES = 1 << 20 };

/* A capture with no golden keeps the application's bytes as its truth. NULL if it has neither. */
static const rp_values *values_of(const rp_host_view *self, size_t side,
                                  const uint64_t outputs[RP_SIDES])
{
    const rp_golden *golden = self->goldens[side];
    return golden ? &golden->outputs.items[outputs[side]]
                  : rp_recording_truth(self->recordings[side], outputs[side]).values;
}

bool rp_host_read_same(const rp_host_view *host, const uint64_t outputs[RP_SIDES])
{
    const rp_values *was = values_of(host, RP_BASELINE, outputs),
                    *is = values_of(host, RP_SUBJECT, outputs);
    return was && is && rp_blob_equal(&was->blob, &is->blob);
}

bool rp_host_read_varies(const rp_host_view *host, const uint64_t outputs[RP_SIDES])
{
    const rp_values *was = values_of(host, RP_BASELINE, outputs),
                    *is = values_of(host, RP_SUBJECT, outputs);
    return (was && was->varies) || (is && is->varies);
}

static rp_error *load(const rp_host_view *self, rp_arena *arena, const rp_values *values,
                      const rp_call_tensor *tensor, uint8_t **out_elements)
{
    RP_SCRATCH(scratch);
    rp_contents contents = rp_stored_contents(self->store, &values->blob, RP_BYTES);
    uint8_t *span;
    RP_TRY(rp_host_memory(scratch, contents.size, 1, &span));
    RP_TRY(rp_host_memory(arena, contents.size, 1, out_elements));
    RP_TRY(rp_contents_read(&contents, span));
    rp_dense_gather(tensor, span, *out_elements);
    return NULL;
}

rp_error *rp_host_measure(const rp_host_view *host, rp_arena *arena,
                          const uint64_t outputs[RP_SIDES], const rp_tensor_pair *tensors,
                          rp_distance *out_distance)
{
    const rp_values *old = values_of(host, RP_BASELINE, outputs),
                    *new = values_of(host, RP_SUBJECT, outputs);
    const rp_call_tensor *tensor = tensors->of[RP_SUBJECT];
    rp_distance *it = out_distance;
    *it = (rp_distance){tensor, .precision = rp_type_precision(tensor->type)};
    if (!old || !new || old->omitted || new->omitted) return NULL;
    it->size = old->blob.size;
    RP_TRY(load(host, arena, old, tensors->of[RP_BASELINE], &it->expected));
    RP_TRY(load(host, arena, new, tensor, &it->actual));
    rp_distance_measure(it);
    return NULL;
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

void rp_host_note(rp_host_view *host, uint64_t step, const rp_distance *distance)
{
    rp_type type = distance->tensor->type;
    host->first_step = RP_MIN(host->first_step, step);
    host->saw_flip |= !rp_type_is_float(type) && type != RP_BYTES;
    if (rp_type_is_float(type)) host->largest_error = RP_MAX(host->largest_error, distance->error);
    /* Scores would leave no room for the tokens. */
    size_t room = rp_type_is_float(type) ? MOST_CHANGES / 2 : MOST_CHANGES;
    if (host->changes.count + distance->differing > room) return;
    rp_value_change change;
    for (uint64_t i = 0; i < distance->numbers && host->changes.count < room; i++)
        if (change_at(distance, i, &change)) *RP_PUSH(host->arena, host->changes) = change;
}

static int compare_changes(const void *a, const void *b)
{
    const rp_value_change *left = a, *right = b;
    int order = RP_COMPARE(rp_double_bits(left->was), rp_double_bits(right->was));
    return order ? order : RP_COMPARE(rp_double_bits(left->is), rp_double_bits(right->is));
}

bool rp_host_gives_back(rp_host_view *host, const rp_distance *upload)
{
    if (!host->changes.count) return false;
    rp_value_change change;
    if (host->sorted < host->changes.count)
        qsort(host->changes.items, host->changes.count, sizeof change, compare_changes);
    host->sorted = host->changes.count;
    for (uint64_t i = 0; i < upload->numbers; i++)
        if (change_at(upload, i, &change) &&
            !bsearch(&change, host->changes.items, host->changes.count, sizeof change,
                     compare_changes))
            return false;
    return true;
}
