/* The fingerprints of a run, step by step. */
#ifndef RP_DIFF_FINGERPRINT_TRACE_H
#define RP_DIFF_FINGERPRINT_TRACE_H

#include "archive/recording.h"

/* Frameworks keep many tensors in one allocation, which a capture sees as one buffer. */
static inline bool rp_has_pooled_buffers(const rp_program *program)
{
    return program->origin == RP_CAPTURED;
}

/* A fingerprint is a sum over words, so its delta at a step depends only on the words that the step
 * changed, and not on the other tensors of a pooled buffer. */
typedef struct {
    uint64_t buffer, hash;
    uint64_t delta; /* the hash itself at a buffer's first change */
    bool varies;
} rp_trace_entry;

typedef struct {
    rp_trace_entry *items;
    size_t count;
} rp_trace_entries;

typedef struct {
    rp_trace_entry *entries;
    size_t *first_of_step; /* with one more for the end */
} rp_fingerprint_trace;

rp_fingerprint_trace rp_trace_new(rp_arena *arena, const rp_program *program,
                                  const rp_golden *golden);

/* Of the steps from `first` up to, and without, `end`. */
rp_trace_entries rp_trace_span(const rp_fingerprint_trace *trace, uint64_t first, uint64_t end);
rp_trace_entries rp_trace_at(const rp_fingerprint_trace *trace, uint64_t step);

/* An entry with the same hash or the same delta, of whichever buffer; or NULL. */
const rp_trace_entry *rp_trace_find_like(rp_trace_entries entries, const rp_trace_entry *entry);
/* NULL if the step left the buffer as it was. */
const rp_trace_entry *rp_trace_find(const rp_fingerprint_trace *trace, uint64_t step,
                                    uint64_t buffer);

#endif
