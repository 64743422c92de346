#include "judge/output_checks.h"

#include "compare/number.h"
#include "judge/sweep.h"
#include "program/calls.h"
#include "program/describe.h"
#include "program/seldom_varying.h"

#include <stdlib.h>

/* At equal times the later check is first, so that an expected buffer is there for its output. */
static int compare_times(const void *a, const void *b)
{
    const rp_output_check *left = *(rp_output_check *const *)a,
                          *right = *(rp_output_check *const *)b;
    if (left->output.after != right->output.after)
        return left->output.after < right->output.after ? -1 : 1;
    return RP_COMPARE(right, left);
}

static bool starts_poisoned(const rp_program *program, const rp_output *output)
{
    const rp_buffer *buffer = &program->buffers.items[output->view.range.buffer];
    return program->origin != RP_CAPTURED && !buffer->init && buffer->type == output->view.type;
}

static bool has_operators_alone(const rp_program *program)
{
    bool any = false;
    RP_EACH (step, program->steps) {
        if (step->launch) return false;
        any |= step->op != NULL;
    }
    return any;
}

static bool has_chained_operators(const rp_program *program)
{
    RP_EACH (step, program->steps) {
        if (!step->op) continue;
        RP_EACH (input, step->op->inputs)
            if (!program->buffers.items[*input].init) return true;
    }
    return false;
}

static rp_output_check *check_expected_buffer(rp_output_checks *checks, const rp_program *program,
                                              const rp_output *output)
{
    rp_output_check *check = &checks->items[checks->count++];
    *check = (rp_output_check){.output = *output, .makes_truth = true};
    check->output.name = program->buffers.items[output->expect_buffer].name;
    check->output.view.range =
        (rp_range){.buffer = output->expect_buffer, .size = output->view.range.size};
    check->output.expect_buffer = RP_NONE;
    check->poisoned = starts_poisoned(program, &check->output);
    return check;
}

rp_output_checks rp_output_checks_new(rp_arena *arena, const rp_recording *recording,
                                      const rp_golden *golden, rp_run_role role)
{
    bool makes_truth = role == RP_AS_REF_MAKING_TRUTH;
    const rp_program *program = &recording->program;
    size_t outputs = program->outputs.count, most = makes_truth ? 2 * outputs : outputs;
    rp_output_checks checks = {RP_NEW(arena, rp_output_check, most), outputs, outputs,
                               RP_NEW(arena, rp_output_check *, most),
                               RP_NEW(arena, rp_output_check *, outputs)};
    bool of_oracle = has_operators_alone(program), chained = has_chained_operators(program);
    const rp_type *seldom_types = rp_seldom_varying_types(arena, program);
    for (size_t i = 0; i < outputs; i++) {
        const rp_output *output = &program->outputs.items[i];
        rp_truth truth = rp_recording_truth(recording, i);
        rp_output_check *check = &checks.items[i];
        *check = (rp_output_check){
            .program = program,
            .output = *output,
            .truth = truth.values,
            .bound = truth.bound,
            .golden = golden ? &golden->outputs.items[i] : NULL,
            .why_no_truth = truth.missing ? truth.missing : "none was recorded",
            .truth_read_unwritten = rp_truth_read_unwritten(&truth),
            .sweep = rp_sweep_of(arena, program, output),
            .makes_truth = makes_truth,
            .poisoned = starts_poisoned(program, output),
            .captured = program->origin == RP_CAPTURED,
            .of_oracle = of_oracle,
            .chained = chained,
            .seldom_type = seldom_types[i],
        };
        /* What `ref` doubted when it recorded, it must not vouch for now. */
        if (role != RP_AS_DEVICE && check->golden && check->golden->omitted && !truth.values) {
            check->golden = NULL;
            if (!makes_truth) check->doubt = check->why_no_truth;
        }
        if (!makes_truth || truth.values) continue;
        checks.truth_source[i] = check;
        if (output->expect_buffer == RP_NONE) continue;
        checks.truth_source[i] = check_expected_buffer(&checks, program, output);
        check->expected = checks.truth_source[i];
        check->truth = &check->expected->first;
    }
    for (size_t i = 0; i < checks.count; i++)
        checks.by_time[i] = &checks.items[i];
    qsort(checks.by_time, checks.count, sizeof *checks.by_time, compare_times);
    if (golden) rp_output_checks_note_variation(&checks, golden);
    return checks;
}

void rp_output_checks_note_variation(rp_output_checks *checks, const rp_golden *golden)
{
    uint64_t step = rp_golden_first_varying_step(golden);
    for (size_t i = 0; step != RP_NONE && i < checks->outputs; i++)
        checks->items[i].follows_variation = checks->items[i].output.after >= step;
}

void rp_output_checks_settle(rp_arena *arena, rp_output_checks *checks)
{
    for (size_t i = 0; i < checks->outputs; i++) {
        rp_output_check *check = &checks->items[i];
        const rp_output_check *source = checks->truth_source[i];
        if (source && source != check && rp_verdict_fails(source->verdict))
            rp_output_check_note_fault(check, rp_format(arena, "the buffer it expects, %s: %s",
                                                        source->output.name, source->reason));
        if (source && !check->doubt) check->doubt = source->doubt;
        if (check->doubt || check->fault_found) check->kept.count = 0;
        if (!check->doubt) continue;
        check->first.omitted = check->first.varies = true;
        if (rp_verdict_fails(check->verdict)) continue;
        if (!check->makes_truth && check->golden && !check->golden->varies) {
            check->verdict = RP_VERDICT_UNSTABLE;
            check->reason = rp_format(arena, "unlike the golden, %s", check->doubt);
            continue;
        }
        check->verdict = RP_VERDICT_UNCHECKED;
        check->reason = rp_format(arena, "not kept as the truth: %s", check->doubt);
    }
}

rp_truth rp_output_checks_truth(const rp_output_checks *checks, size_t output)
{
    rp_output_check *source = checks->truth_source[output];
    const rp_output_check *own = &checks->items[output];
    if (own->sweep) return (rp_truth){.missing = "a sweep is checked as it runs"};
    if (!source) return (rp_truth){.values = (rp_values *)own->truth, .bound = own->bound};
    if (rp_verdict_fails(source->verdict)) return (rp_truth){.missing = source->reason};
    return source->doubt ? (rp_truth){.missing = source->doubt}
                         : (rp_truth){.values = &source->first, .bound = source->bound};
}

static void add_errors(const rp_output_check *check, rp_output_result *entry)
{
    rp_type type = check->output.view.type;
    const rp_errors *errors = &check->tally.errors;
    bool differs = check->tally.max_ulp || check->verdict == RP_VERDICT_DRIFT;
    if (!differs || check->sweep || type == RP_BYTES || type == RP_BOOL) return;
    if (check->tally.bad_nan && errors->absolute == 0) return;
    uint64_t count = check->output.view.range.size / rp_type_size(type);
    entry->has_errors = true;
    entry->max_abs_error = errors->absolute;
    entry->max_rel_error = errors->relative;
    entry->rms_error = rp_saturate(rp_tally_rms(&check->tally, count));
}

static const char *reading_call(rp_arena *arena, const rp_output_check *check)
{
    if (!check->output.read_as || !check->program) return NULL;
    uint64_t call = rp_call_of_step(check->program, check->output.after);
    return call == RP_NONE ? NULL : rp_call_text(arena, &check->program->calls.items[call]);
}

rp_output_result rp_output_check_result(rp_arena *arena, const rp_output_check *check)
{
    const rp_output_check *compared = check->as_read && check->tally.bad ? check->as_read : check;
    const rp_tally *tally = &compared->tally;
    rp_type type = compared->output.view.type;
    const rp_read_as *read_as = check->output.read_as;
    bool is_guess = check->inferred && !(read_as && read_as->type == type);
    uint64_t unwritten = check->verdict == RP_VERDICT_MISMATCH ? check->maybe_unwritten.count : 0;
    rp_output_result entry = {
        .name = check->output.name,
        .sha256 = rp_format(arena, "%s", rp_digest_hex(&check->first.sha256).text),
        .verdict = check->verdict,
        .reason = check->reason,
        .inferred_type = is_guess ? rp_type_name(type) : NULL,
        .noise_unmeasured = check->why_no_noise,
        .varies = check->first.varies,
        .all_nan = check->all_nan,
        .drift = check->drift,
        .bad = tally->bad ? tally->bad : unwritten,
        .bad_nan = tally->bad_nan,
        .max_ulp = tally->max_ulp,
        .first_bad = unwritten ? check->maybe_unwritten.first : RP_NONE,
    };
    add_errors(compared, &entry);
    if (check->verdict >= RP_VERDICT_DRIFT) entry.read_in = reading_call(arena, check);
    if (check->sweep) rp_sweep_report(arena, check, &entry);
    if (!tally->bad) return entry;
    entry.first_bad = tally->first.index;
    entry.first = rp_bad_element_new(arena, type, &tally->first);
    entry.worst = rp_bad_element_new(arena, type, &tally->worst);
    entry.survey = compared->survey;
    entry.source_brick = compared->source_brick;
    entry.bad_bricks = compared->bad_bricks;
    return entry;
}

void rp_output_checks_report(const rp_output_checks *checks, rp_result *result)
{
    for (size_t i = 0; i < checks->outputs; i++)
        if (checks->items[i].seen)
            *RP_PUSH(result->arena, result->outputs) =
                rp_output_check_result(result->arena, &checks->items[i]);
    rp_output_checks_conclude(checks, result);
}

/* Of equally bad outputs, the earliest speaks for the result. */
void rp_output_checks_conclude(const rp_output_checks *checks, rp_result *result)
{
    const rp_output_result *next = result->outputs.items, *worst = NULL;
    uint64_t worst_time = 0;
    for (const rp_output_check *check = checks->items; check < checks->items + checks->outputs;
         check++) {
        if (!check->seen && result->outputs.count < checks->outputs) continue;
        const rp_output_result *entry = next++;
        if (worst && (entry->verdict < worst->verdict ||
                      (entry->verdict == worst->verdict && check->output.after >= worst_time)))
            continue;
        worst = entry;
        worst_time = check->output.after;
    }
    if (!worst)
        rp_result_raise(result, RP_VERDICT_UNCHECKED, "the program has no outputs");
    else
        rp_result_raise(
            result, worst->verdict,
            worst->reason ? rp_format(result->arena, "%s: %s", worst->name, worst->reason) : "");
}
