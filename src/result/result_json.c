#include "result/result_json.h"

/* A verdict that this release does not know must not pass. */
#define VERDICT(type)                                                                              \
    RP_JSON_NAME(type, "verdict", verdict, RP_VERDICT_NAMES, RP_ALWAYS, .unset = RP_VERDICT_ERROR)

static const char *const DRIFT_NAMES[] = {NULL, "nearer", "further"};
static const char *const FOUND_NAMES[] = {NULL, "fault", "change"};

// clang-format off
static const rp_json_table bad_element = RP_JSON_TABLE(rp_bad_element,
    RP_JSON_VALUE(rp_bad_element, "index", index, RP_ALWAYS),
    RP_JSON_VALUE(rp_bad_element, "expected", expected, RP_ALWAYS),
    RP_JSON_VALUE(rp_bad_element, "actual", actual, RP_ALWAYS),
    RP_JSON_VALUE(rp_bad_element, "expected_bits", expected_bits, RP_ALWAYS),
    RP_JSON_VALUE(rp_bad_element, "actual_bits", actual_bits, RP_ALWAYS),
    RP_JSON_VALUES(rp_bad_element, "inputs", inputs, RP_IF_SET),
    RP_JSON_VALUES(rp_bad_element, "input_bits", input_bits, RP_IF_SET));

static const rp_json_table survey = RP_JSON_TABLE(rp_survey,
    RP_JSON_VALUE(rp_survey, "type", type, RP_ALWAYS),
    RP_JSON_VALUES(rp_survey, "shape", shape, RP_ALWAYS),
    RP_JSON_VALUE(rp_survey, "elements", elements, RP_ALWAYS),
    RP_JSON_VALUES(rp_survey, "good_by_ulp", good_by_ulp, RP_ALWAYS),
    RP_JSON_VALUES(rp_survey, "bad_by_ulp", bad_by_ulp, RP_ALWAYS),
    RP_JSON_VALUE(rp_survey, "width", width, RP_ALWAYS),
    RP_JSON_VALUES(rp_survey, "cell", cell, RP_ALWAYS),
    RP_JSON_VALUES(rp_survey, "map", map, RP_ALWAYS));

static const rp_json_table bad_brick = RP_JSON_TABLE(rp_bad_brick,
    RP_JSON_VALUE(rp_bad_brick, "brick", brick, RP_ALWAYS),
    RP_JSON_VALUE(rp_bad_brick, "rank", rank, RP_ALWAYS),
    RP_JSON_VALUE(rp_bad_brick, "host", host, RP_IF_SET),
    RP_JSON_INDEX(rp_bad_brick, "dev", device, RP_IF_SET),
    RP_JSON_VALUE(rp_bad_brick, "bad", bad, RP_IF_SET));

#define T rp_output_result
static const rp_json_table output = RP_JSON_OPEN_TABLE(T,
    RP_JSON_VALUE(T, "name", name, RP_ALWAYS),
    VERDICT(T),
    RP_JSON_VALUE(T, "sha256", sha256, RP_ALWAYS),
    RP_JSON_VALUE(T, "varies", varies, RP_ALWAYS),
    RP_JSON_VALUE(T, "bad", bad, RP_ALWAYS),
    RP_JSON_VALUE(T, "bad_nan", bad_nan, RP_ALWAYS),
    RP_JSON_INDEX(T, "first_bad", first_bad, RP_OR_NULL),
    RP_JSON_VALUE(T, "max_ulp", max_ulp, RP_ALWAYS),
    RP_JSON_VALUE(T, "reason", reason, RP_IF_SET),
    RP_JSON_NAME(T, "drift", drift, DRIFT_NAMES, RP_IF_SET),
    RP_JSON_VALUE(T, "inferred_type", inferred_type, RP_IF_SET),
    RP_JSON_VALUE(T, "read_in", read_in, RP_IF_SET),
    RP_JSON_VALUE(T, "all_nan", all_nan, RP_IF_SET),
    RP_JSON_VALUE(T, "noise_unmeasured", noise_unmeasured, RP_IF_SET),
    RP_JSON_VALUE(T, "max_abs_error", max_abs_error, RP_IF(T, has_errors)),
    RP_JSON_VALUE(T, "max_rel_error", max_rel_error, RP_IF(T, has_errors)),
    RP_JSON_VALUE(T, "rms_error", rms_error, RP_IF(T, has_errors)),
    RP_JSON_POINTER(T, "first", first, bad_element, RP_IF_SET),
    RP_JSON_POINTER(T, "worst", worst, bad_element, RP_IF_SET),
    RP_JSON_POINTER(T, "survey", survey, survey, RP_IF_SET),
    RP_JSON_OBJECTS(T, "bad_bricks", bad_bricks, bad_brick, RP_IF_SET),
    RP_JSON_POINTER(T, "source_brick", source_brick, bad_brick, RP_IF_SET),
    RP_JSON_VALUE(T, "cases", cases, RP_IF(T, is_sweep)),
    RP_JSON_VALUE(T, "allowed_ulp", allowed_ulp, RP_IF(T, is_sweep)));
#undef T

static const rp_json_table seconds = RP_JSON_TABLE(rp_seconds,
    RP_JSON_VALUE(rp_seconds, "setup", setup, RP_ALWAYS),
    RP_JSON_VALUE(rp_seconds, "run", run, RP_ALWAYS),
    RP_JSON_VALUE(rp_seconds, "golden", golden, RP_IF(rp_seconds, has_golden)));

static const rp_json_table slowdown = RP_JSON_TABLE(rp_slowdown,
    RP_JSON_VALUE(rp_slowdown, "step", step, RP_ALWAYS),
    RP_JSON_VALUE(rp_slowdown, "all_steps", all_steps, RP_ALWAYS),
    RP_JSON_VALUE(rp_slowdown, "seconds", seconds, RP_ALWAYS),
    RP_JSON_VALUE(rp_slowdown, "golden", golden, RP_ALWAYS),
    RP_JSON_VALUE(rp_slowdown, "spread", spread, RP_ALWAYS));

#define T rp_library_calls
static const rp_json_table library_calls = RP_JSON_TABLE(T,
    RP_JSON_VALUE(T, "total", total, RP_ALWAYS),
    RP_JSON_VALUE(T, "tested", tested, RP_ALWAYS),
    RP_JSON_VALUE(T, "changed", changed, RP_ALWAYS),
    VERDICT(T),
    RP_JSON_VALUE(T, "reason", reason, RP_IF_SET),
    RP_JSON_INDEX(T, "call", call, RP_IF_SET));
#undef T

static const rp_json_table untested = RP_JSON_TABLE(rp_untested,
    RP_JSON_VALUE(rp_untested, "what", what, RP_ALWAYS),
    RP_JSON_VALUE(rp_untested, "why", why, RP_ALWAYS),
    RP_JSON_VALUE(rp_untested, "calls", calls, RP_IF_SET),
    RP_JSON_VALUE(rp_untested, "launches", launches, RP_IF_SET),
    RP_JSON_VALUE(rp_untested, "command", command, RP_IF_SET));

#define T rp_reproducibility
const rp_json_table rp_reproducibility_json = RP_JSON_TABLE(T,
    RP_JSON_INDEX(T, "step", step, RP_IF_SET),
    RP_JSON_VALUE(T, "target", target, RP_IF_SET),
    RP_JSON_VALUE(T, "operator", op, RP_ALWAYS),
    RP_JSON_VALUE(T, "algorithm", algorithm, RP_OR_NULL),
    RP_JSON_VALUE(T, "steps", steps, RP_IF_SET),
    RP_JSON_VALUE(T, "reproducible", reproducible, RP_NULL_UNLESS(T, known)),
    RP_JSON_VALUE(T, "compared", compared, RP_ALWAYS),
    RP_JSON_VALUE(T, "differing", differing, RP_ALWAYS),
    RP_JSON_VALUE(T, "elements", elements, RP_IF(T, measured)),
    RP_JSON_VALUE(T, "max_ulp", max_ulp, RP_IF(T, measured)),
    RP_JSON_VALUE(T, "max_difference", max_difference, RP_IF(T, measured)));
#undef T

const rp_json_table rp_fact_json = RP_JSON_TABLE(rp_pair,
    RP_JSON_VALUE(rp_pair, "what", name, RP_ALWAYS),
    RP_JSON_VALUE(rp_pair, "value", value, RP_ALWAYS));

static const rp_json_table stack_change = RP_JSON_TABLE(rp_stack_change,
    RP_JSON_VALUE(rp_stack_change, "what", what, RP_ALWAYS),
    RP_JSON_VALUE(rp_stack_change, "before", before, RP_OR_NULL),
    RP_JSON_VALUE(rp_stack_change, "after", after, RP_OR_NULL));

static const rp_json_table application = RP_JSON_TABLE(rp_application_end,
    RP_JSON_INDEX(rp_application_end, "status", status, RP_IF_SET),
    RP_JSON_INDEX(rp_application_end, "signal", signal, RP_IF_SET),
    RP_JSON_VALUE(rp_application_end, "seconds", seconds, RP_ALWAYS),
    RP_JSON_VALUE(rp_application_end, "launches", launches, RP_ALWAYS));

static const rp_json_table disagreement = RP_JSON_TABLE(rp_disagreement,
    RP_JSON_VALUE(rp_disagreement, "with", with, RP_ALWAYS),
    RP_JSON_VALUE(rp_disagreement, "of", of, RP_ALWAYS));

static const rp_json_table kernel_change = RP_JSON_TABLE(rp_kernel_change,
    RP_JSON_VALUE(rp_kernel_change, "kernel", kernel, RP_ALWAYS),
    RP_JSON_NAME(rp_kernel_change, "change", kind, RP_KERNEL_CHANGE_NAMES, RP_ALWAYS));

static const rp_json_table tried_stack = RP_JSON_TABLE(rp_tried_stack,
    RP_JSON_VALUE(rp_tried_stack, "name", name, RP_ALWAYS),
    VERDICT(rp_tried_stack),
    RP_JSON_VALUE(rp_tried_stack, "reason", reason, RP_ALWAYS),
    RP_JSON_VALUE(rp_tried_stack, "same_as", same_as, RP_IF_SET));

static const rp_json_table named_call = RP_JSON_TABLE(rp_named_call,
    RP_JSON_VALUE(rp_named_call, "index", index, RP_ALWAYS),
    RP_JSON_VALUE(rp_named_call, "name", name, RP_ALWAYS),
    RP_JSON_VALUE(rp_named_call, "scope", scope, RP_ALWAYS),
    RP_JSON_VALUE(rp_named_call, "source", source, RP_ALWAYS));

static const rp_json_table call_kind = RP_JSON_TABLE(rp_call_kind,
    RP_JSON_VALUE(rp_call_kind, "name", name, RP_ALWAYS),
    RP_JSON_VALUE(rp_call_kind, "checked", checked, RP_ALWAYS),
    RP_JSON_VALUE(rp_call_kind, "changed", changed, RP_IF_SET),
    RP_JSON_VALUE(rp_call_kind, "wrong", wrong, RP_ALWAYS),
    RP_JSON_VALUE(rp_call_kind, "unchecked_share", unchecked_share, RP_ALWAYS),
    RP_JSON_VALUE(rp_call_kind, "allowance_used", allowance_used, RP_ALWAYS));

static const rp_json_table call_error = RP_JSON_TABLE(rp_call_error,
    RP_JSON_VALUE(rp_call_error, "index", index, RP_ALWAYS),
    RP_JSON_VALUE(rp_call_error, "name", name, RP_ALWAYS),
    RP_JSON_VALUE(rp_call_error, "scope", scope, RP_ALWAYS),
    RP_JSON_VALUE(rp_call_error, "error", error, RP_ALWAYS),
    RP_JSON_VALUE(rp_call_error, "noise_ratio", noise_ratio, RP_IF_SET));

#define T rp_call_counts
static const rp_json_table call_counts = RP_JSON_TABLE(T,
    RP_JSON_VALUE(T, "total", total, RP_ALWAYS),
    RP_JSON_VALUE(T, "checked", checked, RP_ALWAYS),
    RP_JSON_VALUE(T, "changed", changed, RP_ALWAYS),
    RP_JSON_VALUE(T, "wrong", wrong, RP_ALWAYS),
    RP_JSON_VALUE(T, "checked_share", checked_share, RP_IF(T, is_timed)),
    RP_JSON_OBJECTS(T, "kinds", kinds, call_kind, RP_ALWAYS),
    RP_JSON_OBJECTS(T, "errors", errors, call_error, RP_IF_SET),
    RP_JSON_POINTER(T, "tensor", tensor, output, RP_IF_SET));
#undef T

#define T rp_finding
static const rp_json_table finding = RP_JSON_TABLE(T,
    RP_JSON_VALUE(T, "baseline", baseline, RP_IF_SET),
    RP_JSON_INDEX(T, "baseline_step", baseline_step, RP_IF_SET),
    RP_JSON_OBJECTS(T, "kernel_changes", kernel_changes, kernel_change, RP_IF(T, compared_kernels)),
    RP_JSON_OBJECTS(T, "sampled_errors", sampled_errors, call_error, RP_IF_SET),
    RP_JSON_VALUE(T, "departs", departs, RP_IF_SET),
    RP_JSON_VALUE(T, "previous", previous, RP_IF_SET),
    /* A kind of finding that this release does not know must still fail. */
    RP_JSON_NAME(T, "found", found, FOUND_NAMES, RP_IF_SET, .if_unknown = RP_FOUND_FAULT),
    RP_JSON_VALUE(T, "finding", summary, RP_IF_SET),
    RP_JSON_VALUE(T, "confirmed", confirmed, RP_IF(T, rerun)),
    RP_JSON_NAME(T, "cause", diagnosis, RP_DIAGNOSIS_NAMES, RP_IF_SET),
    RP_JSON_VALUES(T, "evidence", evidence, RP_IF_SET),
    RP_JSON_VALUE(T, "shape", error_pattern, RP_IF_SET),
    RP_JSON_INDEX(T, "runs", runs, RP_IF_SET),
    RP_JSON_VALUE(T, "reproducer", reproducer, RP_IF_SET),
    RP_JSON_VALUE(T, "call_folder", call_folder, RP_IF_SET),
    RP_JSON_VALUE(T, "first_bad_stack", first_bad_stack, RP_IF_SET),
    RP_JSON_VALUE(T, "last_good_stack", last_good_stack, RP_IF_SET),
    RP_JSON_VALUE(T, "mended_stack", mended_stack, RP_IF_SET),
    RP_JSON_VALUES(T, "stack_range", stack_range, RP_IF_SET),
    RP_JSON_VALUE(T, "next_stack", next_stack, RP_IF_SET),
    RP_JSON_OBJECTS(T, "stacks", stacks, tried_stack, RP_IF_SET));
#undef T

static const rp_json_table wrong_byte = RP_JSON_TABLE(rp_wrong_byte,
    RP_JSON_VALUE(rp_wrong_byte, "buffer", buffer, RP_ALWAYS),
    RP_JSON_VALUE(rp_wrong_byte, "offset", offset, RP_ALWAYS),
    RP_JSON_VALUE(rp_wrong_byte, "expected", expected, RP_ALWAYS),
    RP_JSON_VALUE(rp_wrong_byte, "actual", actual, RP_ALWAYS));

static const rp_json_table wrong_run = RP_JSON_TABLE(rp_wrong_run,
    RP_JSON_VALUE(rp_wrong_run, "run", run, RP_ALWAYS),
    RP_JSON_VALUE(rp_wrong_run, "step", step, RP_ALWAYS),
    RP_JSON_VALUE(rp_wrong_run, "traced", traced, RP_ALWAYS),
    RP_JSON_VALUE(rp_wrong_run, "pages", pages, RP_ALWAYS),
    RP_JSON_VALUE(rp_wrong_run, "bits", bits, RP_IF_SET),
    RP_JSON_OBJECTS(rp_wrong_run, "bytes", bytes, wrong_byte, RP_IF_SET));

static const rp_json_table wrong_step = RP_JSON_TABLE(rp_wrong_step,
    RP_JSON_INDEX(rp_wrong_step, "step", step, RP_OR_NULL),
    RP_JSON_VALUE(rp_wrong_step, "runs", runs, RP_ALWAYS),
    RP_JSON_VALUE(rp_wrong_step, "may_vary", may_vary, RP_IF_SET),
    RP_JSON_VALUE(rp_wrong_step, "devices", devices, RP_IF_SET));

#define T rp_soak
static const rp_json_table soak = RP_JSON_TABLE(T,
    RP_JSON_VALUE(T, "runs", runs, RP_ALWAYS),
    RP_JSON_VALUE(T, "wrong_runs", wrong_runs, RP_ALWAYS),
    RP_JSON_VALUE(T, "seconds", seconds, RP_ALWAYS),
    RP_JSON_VALUE(T, "compared_steps", compared_steps, RP_ALWAYS),
    RP_JSON_VALUE(T, "varying_steps", varying_steps, RP_ALWAYS),
    RP_JSON_VALUES(T, "varying", varying, RP_IF_SET),
    RP_JSON_OBJECTS(T, "wrong_steps", wrong_steps, wrong_step, RP_IF_SET),
    RP_JSON_OBJECTS(T, "examples", examples, wrong_run, RP_IF_SET),
    RP_JSON_VALUE(T, "afresh", afresh, RP_IF_SET),
    RP_JSON_VALUE(T, "replays", replays, RP_IF_SET),
    RP_JSON_VALUES(T, "digests", digests, RP_IF_SET));
#undef T

#define T rp_find
static const rp_json_table find = RP_JSON_TABLE(T,
    RP_JSON_NAME(T, "state", state, RP_FIND_STATE_NAMES, RP_ALWAYS),
    RP_JSON_VALUE(T, "kernels", kernels, RP_ALWAYS),
    RP_JSON_VALUE(T, "program", program, RP_IF_SET),
    RP_JSON_VALUE(T, "source", source, RP_IF_SET),
    RP_JSON_VALUE(T, "statements", statements, RP_IF_SET),
    RP_JSON_VALUE(T, "goes_away_at", goes_away_at, RP_IF_SET));
#undef T

static const rp_json_table kind_count = RP_JSON_TABLE(rp_kind_count,
    RP_JSON_VALUE(rp_kind_count, "name", name, RP_ALWAYS),
    RP_JSON_VALUE(rp_kind_count, "kernels", kernels, RP_ALWAYS));

#define T rp_hunt_totals
static const rp_json_table hunt = RP_JSON_TABLE(T,
    RP_JSON_VALUE(T, "seed", seed, RP_ALWAYS),
    RP_JSON_VALUE(T, "right", right, RP_ALWAYS),
    RP_JSON_VALUE(T, "failed", failed, RP_ALWAYS),
    RP_JSON_VALUE(T, "left_out", left_out, RP_ALWAYS),
    RP_JSON_VALUE(T, "lost", lost, RP_ALWAYS),
    RP_JSON_VALUE(T, "seconds", seconds, RP_ALWAYS),
    RP_JSON_VALUE(T, "compiler_seconds", compiler_seconds, RP_ALWAYS),
    RP_JSON_VALUE(T, "processor_seconds", processor_seconds, RP_ALWAYS),
    RP_JSON_VALUES(T, "lacking", lacking, RP_IF_SET),
    RP_JSON_OBJECTS(T, "kinds", kinds, kind_count, RP_IF_SET));
#undef T

#define T rp_result
const rp_json_table rp_trial_result_json = RP_JSON_TABLE(T,
    RP_JSON_VALUE(T, "reason", reason, RP_ALWAYS),
    RP_JSON_VALUE(T, "details", details, RP_IF_SET),
    RP_JSON_INDEX(T, "step", step, RP_IF_SET),
    RP_JSON_VALUE(T, "kernel", kernel, RP_IF_SET),
    RP_JSON_VALUE(T, "demangled", demangled, RP_IF_SET),
    RP_JSON_POINTER(T, "call", call, named_call, RP_IF_SET),
    RP_JSON_POINTER(T, "calls", calls, call_counts, RP_IF_SET),
    RP_JSON_POINTER(T, "library_calls", library_calls, library_calls, RP_IF_SET),
    RP_JSON_OBJECTS(T, "untested", untested, untested, RP_IF_SET),
    RP_JSON_OBJECT(T, "seconds", seconds, seconds, RP_ALWAYS),
    RP_JSON_POINTER(T, "slowdown", slowdown, slowdown, RP_IF_SET),
    RP_JSON_POINTER(T, "soak", soak, soak, RP_IF_SET),
    RP_JSON_OBJECTS(T, "outputs", outputs, output, RP_ALWAYS),
    RP_JSON_OBJECTS(T, "reproducibility", reproducibility, rp_reproducibility_json, RP_IF_SET),
    RP_JSON_OBJECTS(T, "libraries", libraries, rp_fact_json, RP_IF_SET),
    RP_JSON_OBJECTS(T, "stack_changes", stack_changes, stack_change, RP_IF(T, compared_stacks)),
    RP_JSON_VALUES(T, "warnings", warnings, RP_IF_SET));

const rp_json_table rp_result_json = RP_JSON_OPEN_TABLE(T,
    RP_JSON_VALUE(T, "archive", archive, RP_OR_NULL),
    RP_JSON_VALUE(T, "name", name, RP_ALWAYS),
    RP_JSON_VALUE(T, "target", target, RP_OR_NULL),
    RP_JSON_VALUE(T, "host", host, RP_ALWAYS),
    RP_JSON_VALUE(T, "device", device, RP_OR_NULL),
    VERDICT(T),
    {.kind = RP_JSON_AS_MEMBERS, .table = &rp_trial_result_json},
    RP_JSON_TEST(T, "asked", cause, RP_CAUSE_SKIP_ASKED),
    RP_JSON_TEST(T, "compile_error", cause, RP_CAUSE_COMPILE_ERROR),
    RP_JSON_TEST(T, "build_failed", cause, RP_CAUSE_BUILD_FAILED),
    RP_JSON_VALUE(T, "unfinished", unfinished, RP_IF_SET),
    RP_JSON_VALUE(T, "has_golden", has_golden, RP_IF_SET),
    RP_JSON_VALUE(T, "implied", implied, RP_IF_SET),
    RP_JSON_VALUE(T, "stored", stored, RP_IF(T, meant_to_store)),
    RP_JSON_POINTER(T, "application", application, application, RP_IF_SET),
    RP_JSON_MEMBERS(T, finding, finding),
    RP_JSON_POINTER(T, "find", find, find, RP_IF_SET),
    RP_JSON_POINTER(T, "hunt", hunt, hunt, RP_IF_SET),
    RP_JSON_VALUE(T, "command", command, RP_IF_SET),
    RP_JSON_INDEX(T, "case", case_number, RP_IF_SET),
    RP_JSON_VALUE(T, "archive_id", archive_id, RP_IF_SET),
    RP_JSON_INDEX(T, "rank", rank, RP_IF_SET),
    RP_JSON_VALUE(T, "pool", pool, RP_IF_SET),
    RP_JSON_VALUE(T, "resumed", resumed, RP_IF_SET),
    RP_JSON_POINTER(T, "disagrees", disagrees, disagreement, RP_IF_SET));
// clang-format on

rp_result *rp_result_copy(rp_arena *arena, const rp_result *result)
{
    rp_result *copy = rp_json_copy(arena, &rp_result_json, result);
    copy->arena = arena;
    return copy;
}
