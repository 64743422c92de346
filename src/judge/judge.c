#include "judge/judge.h"

#include "judge/bricks.h"
#include "judge/noise_bound.h"
#include "judge/survey.h"
#include "judge/sweep.h"

#include <inttypes.h>
#include <math.h>

/* Where there is a truth to compare with, a golden's bytes beyond this are not kept. */
#define LARGEST_KEPT_GOLDEN ((uint64_t)1 << 30)

static bool same_bits(const rp_values *values, const rp_blob *blob)
{
    return values && rp_blob_equal(&values->blob, blob);
}

static rp_error *take_first(const rp_judge *judge, rp_output_check *check,
                            const rp_contents *actual)
{
    rp_values *first = &check->first;
    /* The SHA-256 of the whole takes one core, and what an application read back has one. */
    if (judge->writer && check->captured && rp_values_have_bytes(check->truth)) {
        RP_TRY(rp_contents_digest(judge->arena, actual, &check->truth->blob, &first->blob));
        first->sha256 = check->truth->sha256;
        first->scale = check->truth->scale;
        if (same_bits(check->truth, &first->blob)) return NULL;
    }
    if (judge->writer) {
        bool keep = actual->size <= LARGEST_KEPT_GOLDEN || !rp_values_have_bytes(check->truth) ||
                    check->makes_truth;
        RP_TRY(rp_contents_measure(judge->arena, actual, keep ? judge->writer : NULL, judge->store,
                                   first));
        first->omitted = !keep && !same_bits(check->truth, &first->blob);
        return NULL;
    }
    const rp_values *likely = check->golden ? check->golden : check->truth;
    RP_TRY(rp_contents_digest(judge->arena, actual, likely ? &likely->blob : NULL, &first->blob));
    first->omitted = true;
    if (first->blob.chunks.count == 1)
        first->sha256 = first->blob.chunks.items[0];
    else if (same_bits(check->golden, &first->blob))
        first->sha256 = check->golden->sha256;
    else if (same_bits(check->truth, &first->blob))
        first->sha256 = check->truth->sha256;
    else
        return rp_contents_sha256(actual, &first->sha256);
    return NULL;
}

static rp_error *apply_rule(const rp_judge *judge, rp_output_check *check,
                            const rp_values *expected, const rp_contents *actual,
                            const rp_blob *blob, rp_tally *out_tally)
{
    *out_tally = (rp_tally){0};
    if (same_bits(expected, blob)) return NULL;
    if (check->criterion_values != expected)
        RP_TRY(rp_output_criterion(judge->store, &check->output, expected, check->bound,
                                   &check->criterion));
    check->criterion_values = expected;
    return rp_contents_compare(&check->criterion, check->bound, judge->store, &expected->blob,
                               actual, blob, out_tally);
}

/* Plainly wrong, whatever a bound that has grown wide may allow. */
static bool is_far(const rp_criterion *criterion, const rp_tally *tally)
{
    enum { PARTS_OF_RMS = 16, PARTS_OF_PEAK = 4 };
    if (tally->max_ulp <= RP_NOISE_MULTIPLE) return false;
    return PARTS_OF_RMS * rp_tally_rms(tally, criterion->count) > criterion->scale.rms ||
           PARTS_OF_PEAK * tally->errors.absolute > criterion->scale.peak;
}

/* A failure keeps the tally that showed it; a pass keeps the widest. */
rp_error *rp_judge_compare(const rp_judge *judge, rp_output_check *check, const rp_values *expected,
                           const rp_contents *actual, const rp_blob *blob, const char **out_failure)
{
    rp_tally tally;
    RP_TRY(apply_rule(judge, check, expected, actual, blob, &tally));
    *out_failure = tally.bad ? rp_tally_text(judge->arena, &check->criterion, &tally) : NULL;
    check->far |= is_far(&check->criterion, &tally);
    if (check->tally.bad || (!tally.bad && tally.max_ulp <= check->tally.max_ulp)) return NULL;
    check->tally = tally;
    if (!tally.bad) return NULL;
    RP_TRY(rp_survey_errors(judge->arena, judge->store, check, actual, blob));
    if (!check->split) return NULL;
    return rp_find_bad_bricks(judge->arena, judge->store, check, actual, blob, out_failure);
}

/* Untyped bytes are held to their bits, and only described as what the application read. */
static rp_error *describe_as_read(const rp_judge *judge, rp_output_check *check,
                                  const rp_values *expected, const rp_contents *actual,
                                  const rp_blob *blob, const char **failure)
{
    if (check->output.view.type != RP_BYTES || !check->output.read_as || check->as_read)
        return NULL;
    rp_output_check *typed = RP_NEW(judge->arena, rp_output_check, 1);
    typed->output = check->output;
    typed->output.view = rp_output_typed_view(&check->output);
    typed->output.rule = (rp_rule){.kind = RP_RULE_EXACT};
    rp_contents elements = *actual;
    elements.type = typed->output.view.type;
    const char *described;
    RP_TRY(rp_judge_compare(judge, typed, expected, &elements, blob, &described));
    if (!described) return NULL; /* only the bits of NaNs differ */
    check->as_read = typed;
    *failure =
        rp_format(judge->arena, "%s: %s",
                  rp_tensor_text(judge->arena, elements.type, typed->output.view.shape), described);
    return NULL;
}

static rp_error *note_drift(const rp_judge *judge, rp_output_check *check)
{
    const rp_tally *now = &check->tally;
    if (check->verdict >= RP_VERDICT_DRIFT) return NULL;
    const char *reason =
        rp_format(judge->arena, "within tolerance, at most %" PRIu64 " ULP from %s", now->max_ulp,
                  rp_values_have_bytes(check->truth) ? "the reference" : "the golden");
    if (rp_values_have_bytes(check->truth) && rp_values_have_bytes(check->golden)) {
        const rp_blob *blob = &check->golden->blob;
        rp_contents golden = rp_stored_contents(judge->store, blob, check->output.view.type);
        rp_tally before;
        RP_TRY(apply_rule(judge, check, check->truth, &golden, blob, &before));
        const char *how = "as near to it as";
        if (now->errors.squares != before.errors.squares) {
            bool nearer = now->errors.squares < before.errors.squares;
            check->drift = nearer ? RP_DRIFT_NEARER : RP_DRIFT_FURTHER;
            how = nearer ? "nearer to it than" : "further from it than";
        }
        reason = rp_format(judge->arena, "%s, and %s the golden", reason, how);
    }
    rp_output_check_raise(check, RP_VERDICT_DRIFT, reason);
    return NULL;
}

/* With neither a truth nor a golden, runs can only be held to each other. */
static rp_error *judge_alone(const rp_judge *judge, rp_output_check *check,
                             const rp_contents *actual, const rp_blob *blob)
{
    if (!check->makes_truth)
        rp_output_check_raise(check, RP_VERDICT_UNCHECKED,
                              rp_format(judge->arena,
                                        "nothing to compare with: no golden for this device, "
                                        "and no reference (%s)",
                                        check->why_no_truth));
    if (!check->first.varies || check->first.omitted) return NULL;
    const char *failure;
    RP_TRY(rp_judge_compare(judge, check, &check->first, actual, blob, &failure));
    if (failure)
        rp_output_check_raise(
            check, RP_VERDICT_UNSTABLE,
            rp_format(judge->arena, "repeats differ from each other: %s", failure));
    return NULL;
}

static rp_error *judge_bits(const rp_judge *judge, rp_output_check *check,
                            const rp_contents *actual, const rp_blob *blob)
{
    const rp_values *golden = check->golden, *expected = rp_output_check_expected(check);
    bool stable = golden && !golden->varies, identical = stable && same_bits(golden, blob);
    if (stable && golden->fingerprint) {
        uint64_t hash;
        RP_TRY(rp_contents_fingerprint(actual, &hash));
        identical = hash == golden->fingerprint;
    }
    if (stable && check->first.varies && !rp_output_check_follows_variation(check))
        rp_output_check_raise(check, RP_VERDICT_UNSTABLE,
                              "repeats differ from each other, and the golden's did not");
    if (check->sweep)
        return rp_judge_sweep(judge->arena, judge->store, check, actual, stable, identical);
    if (identical && (!judge->recheck || !expected)) return NULL;

    if (check->output.view.type == RP_BYTES && !stable && (golden || check->first.varies)) {
        if (same_bits(golden, blob)) {
            rp_output_check_raise(check, RP_VERDICT_CLOSE, NULL);
            return NULL;
        }
        check->verdict = RP_VERDICT_UNCHECKED;
        check->reason = "varies from run to run, and not as floats do; give it a type and a "
                        "tolerance with accept --rule";
        return NULL;
    }
    if (!expected && stable) {
        rp_output_check_raise(check, RP_VERDICT_MISMATCH,
                              golden->fingerprint
                                  ? "differs from the golden's fingerprint"
                                  : "differs from the golden, whose bytes were not kept");
        return NULL;
    }
    if (!expected) return judge_alone(judge, check, actual, blob);

    const char *failure;
    RP_TRY(rp_judge_compare(judge, check, expected, actual, blob, &failure));
    if (failure) RP_TRY(describe_as_read(judge, check, expected, actual, blob, &failure));
    if (failure)
        rp_output_check_raise(check, RP_VERDICT_MISMATCH, failure);
    else if (!identical && check->far && check->chained &&
             check->criterion.rule.kind == RP_RULE_EACH)
        rp_output_check_raise(
            check, RP_VERDICT_UNCHECKED,
            "far from the reference, yet within the operator's bound, which is too "
            "wide to tell; make inner buffers outputs too, or give it a rule");
    else if (!stable)
        rp_output_check_raise(check, RP_VERDICT_CLOSE, NULL);
    else if (!identical)
        return note_drift(judge, check);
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

rp_error *rp_judge_take_bound(const rp_judge *judge, rp_output_check *check, const rp_ops *ops)
{
    const rp_output *output = &check->output;
    size_t width = rp_type_size(output->view.type);
    if (check->expected) check->bound = check->expected->bound;
    if (check->bound || output->expect_buffer != RP_NONE || !rp_type_has_noise(output->view.type))
        return NULL;
    const double *errors;
    rp_rule rule = rp_ops_bound(ops, output, &errors);
    if (rule.kind == RP_RULE_DEFAULT) return NULL;
    check->bound = RP_NEW(judge->arena, rp_bound, 1);
    check->bound->rule = rule;
    if (rule.kind != RP_RULE_EACH) return NULL;
    check->bound->allowances = RP_NEW(judge->arena, rp_blob, 1);
    return store_allowances(judge, errors, output->view.range.size / width,
                            check->bound->allowances);
}

/* Whether the verdict so far may be wrong, for want of the output's noise or of its other runs. */
static bool needs_review(const rp_output_check *check, const rp_blob *blob)
{
    if (!rp_output_check_has_default_rule(check)) return false;
    const rp_values *expected = rp_output_check_expected(check), *golden = check->golden;
    bool differs = expected && !same_bits(expected, blob);
    if (!rp_output_check_has_reference(check)) {
        if (golden ? golden->varies : check->first.varies) return true;
        if (differs && (rp_output_check_follows_variation(check) || (check->captured && !golden)))
            return true;
    } else if (check->truth->variation) {
        return check->tally.max_ulp > 0;
    }
    if (!expected || check->captured || !rp_type_has_noise(check->output.view.type)) return false;
    /* No noise excuses a NaN or an infinity out of place. */
    if (check->tally.bad) return !isinf(check->tally.worst_badness);
    return check->tally.max_ulp > RP_NOISE_MULTIPLE;
}

static rp_error *keep_for_review(const rp_judge *judge, rp_output_check *check,
                                 const rp_contents *actual, const rp_blob *blob)
{
    if (!judge->open_writer || !(check->kept.count || needs_review(check, blob))) return NULL;
    if (!check->kept.count && !check->first.omitted) {
        *RP_PUSH(judge->arena, check->kept) = check->first;
        if (same_bits(&check->first, blob)) return NULL;
    }
    RP_EACH (run, check->kept)
        if (same_bits(run, blob)) return NULL;
    rp_writer *writer;
    RP_TRY(judge->open_writer(judge->context, &writer));
    return rp_contents_measure(judge->arena, actual, writer, judge->store,
                               RP_PUSH(judge->arena, check->kept));
}

/* Any NaN passes for any other, so a kernel that gives nothing else would pass for ever. */
static rp_error *doubt_nan(const rp_judge *judge, rp_output_check *check, const rp_contents *actual)
{
    const rp_output *output = &check->output;
    const rp_values *expected = rp_output_check_expected(check);
    if (!judge->doubts_nan || !rp_type_is_float(output->view.type) || !actual->size ||
        output->expect || (output->expect_buffer != RP_NONE && check->bound) || check->of_oracle ||
        same_bits(check->golden, &check->first.blob) || check->first.scale.peak > 0 ||
        (expected && expected->scale.peak > 0))
        return NULL;
    rp_magnitudes magnitudes;
    RP_TRY(rp_contents_magnitudes(actual, &magnitudes));
    check->all_nan = magnitudes.nans == actual->size / rp_type_size(output->view.type);
    if (!check->all_nan || rp_verdict_fails(check->verdict)) return NULL;
    check->verdict = RP_VERDICT_UNCHECKED;
    check->reason = "every element is NaN; if that is right, give it an `expect`, or store it "
                    "with --force";
    return NULL;
}

rp_error *rp_judge_run(const rp_judge *judge, rp_output_check *check, const rp_contents *actual)
{
    if (check->seen) {
        RP_SCRATCH(scratch);
        rp_blob blob;
        RP_TRY(rp_contents_digest(scratch, actual, &check->first.blob, &blob));
        if (same_bits(&check->first, &blob)) return NULL;
        check->first.varies = true;
        RP_TRY(judge_bits(judge, check, actual, &blob));
        return keep_for_review(judge, check, actual, &blob);
    }
    RP_TRY(take_first(judge, check, actual));
    const rp_blob *blob = &check->first.blob;
    if (check->poisoned && (!same_bits(check->golden, blob) || rp_poison_is_ordinary(actual->type)))
        RP_TRY(rp_poison_search(judge->arena, actual, false, &check->maybe_unwritten));
    RP_TRY(judge_bits(judge, check, actual, blob));
    check->seen = true;
    RP_TRY(doubt_nan(judge, check, actual));
    return keep_for_review(judge, check, actual, blob);
}

rp_error *rp_judge_stored(const rp_judge *judge, rp_output_check *check, const rp_values *values)
{
    const rp_blob *blob = &values->blob;
    bool is_first = !check->seen;
    if (is_first) check->first = *values;
    check->seen = true;
    bool identical = same_bits(check->golden, blob) && !check->golden->varies;
    if (values->fingerprint ||
        (values->omitted && !identical && !same_bits(rp_output_check_expected(check), blob))) {
        rp_output_check_raise(check, RP_VERDICT_UNCHECKED, "its bytes were not kept");
        return NULL;
    }
    rp_contents actual = rp_stored_contents(judge->store, blob, check->output.view.type);
    RP_TRY(judge_bits(judge, check, &actual, blob));
    return is_first ? doubt_nan(judge, check, &actual) : NULL;
}
