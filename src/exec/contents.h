/* Passes over a tensor, chunk by chunk on all cores, whether it is on a device or in a store. */
#ifndef RP_EXEC_CONTENTS_H
#define RP_EXEC_CONTENTS_H

#include "archive/writer.h"
#include "compare/compare.h"
#include "compare/magnitudes.h"
#include "exec/placement.h"

typedef struct {
    rp_type type;
    uint64_t size;
    rp_target *target; /* at `address` on this target, or where that is NULL, */
    uint64_t address;
    rp_store *store; /* `blob` in this store */
    const rp_blob *blob;
    const rp_placement *placement; /* if pointers in it are to read as they were recorded */
} rp_contents;

rp_contents rp_stored_contents(rp_store *store, const rp_blob *blob, rp_type type);

/* Called with the bytes of one chunk, from any thread. */
typedef rp_error *rp_chunk_visitor(void *context, size_t chunk, const void *data, size_t size);
rp_error *rp_contents_visit(const rp_contents *contents, rp_chunk_visitor *visit, void *context);

/* All its bytes. */
rp_error *rp_contents_read(const rp_contents *contents, void *out_bytes);
/* On a target, and as they are. */
rp_error *rp_contents_write(const rp_contents *contents, const void *bytes);

/* The digests of the chunks. A device may find that chunks have those of `likely`, which may be
 * NULL; all others are hashed on the host. */
rp_error *rp_contents_digest(rp_arena *arena, const rp_contents *contents, const rp_blob *likely,
                             rp_blob *out_blob);
/* The digest of the whole, on one core. */
rp_error *rp_contents_sha256(const rp_contents *contents, rp_digest *out_sha256);
/* As rp_fingerprint gives it. */
rp_error *rp_contents_fingerprint(const rp_contents *contents, uint64_t *out_hash);
rp_error *rp_contents_scale(const rp_contents *contents, rp_scale *out_scale);
/* The digests, the SHA-256 and the scale. With a writer, it stores the chunks that `known` lacks.
 */
rp_error *rp_contents_measure(rp_arena *arena, const rp_contents *contents, rp_writer *writer,
                              rp_store *known, rp_values *out_values);

/* Stands for values that were not recorded: nothing equals it, and it has no bytes. */
rp_values rp_no_values(rp_arena *arena, uint64_t size);

/* Different runs of one output. */
typedef RP_LIST(rp_values) rp_runs;

typedef rp_error *rp_chunk_pair_visitor(void *context, size_t chunk, const void *expected,
                                        const void *actual, size_t size);
/* For each run in turn, the chunks in which it is not `expected`; all are in the store. */
rp_error *rp_runs_visit_differing(rp_store *store, const rp_values *expected, rp_runs runs,
                                  rp_chunk_pair_visitor *visit, void *context);

/* Appends a golden like `model` for each run of the output that has most; the rest are omitted. */
void rp_runs_as_goldens(rp_arena *arena, const rp_runs *of_output, rp_golden model,
                        rp_recording *recording);

rp_error *rp_contents_magnitudes(const rp_contents *contents, rp_magnitudes *out_magnitudes);

/* `bound` is the truth's, or NULL. The default rule with no bound gets the typical scale, which
 * takes a pass over the expected data. */
rp_error *rp_output_criterion(rp_store *store, const rp_output *output, const rp_values *expected,
                              const rp_bound *bound, rp_criterion *out_criterion);

/* rp_compare on one chunk of an output. */
rp_error *rp_compare_chunk(rp_criterion criterion, const rp_bound *bound, rp_store *store,
                           size_t chunk, const void *expected, const void *actual,
                           rp_tally *out_tally);

/* The finished tally. `actual_blob` has the digests of `actual`: only chunks that differ are read.
 */
rp_error *rp_contents_compare(const rp_criterion *criterion, const rp_bound *bound, rp_store *store,
                              const rp_blob *expected, const rp_contents *actual,
                              const rp_blob *actual_blob, rp_tally *out_tally);

#endif
