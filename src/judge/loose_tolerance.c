#include "judge/loose_tolerance.h"

#include "exec/contents.h"

#include <string.h>

enum { SAMPLED_CHUNKS = 8, SAMPLES_A_CHUNK = 4096 };

typedef struct {
    rp_arena *arena;
    rp_criterion criterion;
    const rp_bound *bound;
    rp_store *store;
    const rp_blob *blob;
    uint8_t *data, *zeros; /* a chunk each */
} subject;

static rp_error *try_all_zeros(const subject *self, const char **out_warning)
{
    rp_tally tally = {0};
    for (size_t chunk = 0; chunk < self->blob->chunks.count; chunk++) {
        RP_TRY(rp_blob_read_chunk(self->store, self->blob, chunk, self->data));
        rp_tally part;
        RP_TRY(rp_compare_chunk(self->criterion, self->bound, self->store, chunk, self->data,
                                self->zeros, &part));
        rp_tally_merge(&tally, &part);
        /* Only these rules can forgive an element later. */
        rp_rule_kind kind = self->criterion.rule.kind;
        if (tally.bad && kind != RP_RULE_RMS && kind != RP_RULE_NORMS) return NULL;
    }
    rp_tally_finish(&self->criterion, &tally);
    if (tally.bad) return NULL;
    *out_warning = tally.max_ulp == 0
                       ? "all zeros would pass: the expected values are all zero"
                       : rp_format(self->arena, "all zeros would pass: %s is wider than the values",
                                   rp_rule_text(self->arena, &self->criterion.rule));
    return NULL;
}

/* Of a sample, how many elements zeros would fail for. */
typedef struct {
    uint64_t all, nan, caught, not_zero, large;
} census;

static uint64_t count_beyond(const subject *self, size_t count, double atol)
{
    rp_criterion criterion = self->criterion;
    criterion.rule = (rp_rule){.kind = RP_RULE_NEAR, .atol = atol};
    return rp_compare(&criterion, self->data, self->zeros, count, 0).bad;
}

static rp_error *sample_chunk(const subject *self, size_t chunk, census *found)
{
    RP_TRY(rp_blob_read_chunk(self->store, self->blob, chunk, self->data));
    size_t width = rp_type_size(self->criterion.type), count = 0;
    size_t elements = rp_chunk_size(self->blob->size, chunk) / width;
    /* Odd, so that it does not keep to a few columns. */
    size_t stride = elements / SAMPLES_A_CHUNK | 1;
    for (size_t i = 0; i < elements; i += stride)
        memmove(self->data + count++ * width, self->data + i * width, width);
    rp_tally tally = rp_compare(&self->criterion, self->data, self->zeros, count, 0);
    found->all += count;
    found->nan += tally.bad_nan;
    found->caught += tally.bad;
    found->not_zero += count_beyond(self, count, 0);
    found->large += count_beyond(self, count, self->criterion.scale.peak / 2);
    return NULL;
}

static rp_error *try_each_zero(const subject *self, const char **out_warning)
{
    census found = {0};
    size_t chunks = self->blob->chunks.count;
    for (size_t chunk = 0; chunk < chunks; chunk += (chunks - 1) / SAMPLED_CHUNKS + 1)
        RP_TRY(sample_chunk(self, chunk, &found));
    /* The largest are left out of "most", since a mask may fill most of an output. */
    uint64_t missed = found.not_zero - RP_MIN(found.caught, found.not_zero);
    if (2 * found.nan > found.all)
        *out_warning = "most of the expected values are NaN, and any NaN passes for those";
    else if (self->criterion.rule.kind != RP_RULE_DEFAULT &&
             2 * missed > found.not_zero - found.large)
        *out_warning =
            rp_format(self->arena,
                      "beside its largest values, near %.3g, most could be zero and "
                      "still pass %s; give it ulp, or a smaller atol with rtol",
                      self->criterion.scale.peak, rp_rule_text(self->arena, &self->criterion.rule));
    return NULL;
}

rp_error *rp_warn_of_loose_tolerance(const rp_output *output, const rp_values *expected,
                                     const rp_bound *bound, rp_store *store, rp_result *result)
{
    RP_SCRATCH(scratch);
    if (!output->view.range.size || expected->omitted) return NULL;
    size_t longest = rp_chunk_size(output->view.range.size, 0);
    subject self = {scratch, .bound = bound, .store = store, .blob = &expected->blob};
    self.data = RP_NEW(scratch, uint8_t, longest);
    self.zeros = RP_NEW(scratch, uint8_t, longest);
    RP_TRY(rp_output_criterion(store, output, expected, bound, &self.criterion));
    const char *warning = NULL;
    RP_TRY(try_all_zeros(&self, &warning));
    rp_rule_kind kind = self.criterion.rule.kind;
    if (!warning && rp_type_is_float(output->view.type) && kind < RP_RULE_RMS)
        RP_TRY(try_each_zero(&self, &warning));
    if (warning) rp_result_warn(result, "%s: %s", output->name, warning);
    return NULL;
}
