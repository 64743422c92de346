/* The fingerprints of a run, step by step. */
#ifndef RP_DIFF_FINGERPRINT_TRACE_H
#define RP_DIFF_FINGERPRINT_TRACE_H

#include "archive/recording.h"

/* A fingerprint is a sum over words, so its rise at a step depends only on the words that the step
 * changed. Frameworks keep many tensors in one allocation: the rise is blind to the others. */
typedef struct {
    uint64_t buffer, hash;
    uint64_t rise; /* the hash itself at a buffer's first change */
    bool varies;
} rp_imprint;

typedef struct {
    rp_imprint *items;
    size_t count;
} rp_imprints;

typedef struct {
    rp_imprint *marks;
    size_t *first_of_step; /* with one more for the end */
} rp_fingerprint_trace;

rp_fingerprint_trace rp_fingerprint_trace_new(rp_arena *arena, const rp_program *program,
                                              const rp_golden *golden);

/* Of the steps from `first` up to, and without, `end`. */
rp_imprints rp_fingerprint_trace_span(const rp_fingerprint_trace *trace, uint64_t first,
                                      uint64_t end);
rp_imprints rp_fingerprint_trace_at(const rp_fingerprint_trace *trace, uint64_t step);

/* A mark with the same hash or the same rise, of whichever buffer; or NULL. */
const rp_imprint *rp_imprints_find_like(rp_imprints marks, const rp_imprint *mark);
const rp_imprint *rp_imprints_find_buffer(rp_imprints marks, uint64_t buffer);

#endif
