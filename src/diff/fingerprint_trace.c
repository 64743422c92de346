#include "diff/fingerprint_trace.h"

rp_fingerprint_trace rp_fingerprint_trace_new(rp_arena *arena, const rp_program *program,
                                              const rp_golden *golden)
{
    RP_SCRATCH(scratch);
    uint64_t *hashes = RP_NEW(scratch, uint64_t, program->buffers.count);
    rp_fingerprint_trace trace = {RP_NEW(arena, rp_imprint, golden->changes.count + 1),
                                  RP_NEW(arena, size_t, program->steps.count + 1)};
    size_t next = 0;
    for (size_t step = 0; step < program->steps.count; step++) {
        for (; next < golden->changes.count && golden->changes.items[next].step == step; next++) {
            const rp_change *change = &golden->changes.items[next];
            trace.marks[next] = (rp_imprint){change->buffer, change->hash,
                                             change->hash - hashes[change->buffer], change->varies};
            hashes[change->buffer] = change->hash;
        }
        trace.first_of_step[step + 1] = next;
    }
    return trace;
}

rp_imprints rp_fingerprint_trace_span(const rp_fingerprint_trace *trace, uint64_t first,
                                      uint64_t end)
{
    size_t from = trace->first_of_step[first];
    return (rp_imprints){trace->marks + from, trace->first_of_step[end] - from};
}

rp_imprints rp_fingerprint_trace_at(const rp_fingerprint_trace *trace, uint64_t step)
{
    return rp_fingerprint_trace_span(trace, step, step + 1);
}

const rp_imprint *rp_imprints_find_like(rp_imprints marks, const rp_imprint *mark)
{
    RP_EACH (other, marks)
        if (other->hash == mark->hash || other->rise == mark->rise) return other;
    return NULL;
}

const rp_imprint *rp_imprints_find_buffer(rp_imprints marks, uint64_t buffer)
{
    RP_EACH (mark, marks)
        if (mark->buffer == buffer) return mark;
    return NULL;
}
