#include "capture/tensors.h"

#include "program/calls.h"

#include <string.h>

typedef struct {
    rp_arena *arena;
    const rp_program *program;
    rp_indices live; /* buffers, in order of address */
} placer;

static const rp_buffer *live_buffer(const placer *self, size_t place)
{
    return &self->program->buffers.items[self->live.items[place]];
}

static size_t first_above(const placer *self, uint64_t address)
{
    size_t low = 0, high = self->live.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (live_buffer(self, middle)->address > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void allocate_or_free(placer *self, const rp_step *step)
{
    uint64_t buffer = step->to->buffer;
    if (buffer >= self->program->buffers.count) return;
    size_t at = first_above(self, self->program->buffers.items[buffer].address);
    size_t after = (self->live.count - at) * sizeof buffer;
    if (step->kind == RP_STEP_ALLOCATE) {
        (void)RP_PUSH(self->arena, self->live);
        memmove(&self->live.items[at + 1], &self->live.items[at], after);
        self->live.items[at] = buffer;
    } else if (self->live.items && at && self->live.items[at - 1] == buffer) {
        memmove(&self->live.items[at - 1], &self->live.items[at], after);
        self->live.count--;
    }
}

static void place(placer *self, rp_call_tensor *tensor)
{
    if (!tensor->ranges.count) return;
    uint64_t address = tensor->ranges.items->offset, left = 0;
    if (!rp_call_tensor_span(tensor, &left)) left = 0;
    tensor->ranges.items = RP_NEW(self->arena, rp_range, 1);
    tensor->ranges.count = 0;
    for (size_t at = first_above(self, address); left && at && at <= self->live.count; at++) {
        const rp_buffer *buffer = live_buffer(self, at - 1);
        uint64_t offset = address - buffer->address, whole = rp_buffer_size(buffer);
        if (offset >= whole) break;
        uint64_t size = RP_MIN(left, whole - offset);
        *RP_PUSH(self->arena, tensor->ranges) =
            (rp_range){self->live.items[at - 1], offset, .size = size};
        address += size;
        left -= size;
    }
    if (left) tensor->ranges.count = 0;
}

void rp_place_tensors(rp_arena *arena, rp_program *program)
{
    RP_SCRATCH(scratch);
    if (!program->calls.count) return;
    placer self = {.arena = arena, .program = program};
    rp_call_events events = rp_call_events_new(scratch, program);
    for (size_t step = 0; step < program->steps.count; step++) {
        if (program->steps.items[step].kind <= RP_STEP_FREE)
            allocate_or_free(&self, &program->steps.items[step]);
        RP_EACH_CALL (call, events, begin, step)
            RP_EACH (input, program->calls.items[call].inputs)
                place(&self, input);
        RP_EACH_CALL (call, events, end, step)
            RP_EACH (output, program->calls.items[call].outputs)
                place(&self, output);
    }
}

/* In the order in which its axes lie in memory. */
static rp_shape shape_in_memory(rp_arena *arena, const rp_call_tensor *tensor)
{
    rp_shape shape = tensor->shape;
    rp_indices strides = tensor->strides;
    RP_UNSHARE(arena, shape);
    RP_UNSHARE(arena, strides);
    for (size_t a = 0; a < shape.count; a++)
        for (size_t b = a + 1; b < shape.count; b++) {
            if (shape.items[a] == 1 || shape.items[b] == 1 || strides.items[a] > strides.items[b])
                continue;
            uint64_t length = shape.items[a], stride = strides.items[a];
            shape.items[a] = shape.items[b], strides.items[a] = strides.items[b];
            shape.items[b] = length, strides.items[b] = stride;
        }
    return shape;
}

static rp_read_as *type_in_call(rp_arena *arena, const rp_call *call, rp_range read)
{
    RP_EACH (input, call->inputs) {
        if (!rp_call_tensor_fills(input, read)) continue;
        rp_read_as *found = RP_NEW(arena, rp_read_as, 1);
        *found = (rp_read_as){input->type, .shape = shape_in_memory(arena, input)};
        return found;
    }
    return NULL;
}

void rp_type_read_backs(rp_arena *arena, rp_program *program)
{
    RP_SCRATCH(scratch);
    const uint64_t *calls = rp_calls_of_steps(scratch, program);
    RP_EACH (output, program->outputs)
        for (uint64_t call = calls[output->after]; call != RP_NONE && !output->read_as;
             call = program->calls.items[call].parent)
            output->read_as = type_in_call(arena, &program->calls.items[call], output->view.range);
}
