#include "program/calls.h"

#include <math.h>
#include <string.h>

uint64_t *rp_all_none(rp_arena *arena, size_t count)
{
    return memset(RP_NEW(arena, uint64_t, count), 0xff, count * sizeof(uint64_t));
}

rp_call_span *rp_call_spans(rp_arena *arena, const rp_program *program)
{
    rp_call_span *spans = RP_NEW(arena, rp_call_span, program->calls.count);
    for (size_t i = 0; i < program->calls.count; i++) {
        rp_indices steps = program->calls.items[i].steps;
        spans[i] = steps.count ? (rp_call_span){steps.items[0], steps.items[steps.count - 1]}
                               : (rp_call_span){RP_NONE, 0};
    }
    for (size_t i = program->calls.count; i--;) {
        uint64_t parent = program->calls.items[i].parent;
        if (parent == RP_NONE) continue;
        spans[parent].first = RP_MIN(spans[parent].first, spans[i].first);
        spans[parent].last = RP_MAX(spans[parent].last, spans[i].last);
    }
    return spans;
}

uint64_t *rp_calls_of_steps(rp_arena *arena, const rp_program *program)
{
    uint64_t *calls = rp_all_none(arena, program->steps.count);
    for (size_t i = 0; i < program->calls.count; i++)
        RP_EACH (step, program->calls.items[i].steps)
            calls[*step] = i;
    return calls;
}

uint64_t rp_call_of_step(const rp_program *program, uint64_t step)
{
    for (size_t i = 0; i < program->calls.count; i++)
        RP_EACH (own, program->calls.items[i].steps)
            if (*own == step) return i;
    return RP_NONE;
}

rp_indices *rp_call_steps(rp_arena *arena, const rp_program *program)
{
    RP_SCRATCH(scratch);
    rp_indices *steps = RP_NEW(arena, rp_indices, program->calls.count);
    const uint64_t *calls = rp_calls_of_steps(scratch, program);
    for (size_t step = 0; step < program->steps.count; step++)
        for (uint64_t call = calls[step]; call != RP_NONE; call = program->calls.items[call].parent)
            *RP_PUSH(arena, steps[call]) = step;
    return steps;
}

rp_call_events rp_call_events_new(rp_arena *arena, const rp_program *program)
{
    RP_SCRATCH(scratch);
    size_t steps = program->steps.count, calls = program->calls.count;
    const rp_call_span *spans = rp_call_spans(scratch, program);
    rp_call_events events = {rp_all_none(arena, steps), rp_all_none(arena, steps),
                             rp_all_none(arena, calls), rp_all_none(arena, calls)};
    for (size_t i = calls; i--;) {
        if (spans[i].first == RP_NONE) continue;
        events.next_to_begin[i] = events.first_to_begin[spans[i].first];
        events.first_to_begin[spans[i].first] = i;
    }
    for (size_t i = 0; i < calls; i++) {
        if (spans[i].first == RP_NONE) continue;
        events.next_to_end[i] = events.first_to_end[spans[i].last];
        events.first_to_end[spans[i].last] = i;
    }
    return events;
}

bool rp_call_tensor_span(const rp_call_tensor *tensor, uint64_t *out_size)
{
    uint64_t elements = 1, reach;
    *out_size = 0;
    RP_EACH (length, tensor->shape)
        if (!*length) return true;
    for (size_t i = 0; i < tensor->shape.count; i++)
        if (__builtin_mul_overflow(tensor->shape.items[i] - 1, tensor->strides.items[i], &reach) ||
            __builtin_add_overflow(elements, reach, &elements))
            return false;
    return !__builtin_mul_overflow(elements, rp_type_size(tensor->type), out_size) &&
           *out_size <= INT64_MAX;
}

rp_call_tensor *rp_flat_tensor(rp_arena *arena, const char *name, rp_type type,
                               const rp_range *range)
{
    rp_call_tensor *tensor = RP_NEW(arena, rp_call_tensor, 1);
    *tensor = (rp_call_tensor){name, type, .ranges = {(rp_range *)range, 1, 1}};
    *RP_PUSH(arena, tensor->shape) = range->size / rp_type_size(type);
    *RP_PUSH(arena, tensor->strides) = 1;
    return tensor;
}

bool rp_call_tensor_is_dense(const rp_call_tensor *tensor)
{
    uint64_t span, size;
    return rp_call_tensor_span(tensor, &span) &&
           rp_tensor_size(tensor->type, tensor->shape, &size) && size == span;
}

static bool is_same_range(const rp_range *a, const rp_range *b)
{
    return a->buffer == b->buffer && a->offset == b->offset && a->size == b->size;
}

bool rp_call_tensor_fills(const rp_call_tensor *tensor, rp_range range)
{
    return tensor->ranges.count == 1 && is_same_range(tensor->ranges.items, &range) &&
           rp_call_tensor_is_dense(tensor);
}

bool rp_call_tensor_touches(const rp_call_tensor *tensor, const rp_range *other)
{
    RP_EACH (own, tensor->ranges)
        if (own->buffer == other->buffer && own->offset < other->offset + other->size &&
            other->offset < own->offset + own->size)
            return true;
    return false;
}

bool rp_call_tensors_overlap(const rp_call_tensor *a, const rp_call_tensor *b)
{
    RP_EACH (range, b->ranges)
        if (rp_call_tensor_touches(a, range)) return true;
    return false;
}

bool rp_call_tensor_same_view(const rp_call_tensor *a, const rp_call_tensor *b)
{
    bool same = a->type == b->type && a->ranges.count == b->ranges.count;
    for (size_t i = 0; same && i < a->ranges.count; i++)
        same = is_same_range(&a->ranges.items[i], &b->ranges.items[i]);
    same = same && rp_shape_equal(a->shape, b->shape);
    for (size_t i = 0; same && i < a->shape.count; i++)
        same = a->shape.items[i] == 1 || a->strides.items[i] == b->strides.items[i];
    return same;
}

const rp_call_tensor *rp_call_find_tensor(rp_call_tensors tensors, const char *name)
{
    RP_EACH (tensor, tensors)
        if (rp_same_text(tensor->name, name)) return tensor;
    return NULL;
}

const rp_attribute *rp_call_find_argument(const rp_call *call, const char *name)
{
    RP_EACH (argument, call->arguments)
        if (rp_same_text(argument->name, name)) return argument;
    return NULL;
}

const char *rp_call_operator(rp_arena *arena, const rp_call *call)
{
    if (!rp_starts_with(call->name, "aten::")) return NULL;
    const char *name = call->name + strlen("aten::");
    return rp_ends_with(name, "_") ? rp_copy(arena, name, strlen(name) - 1) : name;
}

double rp_attribute_number(const rp_attribute *argument, double otherwise)
{
    if (!argument) return otherwise;
    if (argument->reals.count) return *argument->reals.items;
    return argument->integers.count ? (double)*argument->integers.items : NAN;
}
