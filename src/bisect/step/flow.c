#include "bisect/step/flow.h"

#include "base/text.h"
#include "diff/align.h"

rp_span *rp_buffer_spans(rp_arena *arena, const rp_program *program)
{
    bool fixed = rp_program_has_fixed_addresses(program);
    uint64_t end = program->steps.count;
    rp_span *spans = RP_NEW(arena, rp_span, program->buffers.count);
    for (size_t i = 0; i < program->buffers.count; i++)
        spans[i] =
            (rp_span){fixed && !program->buffers.items[i].allocated ? 0 : RP_NONE, fixed ? end : 0};
    for (uint64_t at = 0; at < end; at++) {
        const rp_step *step = &program->steps.items[at];
        RP_SCRATCH(scratch);
        rp_uses uses = rp_step_access(scratch, program, step);
        RP_EACH (use, uses) {
            rp_span *span = &spans[use->view.range.buffer];
            span->first = RP_MIN(span->first, at);
            if (!fixed || step->kind == RP_STEP_FREE) span->last = at;
        }
    }
    RP_EACH (output, program->outputs) {
        rp_span *span = &spans[output->view.range.buffer];
        span->last = RP_MAX(span->last, RP_MIN(output->after, end));
    }
    return spans;
}

rp_strings rp_buffers_across(rp_arena *arena, const rp_program *program, uint64_t cut)
{
    RP_SCRATCH(scratch);
    const rp_span *spans = rp_buffer_spans(scratch, program);
    rp_strings names = {0};
    for (size_t i = 0; i < program->buffers.count; i++)
        if (spans[i].first < cut && spans[i].last >= cut)
            *RP_PUSH(arena, names) = program->buffers.items[i].name;
    return names;
}

rp_strings rp_buffers_within(rp_arena *arena, const rp_program *program, uint64_t first,
                             uint64_t end)
{
    if (rp_program_has_fixed_addresses(program)) return rp_buffers_across(arena, program, end);
    rp_strings names = {0};
    for (uint64_t at = first; at < end; at++) {
        RP_SCRATCH(scratch);
        rp_uses uses = rp_step_access(scratch, program, &program->steps.items[at]);
        RP_EACH (use, uses)
            rp_strings_intern(arena, &names, program->buffers.items[use->view.range.buffer].name);
    }
    return names;
}

/* For each place, whether a buffer that the other program lacks is in use across it. */
static bool *find_blocked(rp_arena *arena, const rp_program *program, const rp_program *other)
{
    bool *blocked = RP_NEW(arena, bool, program->steps.count + 1);
    const rp_span *spans = rp_buffer_spans(arena, program);
    for (size_t i = 0; program != other && i < program->buffers.count; i++) {
        const rp_buffer *buffer = &program->buffers.items[i];
        uint64_t index = rp_program_find_buffer(other, buffer->name);
        const rp_buffer *namesake = index == RP_NONE ? NULL : &other->buffers.items[index];
        if (namesake && namesake->type == buffer->type &&
            rp_shape_equal(namesake->shape, buffer->shape))
            continue;
        for (uint64_t at = spans[i].first; at < spans[i].last; at++)
            blocked[at + 1] = true;
    }
    return blocked;
}

rp_cuts rp_find_cuts(rp_arena *arena, const rp_program *own, const rp_program *good)
{
    RP_SCRATCH(scratch);
    const bool *own_blocked = find_blocked(scratch, own, good);
    const bool *good_blocked = find_blocked(scratch, good, own);
    rp_cut end = {own->steps.count, good->steps.count};
    const uint64_t *partners = end.own == end.good ? NULL : rp_align_steps(scratch, own, good).in_b;
    rp_cuts cuts = {0};
    rp_cut last = *RP_PUSH(arena, cuts);
    for (uint64_t step = 0; step < end.own; step++) {
        uint64_t partner = partners ? partners[step] : step;
        for (uint64_t after = 0; partner != RP_NONE && after < 2; after++) {
            rp_cut cut = {step + after, partner + after};
            bool known = cut.own + cut.good == last.own + last.good ||
                         cut.own + cut.good == end.own + end.good;
            if (!known && !own_blocked[cut.own] && !good_blocked[cut.good])
                last = *RP_PUSH(arena, cuts) = cut;
        }
    }
    *RP_PUSH(arena, cuts) = end;
    return cuts;
}
