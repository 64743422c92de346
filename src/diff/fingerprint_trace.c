#include "diff/fingerprint_trace.h"

rp_fingerprint_trace rp_trace_new(rp_arena *arena, const rp_program *program,
                                  const rp_golden *golden)
{
    RP_SCRATCH(scratch);
    uint64_t *hashes = RP_NEW(scratch, uint64_t, program->buffers.count);
    rp_fingerprint_trace trace = {RP_NEW(arena, rp_trace_entry, golden->changes.count + 1),
                                  RP_NEW(arena, size_t, program->steps.count + 1)};
    size_t next = 0;
    for (size_t step = 0; step < program->steps.count; step++) {
        for (; next < golden->changes.count && golden->changes.items[next].step == step; next++) {
            const rp_change *change = &golden->changes.items[next];
            trace.entries[next] =
                (rp_trace_entry){change->buffer, change->hash,
                                 change->hash - hashes[change->buffer], change->varies};
            hashes[change->buffer] = change->hash;
        }
        trace.first_of_step[step + 1] = next;
    }
    return trace;
}

rp_trace_entries rp_trace_span(const rp_fingerprint_trace *trace, uint64_t first, uint64_t end)
{
    size_t from = trace->first_of_step[first];
    return (rp_trace_entries){trace->entries + from, trace->first_of_step[end] - from};
}

rp_trace_entries rp_trace_at(const rp_fingerprint_trace *trace, uint64_t step)
{
    return rp_trace_span(trace, step, step + 1);
}

const rp_trace_entry *rp_trace_find_like(rp_trace_entries entries, const rp_trace_entry *entry)
{
    RP_EACH (other, entries)
        if (other->hash == entry->hash || other->delta == entry->delta) return other;
    return NULL;
}

const rp_trace_entry *rp_trace_find(const rp_fingerprint_trace *trace, uint64_t step,
                                    uint64_t buffer)
{
    rp_trace_entries entries = rp_trace_at(trace, step);
    RP_EACH (entry, entries)
        if (entry->buffer == buffer) return entry;
    return NULL;
}
