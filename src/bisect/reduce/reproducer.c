#include "bisect/reduce/reproducer.h"

#include "base/file.h"
#include "base/text.h"
#include "bisect/reduce/excerpt.h"
#include "bisect/reduce/redact.h"
#include "bisect/reduce/trim.h"
#include "diff/fingerprint_trace.h"
#include "exec/poison.h"
#include "workflow/update.h"

#include <string.h>
#include <sys/stat.h>

/* A buffer that the step only writes needs no input, unless part of it stays as it was. */
static rp_error *is_needless(rp_step_search *search, const rp_suspect *suspect,
                             const rp_saved_buffer *saved, const rp_span *spans, bool *out_needless)
{
    RP_SCRATCH(scratch);
    uint64_t index = rp_program_find_buffer(search->subject.program, saved->buffer);
    *out_needless = index == RP_NONE;
    if (*out_needless || search->subject.program->buffers.items[index].init ||
        spans[index].first < suspect->first || search->second_poison)
        return NULL;
    RP_EACH (expected, suspect->outputs) {
        if (!rp_same_text(expected->buffer, saved->buffer) || expected->truth.values->omitted)
            continue;
        rp_contents good = rp_stored_contents(
            rp_search_store(search), &expected->truth.values->blob, expected->output.view.type);
        rp_poisoned_elements unwritten = {0};
        RP_TRY(rp_poison_search(scratch, &good, false, &unwritten));
        *out_needless = !unwritten.count;
    }
    return NULL;
}

static rp_error *drop_needless_inputs(rp_step_search *search, rp_arena *arena, rp_suspect *suspect)
{
    const rp_span *spans = rp_buffer_spans(arena, search->subject.program);
    rp_snapshot inputs = {0};
    RP_EACH (saved, suspect->inputs) {
        bool needless;
        RP_TRY(is_needless(search, suspect, saved, spans, &needless));
        if (!needless) *RP_PUSH(arena, inputs) = *saved;
    }
    suspect->inputs = inputs;
    return NULL;
}

/* The reference lets any device judge the step. It is kept only where it agrees with the golden. */
static rp_error *add_reference(rp_step_search *search, rp_arena *arena, const rp_suspect *suspect,
                               rp_recording *recording)
{
    rp_experiment experiment = rp_suspect_experiment(suspect);
    experiment.plan = (rp_trial_plan){.keep.reference = true};
    experiment.keep = rp_expected_buffers(arena, suspect->outputs);
    rp_observation seen;
    RP_TRY(rp_experiment_run(search, arena, &search->ref, experiment, &seen));
    if (seen.passed)
        RP_EACH (saved, seen.kept)
            *RP_PUSH(arena, recording->reference) = saved->truth;
    return NULL;
}

/* A module's binary has every kernel and variable that the whole program uses of it. */
static bool has_other_code(const rp_program *program, const rp_excerpt *excerpt, uint64_t module)
{
    RP_SCRATCH(scratch);
    rp_unit whole = rp_module_unit(scratch, program, module);
    rp_unit part = rp_module_unit(scratch, &excerpt->program, excerpt->module_of[module]);
    return whole.kernels.count > part.kernels.count || whole.variables.count > part.variables.count;
}

static rp_golden make_golden(rp_arena *arena, const rp_step_search *search,
                             const rp_suspect *suspect, const rp_excerpt *excerpt)
{
    const rp_run_config *known_good = suspect->known_good;
    const rp_golden *from = !known_good || suspect->slow ? search->golden
                            : known_good->stored         ? known_good->stored
                                                         : suspect->good;
    rp_golden golden = {.target = from->target,
                        .kind = from->kind,
                        .model = from->model,
                        .recorded = from->recorded,
                        .repeats = from->repeats,
                        .stack = from->stack};
    RP_EACH (expected, suspect->outputs)
        *RP_PUSH(arena, golden.outputs) = *expected->truth.values;
    if (from == search->golden && from->timings.count)
        for (uint64_t step = suspect->first; step < suspect->end; step++)
            *RP_PUSH(arena, golden.timings) = from->timings.items[step];
    /* After an edit, the good binaries are those of other sources. */
    RP_EACH (binary, from->binaries) {
        if (search->baseline || excerpt->module_of[binary->module] == RP_NONE ||
            has_other_code(search->subject.program, excerpt, binary->module))
            continue;
        rp_stored_binary *kept = RP_PUSH(arena, golden.binaries);
        *kept = *binary;
        kept->module = excerpt->module_of[binary->module];
    }
    return golden;
}

static rp_error *compose(rp_step_search *search, rp_arena *arena, const rp_suspect *suspect,
                         rp_recording *recording)
{
    const rp_program *program = search->subject.program;
    rp_strings also = rp_expected_buffers(arena, suspect->outputs);
    if (rp_program_has_fixed_addresses(program))
        RP_EACH (saved, suspect->inputs)
            *RP_PUSH(arena, also) = saved->buffer;
    rp_excerpt excerpt = rp_excerpt_steps(arena, program, suspect->first, suspect->end, also);
    recording->program = rp_snapshot_apply(arena, suspect->inputs, &excerpt.program);
    RP_EACH (expected, suspect->outputs) {
        rp_output *output = RP_PUSH(arena, recording->program.outputs);
        *output = expected->output;
        output->view.range.buffer = rp_program_find_buffer(&recording->program, expected->buffer);
    }
    if (suspect->known_good || search->golden)
        *RP_PUSH(arena, recording->goldens) = make_golden(arena, search, suspect, &excerpt);
    if (!suspect->known_good) return NULL;
    if (!rp_config_is_ref(suspect->known_good))
        return rp_program_has_linked_modules(program)
                   ? NULL
                   : add_reference(search, arena, suspect, recording);
    RP_EACH (expected, suspect->outputs)
        *RP_PUSH(arena, recording->reference) = expected->truth;
    return NULL;
}

/* As `replay` would run it. */
static rp_error *check_that_it_fails(rp_step_search *search, rp_arena *arena,
                                     const rp_suspect *suspect, const rp_recording *recording,
                                     rp_store *store)
{
    rp_case it = rp_search_case(search, arena, *recording);
    RP_TRY(rp_case_pack(&it, store));
    rp_trial_plan plan = rp_suspect_experiment(suspect).plan;
    if (suspect->slow) plan.max_slowdown = search->subject.engine->options.max_slowdown;
    rp_verdict verdict = rp_search_run_case(search, &search->subject, &it, plan).result->verdict;
    bool as_alone = suspect->alone.golden ? verdict < RP_VERDICT_ERROR
                                          : verdict == suspect->alone.result->verdict;
    if (rp_verdict_fails(verdict) && as_alone) return NULL;
    return rp_fail(RP_DECLINED, "as a program of its own, the step gives the verdict %s",
                   rp_verdict_name(verdict));
}

/* `record` and `accept` leave fingerprints, a second golden, a rule or a failure. */
static bool is_untouched_reproducer(const rp_recording *recording)
{
    const char *step = strrchr(recording->program.name, '-');
    if (!step || !rp_starts_with(step, "-step")) return false;
    const char *number = step + strlen("-step");
    return *number && !number[strspn(number, "0123456789")] && recording->goldens.count <= 1 &&
           !(recording->goldens.count && recording->goldens.items->changes.count) &&
           !recording->program_rules.count && !recording->failures.count;
}

rp_error *rp_check_reproducer_path(const char *path)
{
    RP_SCRATCH(scratch);
    struct stat status;
    if (stat(path, &status) || (S_ISREG(status.st_mode) && !status.st_size)) return NULL;
    rp_archive *archive = NULL;
    rp_error_free(rp_archive_open(scratch, path, &archive));
    if (archive && is_untouched_reproducer(&archive->recording)) return NULL;
    return rp_fail(RP_INVALID, "-o would replace %s, which is not a reproducer as bisect left it",
                   path);
}

rp_error *rp_write_reproducer(rp_step_search *search, const rp_suspect *suspect, const char *path)
{
    RP_SCRATCH(scratch);
    if (!suspect->isolated || (suspect->alone.passed && !suspect->slow) ||
        suspect->first == suspect->end)
        return rp_fail(RP_DECLINED, "no step fails alone");
    rp_suspect small = *suspect;
    RP_TRY(rp_has_pooled_buffers(search->subject.program)
               ? rp_trim(search, scratch, suspect, &small)
               : drop_needless_inputs(search, scratch, &small));
    rp_recording recording = {0};
    RP_TRY(compose(search, scratch, &small, &recording));
    rp_store *store;
    RP_TRY(rp_redact(search, scratch, &recording, &store));
    RP_TRY(check_that_it_fails(search, scratch, &small, &recording, store));
    RP_TRY(rp_make_folders(rp_path_folder(scratch, path)));
    RP_TRY(rp_update_lock(scratch, path));
    RP_TRY(rp_check_reproducer_path(path));
    return rp_update_write(path, &recording, store, NULL);
}
