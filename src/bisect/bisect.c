#include "bisect/bisect.h"

#include "base/text.h"
#include "bisect/reduce/reproducer.h"
#include "bisect/step/by_fingerprints.h"
#include "bisect/step/by_values.h"
#include "bisect/step/cause.h"
#include "bisect/step/error_pattern.h"
#include "diff/align.h"
#include "workflow/against.h"

#include <inttypes.h>

static const json_t *output_result(const json_t *result, const char *name)
{
    RP_JSON_EACH (output, json_object_get(result, "outputs"))
        if (rp_same_text(rp_json_get_text(output.value, "name"), name)) return output.value;
    return NULL;
}

/* The outputs that got this verdict, or with RP_VERDICT_COUNT all, as the archive judges them. */
static rp_checks checks_of(rp_lab *lab, rp_verdict verdict)
{
    const rp_recording *recording = &lab->it->recording;
    rp_checks checks = {0};
    for (size_t i = 0; i < recording->program.outputs.count; i++) {
        rp_output output = recording->program.outputs.items[i];
        const json_t *judged = output_result(lab->result, output.name);
        if (verdict != RP_VERDICT_COUNT && (!judged || rp_result_verdict(judged) != verdict))
            continue;
        bool exact = verdict == RP_VERDICT_DRIFT || verdict == RP_VERDICT_UNSTABLE;
        rp_truth truth =
            recording->reference.count && !exact ? recording->reference.items[i] : (rp_truth){0};
        if (!truth.values && lab->golden) {
            rp_values *golden = &lab->golden->outputs.items[i];
            bool usable = !golden->varies || (!golden->omitted && output.view.type != RP_BYTES);
            truth = (rp_truth){.values = usable ? golden : NULL};
        }
        if (exact) output.rule = (rp_rule){.kind = RP_RULE_EXACT};
        if (truth.values)
            *RP_PUSH(lab->arena, checks) = (rp_check){
                recording->program.buffers.items[output.view.range.buffer].name, output, truth};
    }
    return checks;
}

static bool has_fingerprints(const rp_lab *lab)
{
    return lab->golden && lab->golden->changes.count;
}

static bool is_found(const rp_suspect *suspect)
{
    return suspect->first != RP_NONE;
}

static rp_error *search_values(rp_lab *lab, rp_runners oracles, rp_checks checks, uint64_t stop,
                               bool exact, rp_suspect *suspect)
{
    const rp_runner *oracle;
    RP_TRY(rp_find_oracle(lab, oracles, checks, &oracle));
    return oracle ? rp_search_hybrids(lab, oracle, checks, stop, exact, suspect) : NULL;
}

/* A step that does not compile or load is at fault whatever ran before it. */
static rp_error *examine_error(rp_lab *lab, rp_runners oracles, uint64_t step, rp_suspect *suspect)
{
    *suspect = (rp_suspect){.first = step, .end = step + 1, .wrong = true, .confirmed = true};
    const rp_program *program = lab->subject.program;
    if (lab->baseline || rp_step_manages_memory(&program->steps.items[step])) return NULL;
    RP_EACH (oracle, oracles)
        if (!suspect->isolated)
            RP_TRY(rp_isolate_by_oracle(lab, oracle, (rp_cut){step, step},
                                        (rp_cut){step + 1, step + 1}, false, suspect));
    return suspect->isolated ? NULL : rp_isolate_by_fingerprints(lab, oracles, suspect);
}

static rp_error *search_stop(rp_lab *lab, rp_runners oracles, uint64_t stop, rp_suspect *suspect)
{
    if (rp_result_verdict(lab->result) == RP_VERDICT_ERROR)
        return examine_error(lab, oracles, stop, suspect);
    RP_TRY(search_values(lab, oracles, checks_of(lab, RP_VERDICT_COUNT), stop, false, suspect));
    if (!is_found(suspect) && has_fingerprints(lab))
        RP_TRY(rp_search_fingerprints(lab, (rp_symptom){.stop = stop}, oracles, suspect));
    if (is_found(suspect)) {
        if (suspect->end <= stop)
            rp_lab_note(lab, "the run stops later, at %s",
                        rp_step_text(lab->arena, lab->subject.program, stop));
        return NULL;
    }
    *suspect = (rp_suspect){.first = stop, .end = stop + 1, .wrong = true};
    if (!has_fingerprints(lab))
        rp_lab_note(lab, "nothing vouches for its inputs, so an earlier step may be the cause");
    return rp_isolate_by_fingerprints(lab, (rp_runners){0}, suspect);
}

static rp_error *search_variation(rp_lab *lab, rp_runners oracles, rp_checks failed,
                                  rp_suspect *suspect)
{
    if (!has_fingerprints(lab)) return NULL;
    rp_suspect varying = {.first = RP_NONE};
    RP_TRY(rp_search_fingerprints(lab, (rp_symptom){failed, RP_NONE, true}, oracles, &varying));
    varying.wrong = true;
    if (is_found(&varying)) *suspect = varying;
    return NULL;
}

static bool newly_varies(const rp_lab *lab, rp_checks failed)
{
    RP_EACH (check, failed) {
        uint64_t index = rp_program_find_output(lab->subject.program, check->output.name);
        if (rp_json_get_flag(output_result(lab->result, check->output.name), "varies") &&
            lab->golden && !lab->golden->outputs.items[index].varies)
            return true;
    }
    return false;
}

/* With nothing good to compare with, a program of one step still has only one answer. */
static void blame_only_step(rp_lab *lab, rp_suspect *suspect)
{
    if (lab->subject.program->steps.count == 1)
        *suspect = (rp_suspect){.first = 0, .end = 1, .wrong = true, .confirmed = true};
    else
        rp_lab_note(lab, "no step can be named: nothing here gives the right outputs, and no "
                         "fingerprint of the golden shows a change");
}

static rp_error *search_mismatch(rp_lab *lab, rp_runners oracles, rp_suspect *suspect)
{
    rp_checks failed = checks_of(lab, RP_VERDICT_MISMATCH);
    if (failed.count) RP_TRY(search_values(lab, oracles, failed, RP_NONE, false, suspect));
    if (!suspect->confirmed && newly_varies(lab, failed))
        RP_TRY(search_variation(lab, oracles, failed, suspect));
    if (suspect->confirmed || suspect->varies) return NULL;
    suspect->wrong = false;
    if (has_fingerprints(lab))
        RP_TRY(rp_search_fingerprints(lab, (rp_symptom){failed, RP_NONE, false}, oracles, suspect));
    if (!is_found(suspect)) blame_only_step(lab, suspect);
    return NULL;
}

/* The ordinary run has named the step, and has measured it twice. Its results are right. */
static rp_error *examine_slowdown(rp_lab *lab, uint64_t step, rp_suspect *suspect)
{
    *suspect = (rp_suspect){
        .first = step, .end = step + 1, .wrong = true, .slow = true, .confirmed = true};
    return rp_isolate_by_oracle(lab, &lab->subject, (rp_cut){step, step},
                                (rp_cut){step + 1, step + 1}, false, suspect);
}

static rp_error *search(rp_lab *lab, rp_suspect *suspect)
{
    rp_verdict verdict = rp_result_verdict(lab->result);
    rp_runners oracles = rp_oracle_candidates(lab);
    uint64_t step = rp_json_get_count(lab->result, "step");
    /* A step that the target declines is named too, but nothing went wrong in it. */
    if (verdict == RP_VERDICT_SKIPPED) return NULL;
    if (verdict == RP_VERDICT_SLOWER) return examine_slowdown(lab, step, suspect);
    if (json_object_get(lab->result, "step")) return search_stop(lab, oracles, step, suspect);
    if (verdict == RP_VERDICT_MISMATCH) return search_mismatch(lab, oracles, suspect);
    rp_checks changed = checks_of(lab, verdict);
    if (verdict == RP_VERDICT_UNSTABLE) return search_variation(lab, oracles, changed, suspect);
    if (verdict == RP_VERDICT_IDENTICAL || verdict > RP_VERDICT_UNCHECKED) return NULL;
    if (has_fingerprints(lab))
        RP_TRY(rp_search_fingerprints(lab, (rp_symptom){.stop = RP_NONE}, oracles, suspect));
    if (is_found(suspect) || verdict != RP_VERDICT_DRIFT) return NULL;
    return search_values(lab, oracles, changed, RP_NONE, true, suspect);
}

static const char *finding_text(rp_lab *lab, const rp_suspect *suspect)
{
    const rp_program *program = lab->subject.program;
    const char *step = suspect->first < program->steps.count
                           ? rp_step_text(lab->arena, program, suspect->first)
                           : "the end";
    if (suspect->first == suspect->end)
        return rp_format(lab->arena, "a step of the archive is missing before %s", step);
    if (suspect->end - suspect->first > 1)
        step = rp_format(lab->arena, "the steps from %s to %" PRIu64, step, suspect->end - 1);
    return rp_format(lab->arena, "%s: %s",
                     suspect->slow     ? "first to slow down"
                     : suspect->varies ? "first to vary from run to run"
                     : suspect->wrong  ? "first to go wrong"
                                       : "first to change",
                     step);
}

static rp_error *describe_shape(rp_lab *lab, const rp_suspect *suspect)
{
    const json_t *outputs = json_object_get(suspect->alone.result, "outputs");
    for (size_t i = 0; suspect->alone.golden && i < suspect->checks.count; i++) {
        const rp_check *check = &suspect->checks.items[i];
        const char *text = NULL;
        if (check->truth.values->omitted ||
            !rp_verdict_fails(rp_result_verdict(json_array_get(outputs, i))))
            continue;
        RP_TRY(rp_describe_error(lab->arena, rp_lab_store(lab), check,
                                 &suspect->alone.state.items[i].truth.values->blob, &text));
        if (!text) continue;
        rp_json_set_text(lab->result, "shape", text);
        break;
    }
    return NULL;
}

static void note_isolation(rp_lab *lab, const rp_suspect *suspect)
{
    const char *inputs = suspect->oracle ? rp_format(lab->arena, "inputs and results from %s",
                                                     suspect->oracle->label)
                         : has_fingerprints(lab) ? "inputs that match the golden's fingerprints"
                                                 : "its own inputs";
    if (suspect->alone.passed)
        rp_lab_note(lab, "run alone, with %s, it passes", inputs);
    else
        rp_lab_note(lab, "run alone, with %s, it fails: %s", inputs,
                    rp_json_get_text(suspect->alone.result, "reason"));
}

static rp_error *explain(rp_lab *lab, const rp_suspect *suspect)
{
    json_object_del(lab->result, "step");
    json_object_del(lab->result, "kernel");
    rp_result_set_step(lab->result, lab->subject.program, suspect->first);
    rp_json_set_text(lab->result, "found", suspect->wrong ? "fault" : "change");
    rp_json_set_text(lab->result, "finding", finding_text(lab, suspect));
    json_object_set_new(lab->result, "confirmed", json_boolean(suspect->confirmed));
    rp_json_set_text(lab->result, "cause", "unknown");
    if (!suspect->isolated) return NULL;
    if (!suspect->slow) note_isolation(lab, suspect);
    if (!suspect->slow && suspect->alone.passed) return NULL;
    const char *cause;
    RP_TRY(describe_shape(lab, suspect));
    RP_TRY(rp_find_cause(lab, suspect, &cause));
    rp_json_set_text(lab->result, "cause", cause);
    return NULL;
}

static rp_error *investigate(rp_lab *lab, const char *reproducer)
{
    rp_suspect suspect = {.first = RP_NONE};
    RP_TRY(search(lab, &suspect));
    if (rp_result_verdict(lab->result) == RP_VERDICT_DRIFT)
        rp_json_set_text(lab->result, "found", "change");
    if (!is_found(&suspect)) return NULL;
    RP_TRY(explain(lab, &suspect));
    if (!reproducer) return NULL;
    RP_TRY(
        rp_wrap(rp_write_reproducer(lab, &suspect, reproducer), "%s was not written", reproducer));
    rp_json_set_text(lab->result, "reproducer", reproducer);
    return NULL;
}

static rp_lab *open_lab(rp_engine *engine, const rp_case *it, rp_step_search search, json_t *result)
{
    rp_target_worker *worker = rp_engine_named(engine).items;
    rp_lab *lab = RP_NEW(it->arena, rp_lab, 1);
    *lab = (rp_lab){
        .arena = it->arena,
        .it = it,
        .subject = {worker->name, &it->recording.program, engine, .worker = worker},
        .golden =
            rp_recording_find_golden(&it->recording, rp_json_get_text(worker->identity, "kind"),
                                     rp_json_get_text(worker->identity, "device")),
        .baseline = search.planned ? &it->archives.items[0]->recording : NULL,
        .good_environment = search.good_environment,
        .result = result,
        .runs = 1,
    };
    RP_EACH (archive, it->archives)
        rp_lab_hold(lab, it->arena, *archive);
    return lab;
}

rp_outcomes rp_bisect_steps(rp_arena *arena, rp_engine *engine, rp_step_search search)
{
    enum { REPEATS = 3 };
    rp_outcomes outcomes = {0};
    rp_case *it = RP_NEW(arena, rp_case, 1);
    *it = (rp_case){.arena = arena, .path = search.archive};
    rp_error *error = search.planned
                          ? rp_against_prepare(arena, engine, search.planned, search.archive, it)
                          : rp_case_open(arena, search.archive, it);
    if (search.planned) it->name = search.planned->name;
    if (error) {
        rp_engine_refuse(engine, it, rp_engine_named(engine), error, &outcomes);
        return outcomes;
    }
    rp_trial_plan plan = {.repeats = engine->options.repeats ? engine->options.repeats : REPEATS,
                          .thorough = search.planned,
                          .max_slowdown = engine->options.max_slowdown};
    rp_engine_run(engine, it, rp_engine_named(engine), plan, &outcomes);
    /* Experiments are held to the bounds that gave the verdict. */
    if (outcomes.items->judged) *it = *outcomes.items->judged;
    rp_lab *lab = open_lab(engine, it, search, outcomes.items->result);
    error = investigate(lab, search.reproducer);
    rp_json_set_count(lab->result, "runs", lab->runs);
    /* The verdict on the case stands, whatever became of the search. */
    if (error) rp_json_append(lab->result, "warnings", rp_json_text(error->text));
    rp_error_free(error);
    return outcomes;
}
