#include "against/uploads.h"

#include "against/precision.h"

#include <inttypes.h>

typedef struct {
    const rp_action *giver;
    const rp_data *data;
    uint64_t reader;
    bool is_taken;
} upload;
typedef RP_LIST(upload) uploads;

static uploads uploads_read(const rp_comparison *self, const rp_stage *stage, size_t side)
{
    const rp_actions *actions = &self->player.stages->sides[side];
    uploads found = {0};
    for (uint64_t i = stage->actions[side].first; i < stage->actions[side].end; i++) {
        const rp_action *reader = &actions->list.items[i];
        for (size_t at = 0; rp_action_computes(reader) && at < reader->inputs.count; at++) {
            if (reader->origins[at].giver == RP_NONE) continue;
            const rp_action *giver = &actions->list.items[reader->origins[at].giver];
            const rp_data *data = actions->program->steps.items[giver->last].data;
            bool is_new = data && giver->first == giver->last && giver->outputs.count == 1 &&
                          rp_type_is_float(giver->outputs.items->type) &&
                          rp_dense_size(giver->outputs.items) == data->blob.size;
            RP_EACH (known, found)
                is_new &= known->giver != giver;
            if (is_new) *RP_PUSH(self->arena, found) = (upload){giver, data, .reader = i};
        }
    }
    return found;
}

static bool is_among(const upload *it, uploads others)
{
    RP_EACH (other, others)
        if (rp_blob_equal(&it->data->blob, &other->data->blob)) return true;
    return false;
}

static bool have_one_layout(const upload *old, const upload *new)
{
    rp_call_tensor tensor = *old->giver->outputs.items;
    tensor.ranges = new->giver->outputs.items->ranges;
    return rp_call_tensor_same_view(&tensor, new->giver->outputs.items);
}

static rp_error *load(const rp_comparison *self, const rp_data *data, uint8_t **out_bytes)
{
    RP_TRY(rp_pool_take(self->pool, data->blob.size, out_bytes));
    for (size_t chunk = 0; chunk < data->blob.chunks.count; chunk++)
        RP_TRY(
            rp_data_read_chunk(self->host.store, data, chunk, *out_bytes + chunk * RP_CHUNK_SIZE));
    return NULL;
}

static rp_error *compare(rp_comparison *self, const upload *old, const upload *new,
                         rp_fault *out_fault)
{
    const rp_call_tensor *tensor = new->giver->outputs.items;
    rp_distance it = {tensor, .precision = rp_type_precision(tensor->type),
                      .size = new->data->blob.size};
    RP_TRY(load(self, old->data, &it.expected));
    RP_TRY(load(self, new->data, &it.actual));
    rp_distance_measure(&it);
    /* Much of it would differ if it were another tensor, which the new calls need for themselves.
     */
    if (!it.differing || (it.differing > it.numbers / 2 && it.error > 0.25)) return NULL;
    const char *reason =
        rp_format(self->arena,
                  "an input was uploaded with other values than the baseline's: %s\n"
                  "it comes from the host, at step %" PRIu64,
                  rp_difference_text(self->arena, &it), new->giver->first);
    *out_fault = rp_fault_of(&self->findings, new->reader, reason, &it, true);
    return NULL;
}

rp_error *rp_judge_uploads(rp_comparison *self, const rp_stage *stage, rp_fault *out_fault)
{
    uploads old = uploads_read(self, stage, RP_BASELINE),
            new = uploads_read(self, stage, RP_SUBJECT);
    RP_EACH (is, new) {
        if (is->giver->first > self->host.first_step || is_among(is, old)) continue;
        RP_EACH (was, old) {
            if (was->is_taken || !have_one_layout(was, is) || is_among(was, new)) continue;
            rp_pool_empty(self->pool);
            RP_TRY(compare(self, was, is, out_fault));
            if (out_fault->reason) return NULL;
            was->is_taken = true;
            break;
        }
    }
    return NULL;
}
