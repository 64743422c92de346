#include "engine/judge.h"

#include "base/text.h"
#include "engine/progress.h"
#include "engine/survey.h"
#include "engine/sweep.h"
#include "tensor/element.h"

#include <inttypes.h>

#define READS_POISON "depends on a buffer that has no init and was never written"

/* Where there is a truth to compare with, a golden's bytes beyond this are not kept. */
#define LARGEST_KEPT_GOLDEN ((uint64_t)1 << 30)

static bool has_bytes(const rp_values *values)
{
    return values && !values->omitted;
}

static bool same_bits(const rp_values *values, const rp_blob *blob)
{
    return values && rp_blob_equal(&values->blob, blob);
}

static void raise_verdict(rp_watch *watch, rp_verdict verdict, const char *reason)
{
    if (verdict <= watch->verdict) return;
    watch->verdict = verdict;
    watch->reason = reason;
}

static rp_error *take_first(const rp_judge *judge, rp_watch *watch, const rp_contents *actual)
{
    rp_values *first = &watch->first;
    if (judge->writer) {
        bool keep =
            actual->size <= LARGEST_KEPT_GOLDEN || !has_bytes(watch->truth) || watch->makes_truth;
        RP_TRY(rp_contents_measure(judge->arena, actual, keep ? judge->writer : NULL, judge->store,
                                   first));
        first->omitted = !keep && !same_bits(watch->truth, &first->blob);
        return NULL;
    }
    RP_TRY(rp_contents_digest(judge->arena, actual, &first->blob));
    first->omitted = true;
    if (first->blob.chunks.count == 1)
        first->sha256 = first->blob.chunks.items[0];
    else if (same_bits(watch->golden, &first->blob))
        first->sha256 = watch->golden->sha256;
    else if (same_bits(watch->truth, &first->blob))
        first->sha256 = watch->truth->sha256;
    else
        return rp_contents_sha256(actual, &first->sha256);
    return NULL;
}

/* Gives why the bits break the rule, or NULL. */
static rp_error *apply_rule(const rp_judge *judge, const rp_watch *watch, const rp_values *expected,
                            const rp_contents *actual, const rp_blob *blob, rp_tally *out_tally,
                            const char **out_failure)
{
    rp_criterion criterion = rp_output_criterion(&watch->output, expected, watch->bound);
    RP_TRY(rp_contents_compare(&criterion, watch->bound, judge->store, &expected->blob, actual,
                               blob, out_tally));
    *out_failure = out_tally->bad ? rp_tally_text(judge->arena, &criterion, out_tally) : NULL;
    return NULL;
}

/* A failure keeps the tally that showed it; a pass keeps the widest. */
static rp_error *keep_tally(const rp_judge *judge, rp_watch *watch, const rp_values *expected,
                            const rp_contents *actual, const rp_blob *blob, const rp_tally *tally)
{
    if (watch->tally.bad || (!tally->bad && tally->max_ulp <= watch->tally.max_ulp)) return NULL;
    watch->tally = *tally;
    if (!tally->bad) return NULL;
    return rp_survey(judge->arena, &watch->output, watch->bound, judge->store, expected, actual,
                     blob, &watch->survey);
}

static rp_error *note_drift(const rp_judge *judge, rp_watch *watch, const rp_tally *now)
{
    if (watch->verdict >= RP_VERDICT_DRIFT) return NULL;
    const char *reason =
        rp_format(judge->arena, "within tolerance, at most %" PRIu64 " ULP from %s", now->max_ulp,
                  has_bytes(watch->truth) ? "the reference" : "the golden");
    if (has_bytes(watch->truth) && has_bytes(watch->golden)) {
        const rp_blob *blob = &watch->golden->blob;
        rp_contents golden = rp_stored_contents(judge->store, blob, watch->output.type);
        rp_tally before;
        const char *failure;
        RP_TRY(apply_rule(judge, watch, watch->truth, &golden, blob, &before, &failure));
        const char *how = "as near to it as";
        if (now->squared_error != before.squared_error) {
            bool nearer = now->squared_error < before.squared_error;
            watch->drift = nearer ? "nearer" : "further";
            how = nearer ? "nearer to it than" : "further from it than";
        }
        reason = rp_format(judge->arena, "%s, and %s the golden", reason, how);
    }
    raise_verdict(watch, RP_VERDICT_DRIFT, reason);
    return NULL;
}

/* With neither a truth nor a golden, runs can only be held to each other. */
static rp_error *judge_alone(const rp_judge *judge, rp_watch *watch, const rp_contents *actual,
                             const rp_blob *blob)
{
    if (!watch->makes_truth)
        raise_verdict(watch, RP_VERDICT_UNCHECKED,
                      rp_format(judge->arena,
                                "nothing to compare with: no golden for this device, "
                                "and no reference (%s)",
                                watch->why_no_truth));
    if (!watch->first.varies || watch->first.omitted) return NULL;
    rp_tally tally;
    const char *failure;
    RP_TRY(apply_rule(judge, watch, &watch->first, actual, blob, &tally, &failure));
    RP_TRY(keep_tally(judge, watch, &watch->first, actual, blob, &tally));
    if (failure && watch->makes_truth)
        watch->doubt = "it varies from run to run by more than its tolerance";
    else if (failure)
        raise_verdict(watch, RP_VERDICT_UNSTABLE,
                      rp_format(judge->arena, "repeats differ from each other: %s", failure));
    return NULL;
}

static const rp_values *yardstick(const rp_watch *watch)
{
    return has_bytes(watch->truth) ? watch->truth : has_bytes(watch->golden) ? watch->golden : NULL;
}

static rp_error *judge_bits(const rp_judge *judge, rp_watch *watch, const rp_contents *actual,
                            const rp_blob *blob)
{
    const rp_values *golden = watch->golden, *expected = yardstick(watch);
    bool stable = golden && !golden->varies, identical = stable && same_bits(golden, blob);
    if (stable && golden->fingerprint) {
        uint64_t hash;
        RP_TRY(rp_contents_fingerprint(actual, &hash));
        identical = hash == golden->fingerprint;
    }
    if (stable && watch->first.varies)
        raise_verdict(watch, RP_VERDICT_UNSTABLE,
                      "repeats differ from each other, and the golden's did not");
    if (watch->sweep) return rp_judge_sweep(judge, watch, actual, stable, identical);
    if (identical && (!judge->recheck || !expected)) return NULL;

    if (watch->output.type == RP_BYTES && !stable && (golden || watch->first.varies)) {
        watch->verdict = RP_VERDICT_UNCHECKED;
        watch->reason = "varies from run to run; give it a type and a tolerance with accept --rule";
        return NULL;
    }
    if (!expected && stable) {
        raise_verdict(watch, RP_VERDICT_MISMATCH,
                      golden->fingerprint ? "differs from the golden's fingerprint"
                                          : "differs from the golden, whose bytes were not kept");
        return NULL;
    }
    if (!expected) return judge_alone(judge, watch, actual, blob);

    rp_tally tally;
    const char *failure;
    RP_TRY(apply_rule(judge, watch, expected, actual, blob, &tally, &failure));
    RP_TRY(keep_tally(judge, watch, expected, actual, blob, &tally));
    if (failure)
        raise_verdict(watch, RP_VERDICT_MISMATCH, failure);
    else if (!stable)
        raise_verdict(watch, RP_VERDICT_CLOSE, NULL);
    else if (!identical)
        return note_drift(judge, watch, &tally);
    return NULL;
}

static rp_error *store_allowances(const rp_judge *judge, const double *errors, uint64_t count,
                                  rp_blob *out_blob)
{
    RP_SCRATCH(scratch);
    enum { MOST = RP_CHUNK_SIZE / sizeof(rp_allowance) };
    rp_allowance *chunk = RP_NEW(scratch, rp_allowance, RP_MIN(count, MOST));
    out_blob->size = count * sizeof *chunk;
    for (uint64_t first = 0; first < count; first += MOST) {
        size_t length = RP_MIN(count - first, MOST);
        for (size_t i = 0; i < length; i++)
            chunk[i] = rp_allowance_of(errors[first + i]);
        rp_digest *digest = RP_PUSH(judge->arena, out_blob->chunks);
        *digest = rp_sha256(chunk, length * sizeof *chunk);
        RP_TRY(rp_writer_add_chunk(judge->writer, digest, chunk, length * sizeof *chunk, RP_U16));
    }
    return NULL;
}

rp_error *rp_judge_take_bound(const rp_judge *judge, rp_watch *watch, const rp_ops *ops)
{
    const rp_output *output = &watch->output;
    size_t width = rp_type_size(output->type);
    if (watch->expected) watch->bound = watch->expected->bound;
    if (watch->bound || output->expect_buffer != RP_NONE || !rp_type_is_float(output->type) ||
        width < sizeof(rp_allowance))
        return NULL;
    const double *errors;
    rp_rule rule = rp_ops_bound(ops, output, &errors);
    if (rule.kind == RP_RULE_DEFAULT) return NULL;
    watch->bound = RP_NEW(judge->arena, rp_bound, 1);
    watch->bound->rule = rule;
    if (rule.kind != RP_RULE_EACH) return NULL;
    watch->bound->allowances = RP_NEW(judge->arena, rp_blob, 1);
    return store_allowances(judge, errors, output->range.size / width, watch->bound->allowances);
}

rp_error *rp_judge_run(const rp_judge *judge, rp_watch *watch, const rp_contents *actual)
{
    if (watch->seen) {
        RP_SCRATCH(scratch);
        rp_blob blob;
        RP_TRY(rp_contents_digest(scratch, actual, &blob));
        if (same_bits(&watch->first, &blob)) return NULL;
        watch->first.varies = true;
        return judge_bits(judge, watch, actual, &blob);
    }
    RP_TRY(take_first(judge, watch, actual));
    const rp_blob *blob = &watch->first.blob;
    if (watch->poisoned && (!same_bits(watch->golden, blob) || rp_poison_is_ordinary(actual->type)))
        RP_TRY(rp_poison_search(judge->arena, actual, false, &watch->suspects));
    RP_TRY(judge_bits(judge, watch, actual, blob));
    watch->seen = true;
    return NULL;
}

rp_error *rp_judge_stored(const rp_judge *judge, rp_watch *watch, const rp_values *values)
{
    const rp_blob *blob = &values->blob;
    watch->first = *values;
    watch->seen = true;
    bool identical = same_bits(watch->golden, blob) && !watch->golden->varies;
    if (values->fingerprint ||
        (values->omitted && !identical && !same_bits(yardstick(watch), blob))) {
        raise_verdict(watch, RP_VERDICT_UNCHECKED, "its bytes were not kept");
        return NULL;
    }
    rp_contents actual = rp_stored_contents(judge->store, blob, watch->output.type);
    return judge_bits(judge, watch, &actual, blob);
}

bool rp_watch_read_poison(const rp_watch *watch)
{
    return watch->why_no_truth && rp_starts_with(watch->why_no_truth, READS_POISON);
}

static rp_error *judge_second_poison(const rp_judge *judge, rp_watch *watch,
                                     const rp_contents *actual, const rp_blob *blob)
{
    rp_suspects *unwritten = &watch->suspects;
    if (unwritten->count) RP_TRY(rp_poison_search(judge->arena, actual, true, unwritten));
    if (unwritten->count) {
        const char *reason = rp_format(
            judge->arena, "%" PRIu64 " of %" PRIu64 " never written, from element %" PRIu64,
            unwritten->count, actual->size / rp_type_size(actual->type), unwritten->first);
        if (watch->tally.bad > unwritten->count)
            reason = rp_format(judge->arena, "%s; in all, %s", reason, watch->reason);
        watch->verdict = RP_VERDICT_MISMATCH;
        watch->reason = reason;
        return NULL;
    }

    const rp_values *expected = yardstick(watch) ? yardstick(watch) : &watch->first;
    if (expected->omitted && rp_watch_read_poison(watch))
        raise_verdict(watch, RP_VERDICT_MISMATCH, READS_POISON);
    if (expected->omitted || rp_verdict_fails(watch->verdict) || watch->doubt) return NULL;
    rp_tally tally;
    const char *failure;
    RP_TRY(apply_rule(judge, watch, expected, actual, blob, &tally, &failure));
    if (!failure) return NULL;
    RP_TRY(keep_tally(judge, watch, expected, actual, blob, &tally));
    raise_verdict(watch, RP_VERDICT_MISMATCH,
                  rp_format(judge->arena, READS_POISON ": with another poison in it, %s", failure));
    return NULL;
}

rp_error *rp_judge_probe(const rp_judge *judge, rp_watch *watch, const rp_contents *actual,
                         unsigned probe)
{
    RP_SCRATCH(scratch);
    rp_blob blob;
    RP_TRY(rp_contents_digest(scratch, actual, &blob));
    if (same_bits(&watch->first, &blob)) {
        if (probe == RP_PROBE_POISON) watch->suspects.count = 0;
        return NULL;
    }
    watch->moved = true;
    if (probe == RP_PROBE_POISON) return judge_second_poison(judge, watch, actual, &blob);
    if (watch->doubt) return NULL;
    if (probe == RP_PROBE_SHARED)
        watch->doubt = "it depends on uninitialised shared memory or local variables, as when a "
                       "barrier is missing";
    if (probe != RP_PROBE_THREADS && probe != RP_PROBE_BLOCKS) return NULL;

    rp_tally tally;
    const char *failure;
    RP_TRY(apply_rule(judge, watch, &watch->first, actual, &blob, &tally, &failure));
    if (failure)
        watch->doubt = rp_format(judge->arena, "it depends on the order of %s: in reverse, %s",
                                 probe == RP_PROBE_THREADS ? "threads" : "blocks", failure);
    return NULL;
}

json_t *rp_difference_json(rp_type type, const rp_difference *difference)
{
    RP_SCRATCH(scratch);
    return json_pack("{so ss ss ss ss}", "index", rp_json_count(difference->index), "expected",
                     rp_element_text(scratch, type, difference->expected), "actual",
                     rp_element_text(scratch, type, difference->actual), "expected_bits",
                     rp_element_bits(scratch, type, difference->expected), "actual_bits",
                     rp_element_bits(scratch, type, difference->actual));
}

json_t *rp_watch_json(const rp_watch *watch)
{
    const rp_tally *tally = &watch->tally;
    uint64_t unwritten = watch->verdict == RP_VERDICT_MISMATCH ? watch->suspects.count : 0;
    uint64_t bad = tally->bad ? tally->bad : unwritten;
    json_t *entry = json_pack(
        "{so ss ss sb so so so so}", "name", rp_json_text(watch->output.name), "verdict",
        rp_verdict_name(watch->verdict), "sha256", rp_digest_hex(&watch->first.sha256).text,
        "varies", watch->first.varies, "bad", rp_json_count(bad), "bad_nan",
        rp_json_count(tally->bad_nan), "first_bad",
        bad ? rp_json_count(tally->bad ? tally->first.index : watch->suspects.first) : json_null(),
        "max_ulp", rp_json_count(tally->max_ulp));
    if (watch->reason) rp_json_set_text(entry, "reason", watch->reason);
    if (watch->drift) rp_json_set_text(entry, "drift", watch->drift);
    if (watch->sweep) rp_sweep_report(watch, entry);
    if (tally->bad) {
        json_object_set_new(entry, "first", rp_difference_json(watch->output.type, &tally->first));
        json_object_set_new(entry, "worst", rp_difference_json(watch->output.type, &tally->worst));
        json_object_set(entry, "survey", watch->survey);
    }
    return entry;
}
