#include "diff/windows.h"

#include "base/text.h"
#include "exec/contents.h"

#include <string.h>

/* Bytes that a step put into a buffer, or that an output shows there. */
typedef struct {
    uint64_t step, offset, size;
    const rp_data *data; /* or NULL, and then: */
    uint64_t output;
} layer;

typedef struct {
    RP_LIST(layer) layers; /* in order of step */
    uint64_t partner;      /* or RP_NONE */
    int64_t agreement; /* pointers into it that the other side has alike, less those it has not */
} buffer_state;

/* An epoch is a count of launches that have partners, and so means the same on both sides. */
typedef struct {
    rp_recording *recording;
    const uint64_t *partner_steps;
    size_t recorded_outputs;
    buffer_state *buffers;
    uint64_t *epoch_of_step;
    rp_indices last_step_of_epoch; /* whose memory is known */
} side;

typedef struct {
    rp_arena *arena;
    rp_store *store, *added;
} matcher;

static side side_of(rp_arena *arena, rp_recording *recording, const uint64_t *partner_steps)
{
    const rp_program *program = &recording->program;
    side it = {recording, partner_steps, program->outputs.count,
               RP_NEW(arena, buffer_state, program->buffers.count),
               .epoch_of_step = RP_NEW(arena, uint64_t, program->steps.count)};
    const rp_output **window_output = RP_NEW(arena, const rp_output *, program->steps.count);
    RP_EACH (output, program->outputs)
        if (output->ends_window && output->after != RP_NONE) window_output[output->after] = output;
    for (size_t i = 0; i < program->buffers.count; i++)
        it.buffers[i].partner = RP_NONE;
    *RP_PUSH(arena, it.last_step_of_epoch) = 0;
    for (uint64_t at = 0; at < program->steps.count; at++) {
        const rp_step *step = &program->steps.items[at];
        const rp_output *output = window_output[at];
        if (step->launch && partner_steps[at] != RP_NONE)
            *RP_PUSH(arena, it.last_step_of_epoch) = at;
        uint64_t epoch = it.epoch_of_step[at] = it.last_step_of_epoch.count - 1;
        const rp_range *range = output ? &output->view.range : step->data ? step->to : NULL;
        if (output) it.last_step_of_epoch.items[epoch] = at;
        if (range)
            *RP_PUSH(arena, it.buffers[range->buffer].layers) =
                (layer){at, range->offset, range->size, output ? NULL : step->data,
                        output ? (uint64_t)(output - program->outputs.items) : RP_NONE};
    }
    return it;
}

static bool are_alike(const rp_buffer *a, const rp_buffer *b)
{
    return rp_buffer_size(a) == rp_buffer_size(b) && !a->variable == !b->variable &&
           (!a->variable || rp_same_text(a->variable->name, b->variable->name));
}

static void pair_if_alike(side *a, side *b, uint64_t ours, uint64_t theirs)
{
    if (a->buffers[ours].partner != RP_NONE || b->buffers[theirs].partner != RP_NONE ||
        !are_alike(&a->recording->program.buffers.items[ours],
                   &b->recording->program.buffers.items[theirs]))
        return;
    a->buffers[ours].partner = theirs;
    b->buffers[theirs].partner = ours;
}

static void compare_pointers(side *a, side *b, const rp_argument *ours, const rp_argument *theirs)
{
    RP_EACH (left, ours->relocations)
        RP_EACH (right, theirs->relocations) {
            if (left->at != right->at) continue;
            if (left->offset == right->offset) pair_if_alike(a, b, left->buffer, right->buffer);
            bool alike =
                left->offset == right->offset && a->buffers[left->buffer].partner == right->buffer;
            a->buffers[left->buffer].agreement += alike ? 1 : -1;
            b->buffers[right->buffer].agreement += alike ? 1 : -1;
        }
}

/* Buffers are numbered by their addresses, which differ from run to run. Padding in a struct can
 * look like a pointer, so a few that disagree are passed over. */
static void pair_buffers(side *a, side *b)
{
    const rp_program *left = &a->recording->program, *right = &b->recording->program;
    for (size_t step = 0; step < left->steps.count; step++) {
        const rp_launch *ours = left->steps.items[step].launch;
        if (!ours || a->partner_steps[step] == RP_NONE) continue;
        const rp_launch *theirs = right->steps.items[a->partner_steps[step]].launch;
        for (size_t i = 0; i < ours->arguments.count && i < theirs->arguments.count; i++)
            compare_pointers(a, b, &ours->arguments.items[i], &theirs->arguments.items[i]);
    }
    for (size_t i = 0; i < left->buffers.count; i++)
        for (size_t k = 0; k < right->buffers.count && a->buffers[i].partner == RP_NONE; k++)
            pair_if_alike(a, b, i, (i + k) % right->buffers.count);
}

static uint64_t partner_buffer(const side *own, const side *other, uint64_t buffer)
{
    uint64_t partner = own->buffers[buffer].partner;
    return partner == RP_NONE || own->buffers[buffer].agreement < 0 ||
                   other->buffers[partner].agreement < 0
               ? RP_NONE
               : partner;
}

static rp_error *overlay(const matcher *self, const rp_data *data, uint64_t offset, rp_range range,
                         uint8_t *bytes)
{
    RP_SCRATCH(scratch);
    uint8_t *chunk = RP_NEW(scratch, uint8_t, rp_chunk_size(data->blob.size, 0));
    for (size_t i = 0; i < data->blob.chunks.count; i++, offset += RP_CHUNK_SIZE) {
        uint64_t start = RP_MAX(offset, range.offset);
        uint64_t end =
            RP_MIN(offset + rp_chunk_size(data->blob.size, i), range.offset + range.size);
        if (start >= end) continue;
        RP_TRY(rp_data_read_chunk(self->store, data, i, chunk));
        memcpy(bytes + (start - range.offset), chunk + (start - offset), end - start);
    }
    return NULL;
}

/* Memory starts as zeros, but a variable with what its module gave it, which no step shows. */
static bool is_known(const side *it, rp_range range, uint64_t step)
{
    if (!it->recording->program.buffers.items[range.buffer].variable) return true;
    for (uint64_t at = range.offset, was = RP_NONE; at < range.offset + range.size;) {
        if (at == was) return false;
        was = at;
        RP_EACH (part, it->buffers[range.buffer].layers)
            if (part->step <= step && part->offset <= at)
                at = RP_MAX(at, part->offset + part->size);
    }
    return true;
}

static rp_error *assemble(const matcher *self, const side *it, const rp_golden *golden,
                          rp_range range, uint64_t step, rp_values *out_values)
{
    uint8_t *bytes = RP_NEW(self->arena, uint8_t, range.size);
    *out_values = (rp_values){.omitted = !is_known(it, range, step)};
    RP_EACH (part, it->buffers[range.buffer].layers) {
        if (part->step > step || part->offset >= range.offset + range.size ||
            range.offset >= part->offset + part->size)
            continue;
        const rp_values *shown = part->data ? NULL : &golden->outputs.items[part->output];
        out_values->varies |= shown && shown->varies;
        out_values->omitted |= shown && shown->omitted;
        if (shown && shown->variation && !shown->variation->any_order)
            out_values->variation = shown->variation;
        if (!out_values->omitted)
            RP_TRY(overlay(self, shown ? &(rp_data){.blob = shown->blob} : part->data, part->offset,
                           range, bytes));
    }
    out_values->blob = rp_memory_store_add(self->added, (rp_bytes){bytes, range.size});
    out_values->sha256 = rp_sha256(bytes, range.size);
    if (out_values->omitted) *out_values = rp_no_values(self->arena, range.size);
    return NULL;
}

/* Gives its index, which is that of a recorded output if there is one of this shape. */
static rp_error *output_for(const matcher *self, side *it, rp_range range, uint64_t epoch,
                            uint64_t *out_index)
{
    RP_EACH (part, it->buffers[range.buffer].layers)
        if (!part->data && part->offset == range.offset && part->size == range.size &&
            it->epoch_of_step[part->step] == epoch) {
            *out_index = part->output;
            return NULL;
        }
    rp_arena *arena = self->arena;
    rp_recording *recording = it->recording;
    uint64_t step = it->last_step_of_epoch.items[epoch];
    *out_index = recording->program.outputs.count;
    rp_output *output = RP_PUSH(arena, recording->program.outputs);
    *output = (rp_output){rp_format(arena, "read.%zu", (size_t)*out_index), .view.range = range,
                          .after = step, .expect_buffer = RP_NONE, .ends_window = true};
    *RP_PUSH(arena, output->view.shape) = range.size;
    if (recording->reference.count)
        *RP_PUSH(arena, recording->reference) = (rp_truth){.missing = "it was not recorded"};
    if (recording->program_rules.count) *RP_PUSH(arena, recording->program_rules) = (rp_rule){0};
    RP_EACH (golden, recording->goldens) {
        rp_values values;
        RP_TRY(assemble(self, it, golden, range, step, &values));
        *RP_PUSH(arena, golden->outputs) = values;
    }
    return NULL;
}

/* The first part of the range that no recorded output shows in that epoch; it may be empty. */
static rp_range first_unshown(const side *it, rp_range range, uint64_t epoch)
{
    uint64_t start = range.offset, end = start + range.size;
    RP_EACH (part, it->buffers[range.buffer].layers) {
        if (part->data || it->epoch_of_step[part->step] != epoch) continue;
        if (part->offset <= start)
            start = RP_MAX(start, part->offset + part->size);
        else
            end = RP_MIN(end, part->offset);
    }
    return (rp_range){range.buffer, start, .size = end > start ? end - start : 0};
}

/* What only B changed. */
static rp_error *add_unshown(const matcher *self, side *a, rp_range range, uint64_t epoch)
{
    for (uint64_t end = range.offset + range.size, index; range.offset < end;) {
        rp_range part = first_unshown(a, range, epoch);
        if (part.size) RP_TRY(output_for(self, a, part, epoch, &index));
        range.offset = part.offset + part.size;
        range.size = end - RP_MIN(end, range.offset);
    }
    return NULL;
}

bool rp_has_window(const rp_program *program)
{
    RP_EACH (output, program->outputs)
        if (output->ends_window) return true;
    return false;
}

static bool ends_window(const rp_output *output)
{
    return output->ends_window && output->after != RP_NONE;
}

rp_error *rp_match_windows(rp_arena *arena, rp_recording *a, rp_recording *b, rp_alignment steps,
                           rp_store *store, rp_indices *partners)
{
    if (!rp_has_window(&a->program) || !rp_has_window(&b->program)) return NULL;
    matcher self = {arena, store, rp_memory_store_new(arena)};
    self.added->next = store->next;
    store->next = self.added;
    side left = side_of(arena, a, steps.in_b), right = side_of(arena, b, steps.in_a);
    pair_buffers(&left, &right);

    for (size_t i = 0; i < right.recorded_outputs; i++) {
        const rp_output *output = &b->program.outputs.items[i];
        rp_range range = output->view.range;
        range.buffer = partner_buffer(&right, &left, range.buffer);
        if (ends_window(output) && range.buffer != RP_NONE)
            RP_TRY(add_unshown(&self, &left, range, right.epoch_of_step[output->after]));
    }
    for (size_t i = 0; i < a->program.outputs.count; i++) {
        const rp_output *output = &a->program.outputs.items[i];
        if (!ends_window(output)) continue;
        uint64_t *partner = i < partners->count ? &partners->items[i] : RP_PUSH(arena, *partners);
        rp_range range = output->view.range;
        range.buffer = partner_buffer(&left, &right, range.buffer);
        *partner = RP_NONE;
        if (range.buffer != RP_NONE)
            RP_TRY(output_for(&self, &right, range, left.epoch_of_step[output->after], partner));
    }
    return NULL;
}
