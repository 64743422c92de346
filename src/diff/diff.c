#include "diff/diff.h"

#include "base/text.h"
#include "diff/divergence.h"
#include "diff/samples.h"
#include "diff/windows.h"
#include "judge/varying.h"
#include "program/describe.h"
#include "program/names.h"
#include "workflow/failures.h"

#include <string.h>

/* The path beneath the folder, whatever the case of its suffix. */
static const char *pairing_name(rp_arena *arena, const char *folder, const char *path)
{
    const char *usual = rp_format(arena, "%.*s" RP_ARCHIVE_SUFFIX,
                                  (int)(strlen(path) - strlen(RP_ARCHIVE_SUFFIX)), path);
    if (rp_same_text(rp_archive_spelling(arena, usual), path)) path = usual;
    path += strlen(folder) - rp_ends_with(folder, "/");
    return path + strspn(path, "/");
}

static rp_error *pair_folders(rp_arena *arena, const char *a, const char *b, rp_path_pairs *pairs)
{
    rp_strings old, new;
    RP_TRY(rp_plan_archives(arena, (rp_strings){&a, 1, 1}, (rp_selection){0}, &old));
    RP_TRY(rp_plan_archives(arena, (rp_strings){&b, 1, 1}, (rp_selection){0}, &new));
    rp_names *of_a = rp_names_new(arena), *of_b = rp_names_new(arena);
    RP_EACH (path, new)
        rp_names_set(of_b, pairing_name(arena, b, *path), *path);
    RP_EACH (path, old) {
        const char *name = pairing_name(arena, a, *path);
        rp_names_set(of_a, name, *path);
        *RP_PUSH(arena, *pairs) = (rp_path_pair){*path, rp_names_find(of_b, name)};
    }
    RP_EACH (path, new)
        if (!rp_names_find(of_a, pairing_name(arena, b, *path))) RP_PUSH(arena, *pairs)->b = *path;
    return NULL;
}

static const char *namesake(rp_arena *arena, const char *path, const char *other)
{
    if (!rp_is_folder(path)) return path;
    return rp_archive_spelling(arena, rp_format(arena, "%s/%s", path, basename(other)));
}

rp_error *rp_diff_plan(rp_arena *arena, const char *a, const char *b, rp_selection selection,
                       rp_path_pairs *out_pairs)
{
    rp_path_pairs all = {0};
    if (rp_is_folder(a) && rp_is_folder(b))
        RP_TRY(pair_folders(arena, a, b, &all));
    else
        *RP_PUSH(arena, all) = (rp_path_pair){namesake(arena, a, b), namesake(arena, b, a)};

    /* A pair is one case, so a glob that matches either side decides for both. */
    rp_selector selector = rp_selector_begin(arena, selection);
    *out_pairs = (rp_path_pairs){0};
    RP_EACH (pair, all) {
        rp_match old = pair->a ? rp_selector_match_archive(&selector, pair->a) : (rp_match){0};
        rp_match new = pair->b ? rp_selector_match_archive(&selector, pair->b) : (rp_match){0};
        if ((old.wanted || new.wanted) && !old.excluded && !new.excluded)
            *RP_PUSH(arena, *out_pairs) = *pair;
    }
    return rp_selector_end(&selector, out_pairs->count);
}

typedef struct {
    rp_arena *arena;
    const rp_engine *engine;
    rp_path_pair paths;
    rp_case a, b;
    rp_alignment alignment;
    rp_indices partners; /* of A's outputs, among B's */
    rp_outcomes outcomes;
} comparison;

static rp_result *add_result(comparison *self, const rp_golden *golden)
{
    rp_result *result = rp_result_new(self->arena);
    result->archive = self->paths.b ? self->paths.b : self->paths.a;
    result->name = self->b.name ? self->b.name : self->a.name;
    result->host = self->engine->host;
    result->finding.baseline = self->paths.a;
    result->target = golden ? golden->target : NULL;
    result->device = golden ? golden->model : NULL;
    return RP_PUSH(self->arena, self->outcomes)->result = result;
}

/* One more read-back in a capture renumbers the rest, so those pair by their steps. */
static void pair_outputs(comparison *self)
{
    RP_SCRATCH(scratch);
    const rp_program *a = &self->a.recording.program, *b = &self->b.recording.program;
    rp_names *by_name = rp_names_new(scratch);
    const rp_output **of_read = RP_NEW(scratch, const rp_output *, b->steps.count);
    RP_EACH (output, b->outputs) {
        rp_names_set(by_name, output->name, output);
        if (output->after != RP_NONE && b->steps.items[output->after].kind == RP_STEP_READ)
            of_read[output->after] = output;
    }
    for (size_t i = 0; i < a->outputs.count; i++) {
        const rp_output *output = &a->outputs.items[i];
        const rp_output *partner = rp_names_find(by_name, output->name);
        uint64_t step = output->after == RP_NONE ? RP_NONE : self->alignment.in_b[output->after];
        if (a->outputs.count != b->outputs.count && step != RP_NONE && of_read[step])
            partner = of_read[step];
        *RP_PUSH(self->arena, self->partners) =
            partner ? (uint64_t)(partner - b->outputs.items) : RP_NONE;
    }
}

static const char *why_incomparable(comparison *self, const rp_output *output, uint64_t partner)
{
    if (partner == RP_NONE && output->ends_window)
        return "the later recording lays its memory out in another way";
    if (partner == RP_NONE) return "the later recording has no such output";
    const rp_output *other = &self->b.recording.program.outputs.items[partner];
    rp_view was = rp_output_typed_view(output), is = rp_output_typed_view(other);
    bool untyped = output->view.type == RP_BYTES || other->view.type == RP_BYTES;
    bool read_otherwise =
        output->read_as && other->read_as && output->read_as->type != other->read_as->type;
    if (untyped ? was.range.size == is.range.size && !read_otherwise
                : was.type == is.type && rp_shape_equal(was.shape, is.shape))
        return NULL;
    return rp_format(self->arena, "was %s, and is %s",
                     rp_tensor_text(self->arena, was.type, was.shape),
                     rp_tensor_text(self->arena, is.type, is.shape));
}

static rp_error *judge_output(const rp_judge *judge, const rp_sides *sides, rp_output_check *check,
                              const rp_values *later)
{
    const rp_values *golden = check->golden;
    RP_TRY(rp_judge_stored(judge, check, later));
    if (check->verdict != RP_VERDICT_MISMATCH || check->output.view.type != RP_BYTES || !golden ||
        golden->omitted || later->omitted || later->varies)
        return NULL;
    bool differ;
    RP_TRY(rp_sides_compare_data(sides, &(rp_data){.blob = golden->blob},
                                 &(rp_data){.blob = later->blob}, &differ));
    if (differ) return NULL;
    check->verdict = RP_VERDICT_CLOSE;
    check->reason = "differs only in device addresses";
    check->tally = (rp_tally){0};
    return NULL;
}

/* Nothing runs here, but B's record may have measured the noise round the same reference. */
static bool was_judged_by_noise(const comparison *self, const rp_output_check *check,
                                const rp_values *later, uint64_t partner)
{
    const rp_recording *b = &self->b.recording;
    const rp_values *truth = rp_recording_truth(b, partner).values;
    return later->within_noise && rp_output_check_has_default_rule(check) && check->truth &&
           truth && rp_blob_equal(&check->truth->blob, &truth->blob);
}

static rp_error *judge_outputs(comparison *self, const rp_sides *sides, const rp_golden *golden,
                               rp_result *result)
{
    static rp_bound any_number = {.rule = {.kind = RP_RULE_NEAR, .atol = INFINITY}};
    rp_judge judge = {.arena = self->arena, .store = sides->store};
    rp_output_checks checks =
        rp_output_checks_new(self->arena, &self->a.recording, golden, RP_AS_DEVICE);
    bool one_window =
        rp_has_window(&self->a.recording.program) != rp_has_window(&self->b.recording.program);
    for (size_t i = 0; i < checks.outputs; i++) {
        rp_output_check *check = &checks.items[i];
        uint64_t partner = self->partners.items[i];
        if (one_window) {
            check->seen = true;
            check->verdict = RP_VERDICT_UNCHECKED;
            check->reason = "only one recording holds what a window left in memory; record both "
                            "with this release and the same options";
            continue;
        }
        check->reason = why_incomparable(self, &check->output, partner);
        if (check->reason) {
            check->seen = true;
            check->verdict = partner == RP_NONE && check->output.ends_window ? RP_VERDICT_UNCHECKED
                                                                             : RP_VERDICT_MISMATCH;
            continue;
        }
        const rp_values *later = &sides->b.golden->outputs.items[partner];
        const rp_values *earlier = check->golden;
        check->measured = later->variation;
        if (was_judged_by_noise(self, check, later, partner)) check->bound = &any_number;
        if (!later->omitted &&
            !(earlier && !earlier->varies && rp_blob_equal(&earlier->blob, &later->blob)))
            *RP_PUSH(self->arena, check->kept) = *later;
    }
    RP_TRY(rp_varying_judge(&judge, &checks));
    for (size_t i = 0; i < checks.outputs; i++)
        if (!checks.items[i].seen)
            RP_TRY(judge_output(&judge, sides, &checks.items[i],
                                &sides->b.golden->outputs.items[self->partners.items[i]]));
    rp_output_checks_report(&checks, result);
    return NULL;
}

static size_t count_read_backs(const rp_program *program)
{
    size_t count = 0;
    RP_EACH (output, program->outputs)
        count += !output->ends_window;
    return count;
}

static void warn_of_programs(comparison *self, rp_result *result)
{
    RP_SCRATCH(scratch);
    const rp_program *a = &self->a.recording.program, *b = &self->b.recording.program;
    rp_strings inputs = {0};
    RP_EACH (buffer, a->buffers) {
        if (!buffer->init || a->origin == RP_CAPTURED) continue;
        uint64_t index = rp_program_find_buffer(b, buffer->name);
        const rp_data *other = index == RP_NONE ? NULL : b->buffers.items[index].init;
        if (other && !rp_blob_equal(&buffer->init->blob, &other->blob))
            *RP_PUSH(scratch, inputs) = buffer->name;
    }
    if (inputs.count)
        rp_result_warn(result, "the inputs differ: %s", rp_join(scratch, inputs, ", "));
    size_t added = count_read_backs(b) - RP_MIN(count_read_backs(a), count_read_backs(b));
    if (added) rp_result_warn(result, "outputs that were not compared: %zu", added);
    rp_failures_compare(&self->a.recording, &self->b.recording, result);
}

static rp_error *name_divergence(const rp_sides *sides, rp_result *result)
{
    RP_SCRATCH(scratch);
    rp_divergence place;
    rp_verdict verdict = result->verdict;
    RP_TRY(rp_find_divergence(sides, verdict == RP_VERDICT_DRIFT || rp_verdict_fails(verdict),
                              &place));
    if (place.a == RP_NONE && place.b == RP_NONE) return NULL;
    rp_result_set_step(result, sides->b.program, place.b);
    result->finding.baseline_step = place.a;
    const char *before = NULL, *after = NULL;
    if (place.a != RP_NONE) before = rp_step_text(scratch, sides->a.program, place.a);
    if (place.b != RP_NONE) after = rp_step_text(scratch, sides->b.program, place.b);
    const char *text = !before  ? rp_format(scratch, "%s, which is new", after)
                       : !after ? rp_format(scratch, "the baseline's %s, which is gone", before)
                       : rp_same_text(before, after)
                           ? after
                           : rp_format(scratch, "%s, which was %s", after, before);
    result->finding.summary = rp_format(result->arena, "first to differ: %s", text);
    return NULL;
}

static bool is_reference(const rp_golden *golden)
{
    return rp_same_text(golden->target, "ref");
}

static bool has_reference(const rp_recording *recording)
{
    RP_EACH (truth, recording->reference)
        if (truth->values) return true;
    return false;
}

static rp_error *compare_golden(comparison *self, const rp_golden *later, rp_result *result)
{
    const rp_recording *a = &self->a.recording;
    const rp_golden *golden = rp_recording_find_golden(a, later->kind, later->model);
    /* With no reference, another kind of device is all there is to compare with. */
    if (!golden && !has_reference(a)) golden = rp_recording_newest_golden(a);
    rp_sides sides = {{&a->program, golden},
                      {&self->b.recording.program, later},
                      rp_case_store(&self->a),
                      self->alignment};
    RP_TRY(judge_outputs(self, &sides, golden, result));
    warn_of_programs(self, result);
    if (!golden) return NULL;
    result->compared_stacks = result->finding.compared_kernels = true;
    result->stack_changes = rp_stack_compare(self->arena, &golden->stack, &later->stack);
    result->finding.kernel_changes = rp_find_kernel_changes(self->arena, &sides);
    result->finding.sampled_errors = rp_compare_samples(self->arena, sides.a, sides.b).errors;
    return name_divergence(&sides, result);
}

/* With no --target, all are. */
static bool is_named(const comparison *self, const char *family)
{
    RP_EACH (target, self->engine->options.targets)
        if (rp_starts_with(*target, family)) return true;
    return !self->engine->options.targets.count;
}

static bool is_wanted(const comparison *self, const rp_recording *recording,
                      const rp_golden *golden)
{
    if (golden != rp_recording_find_golden(recording, golden->kind, golden->model)) return false;
    if (!self->engine->options.targets.count)
        return !is_reference(golden) || !rp_recording_newest_golden(recording);
    return is_named(self, golden->target);
}

static bool has_result_of(const comparison *self, const char *target)
{
    RP_EACH (outcome, self->outcomes)
        if (rp_same_text(outcome->result->target, target)) return true;
    return false;
}

/* The golden that a failed run left in place is not what it gave. */
static void report_failures(comparison *self)
{
    RP_EACH (failure, self->b.recording.failures) {
        if (rp_same_text(failure->name, RP_FAILED_APPLICATION)) continue;
        if (!has_result_of(self, failure->name) && is_named(self, failure->name))
            add_result(self, NULL)->target = failure->name;
        RP_EACH (outcome, self->outcomes)
            if (rp_same_text(outcome->result->target, failure->name))
                rp_result_raise(
                    outcome->result, RP_VERDICT_MISMATCH,
                    rp_format(self->arena, "its last record failed: %s", failure->value));
    }
}

static rp_error *compare_goldens(comparison *self)
{
    const rp_recording *a = &self->a.recording, *b = &self->b.recording;
    bool on_device = false;
    RP_EACH (golden, b->goldens) {
        if (!is_wanted(self, b, golden)) continue;
        rp_result *result = add_result(self, golden);
        rp_result_fail(result, rp_wrap(compare_golden(self, golden, result), "%s and %s",
                                       self->paths.a, self->paths.b));
        on_device |= !is_reference(golden);
    }
    /* A run that failed left no golden, and must not pass by that. */
    RP_EACH (golden, a->goldens)
        if ((self->engine->options.targets.count ? !has_result_of(self, golden->target)
                                                 : !on_device) &&
            is_wanted(self, a, golden) && !rp_recording_find_golden(b, golden->kind, golden->model))
            rp_result_raise(add_result(self, golden), RP_VERDICT_MISMATCH,
                            "it has no golden for this device: the run failed, or was not made");
    report_failures(self);
    if (self->outcomes.count) return NULL;
    return rp_fail(RP_INVALID, "%s: no golden to compare", self->paths.b);
}

static rp_error *compare_archives(comparison *self)
{
    RP_TRY(rp_case_open(self->arena, self->paths.a, &self->a));
    RP_TRY(rp_case_open(self->arena, self->paths.b, &self->b));
    rp_case_add_archive(&self->a, self->b.archives.items[0]);
    rp_recording *a = &self->a.recording, *b = &self->b.recording;
    self->alignment = rp_align_steps(self->arena, &a->program, &b->program);
    pair_outputs(self);
    RP_TRY(rp_match_windows(self->arena, a, b, self->alignment, rp_case_store(&self->a),
                            &self->partners));
    RP_TRY(rp_wrap(
        rp_rules_apply(self->arena, self->engine->options.rules, rp_case_store(&self->a), a), "%s",
        self->paths.a));
    return compare_goldens(self);
}

static void report_unpaired(comparison *self)
{
    const char *path = self->paths.a ? self->paths.a : self->paths.b;
    rp_error *error = rp_case_open(self->arena, path, &self->a);
    rp_result *result = add_result(self, NULL);
    if (self->paths.a)
        rp_result_raise(result, RP_VERDICT_MISMATCH, "the second folder has no such archive");
    else
        rp_result_raise(result, RP_VERDICT_UNCHECKED, "the first folder has no such archive");
    rp_result_fail(result, error);
}

rp_outcomes rp_diff(rp_arena *arena, const rp_engine *engine, rp_path_pair paths)
{
    comparison self = {.arena = arena, .engine = engine, .paths = paths};
    if (!paths.a || !paths.b) {
        report_unpaired(&self);
        return self.outcomes;
    }
    rp_error *error = compare_archives(&self);
    if (error) rp_result_fail(add_result(&self, NULL), error);
    return self.outcomes;
}
