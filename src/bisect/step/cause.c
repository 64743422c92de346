#include "bisect/step/cause.h"

#include "base/text.h"
#include "bisect/step/error_pattern.h"
#include "exec/poison.h"
#include "program/options.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    rp_lab *lab;
    const rp_suspect *suspect;
    rp_runner device, host; /* under the golden's flags; the same where the subject is `cpu` */
    const char *cause;
} inquiry;

typedef enum { DID_NOT_RUN, GOOD, SAME_BAD, OTHER_BAD } finding;

static bool same_bad_bits(const rp_suspect *suspect, const rp_observation *seen)
{
    const rp_golden *bad = suspect->alone.golden;
    if (!bad || !seen->golden)
        return !bad && !seen->golden &&
               rp_result_verdict(seen->result) == rp_result_verdict(suspect->alone.result);
    for (size_t i = 0; i < suspect->checks.count; i++)
        if (!rp_blob_equal(&bad->outputs.items[i].blob, &seen->golden->outputs.items[i].blob))
            return false;
    return true;
}

static rp_error *try(const inquiry *self, const rp_runner *runner, rp_switches switches,
                     finding *out_finding)
{
    RP_SCRATCH(scratch);
    rp_experiment experiment = rp_suspect_experiment(self->suspect);
    experiment.plan.switches = switches;
    rp_observation seen;
    RP_TRY(rp_lab_run(self->lab, scratch, runner, experiment, &seen));
    *out_finding = seen.passed                           ? GOOD
                   : same_bad_bits(self->suspect, &seen) ? SAME_BAD
                   : seen.golden                         ? OTHER_BAD
                                                         : DID_NOT_RUN;
    return NULL;
}

static const struct setting {
    const char *cause, *text;
    rp_switches switches;
} SETTINGS[] = {
    {"fma", "without fused multiply-adds", {.contraction = RP_OFF}},
    {"fma", "with fused multiply-adds", {.contraction = RP_ON}},
    {"flush-to-zero", "with subnormals flushed", {.flush_to_zero = RP_ON}},
    {"flush-to-zero", "with subnormals kept", {.flush_to_zero = RP_OFF}},
    {"fast-math", "with fast math", {.fast_math = RP_ON}},
    {"fast-math", "without fast math", {.fast_math = RP_OFF}},
};

/* A setting explains the fault if it turns a good result into the very same bad bits, or back. */
static rp_error *try_setting(inquiry *self, const rp_runner *runner, finding usual,
                             struct setting setting)
{
    finding changed;
    RP_TRY(try(self, runner, setting.switches, &changed));
    if (changed != (usual == GOOD ? SAME_BAD : GOOD)) return NULL;
    self->cause = setting.cause;
    rp_lab_note(self->lab,
                usual == GOOD ? "on %s it passes, and %s it gives exactly the bad bits"
                              : "on %s it gives exactly the bad bits, and %s it passes",
                runner->label, setting.text);
    return NULL;
}

static rp_error *try_settings(inquiry *self, rp_runner runner)
{
    finding usual;
    RP_TRY(try(self, &runner, (rp_switches){0}, &usual));
    if (usual != GOOD && usual != SAME_BAD) return NULL;
    for (size_t i = 0; !self->cause && i < RP_COUNT(SETTINGS); i++)
        RP_TRY(try_setting(self, &runner, usual, SETTINGS[i]));
    if (self->cause || runner.worker != self->host.worker) return NULL;
    rp_program program = *runner.program;
    program.wave = program.wave == 64 ? 32 : 64;
    runner.program = &program;
    const char *text = program.wave == 64 ? "with waves of 64" : "with waves of 32";
    return try_setting(self, &runner, usual, (struct setting){.cause = "wave-size", .text = text});
}

/* The golden's flags may rule a setting out in other ways, as -O0 does fusing; and a compiler's
 * fast math need not be the one that reprise imitates. */
static rp_error *undo_settings(inquiry *self)
{
    for (size_t i = 0; !self->cause && i < RP_COUNT(SETTINGS); i++) {
        rp_switches it = SETTINGS[i].switches;
        if (it.contraction == RP_OFF || it.flush_to_zero == RP_OFF || it.fast_math == RP_OFF)
            RP_TRY(try_setting(self, &self->lab->subject, SAME_BAD, SETTINGS[i]));
    }
    return NULL;
}

static rp_error *imitate(inquiry *self)
{
    RP_TRY(try_settings(self, self->device));
    if (!self->cause && self->device.worker != self->host.worker)
        RP_TRY(try_settings(self, self->host));
    return undo_settings(self);
}

typedef struct {
    rp_bytes unwritten;
    bool depends;
} dependence;

static void note_dependence(void *context, const rp_difference *difference, bool breaks_rule)
{
    dependence *self = context;
    self->depends |=
        breaks_rule && memcmp(difference->actual, self->unwritten.data, self->unwritten.size) != 0;
}

/* Whether what the step writes changes with the plan, beyond its rule. */
static rp_error *depends_on(const inquiry *self, const rp_runner *runner, rp_experiment experiment,
                            rp_trial_plan plan, bool *out_depends)
{
    RP_SCRATCH(scratch);
    rp_checks checks = self->suspect->checks;
    RP_EACH (check, checks)
        *RP_PUSH(scratch, experiment.keep) = check->buffer;
    rp_observation usual, again, changed;
    RP_TRY(rp_lab_run(self->lab, scratch, runner, experiment, &usual));
    RP_TRY(rp_lab_run(self->lab, scratch, runner, experiment, &again));
    experiment.plan = plan;
    RP_TRY(rp_lab_run(self->lab, scratch, runner, experiment, &changed));
    *out_depends = false;
    for (size_t i = 0; usual.golden && again.golden && changed.golden && i < checks.count; i++) {
        rp_check check = checks.items[i];
        check.truth = usual.state.items[i].truth;
        /* One that varies by itself shows nothing. */
        if (!rp_blob_equal(&check.truth.values->blob, &again.state.items[i].truth.values->blob))
            continue;
        dependence found = {rp_poison(scratch, check.output.view.type, !self->lab->second_poison),
                            false};
        RP_TRY(rp_visit_differences(rp_lab_store(self->lab), &check,
                                    &changed.state.items[i].truth.values->blob, note_dependence,
                                    &found));
        *out_depends |= found.depends;
    }
    return NULL;
}

static rp_error *try_poison(inquiry *self)
{
    bool depends;
    RP_TRY(depends_on(self, &self->lab->subject, (rp_experiment){.end = self->suspect->end},
                      (rp_trial_plan){.second_poison = true}, &depends));
    if (!depends) return NULL;
    self->cause = "uninitialised";
    rp_lab_note(self->lab, "its result changes with the poison in memory that nobody wrote");
    return NULL;
}

static rp_error *try_undefined(inquiry *self)
{
    static const struct setting probes[] = {
        {"uninitialised", "shared memory starts with other bytes", {.other_fill = true}},
        {"order", "a block's threads run in reverse", {.reverse_threads = true}},
        {"order", "the blocks run in reverse", {.reverse_blocks = true}},
    };
    /* On `ref` every run is the same, so a change is the switch's doing. */
    rp_runner runner = rp_lab_reference(self->lab);
    rp_experiment experiment = rp_suspect_experiment(self->suspect);
    experiment.checks = (rp_checks){0};
    experiment.plan.repeats = 1;
    for (size_t i = 0; !self->cause && i < RP_COUNT(probes); i++) {
        bool depends;
        RP_TRY(depends_on(self, &runner, experiment,
                          (rp_trial_plan){.switches = probes[i].switches}, &depends));
        if (!depends) continue;
        self->cause = probes[i].cause;
        rp_lab_note(self->lab, "on ref its result leaves its tolerance when %s", probes[i].text);
    }
    return NULL;
}

static void blame_driver(inquiry *self)
{
    const rp_lab *lab = self->lab;
    const char *model = rp_json_get_text(lab->result, "device");
    if (self->suspect->varies) return;
    if (!rp_same_text(model, lab->golden->model)) {
        rp_lab_note(self->lab, "the golden's binary fails here too, but it was recorded on %s",
                    lab->golden->model);
        return;
    }
    self->cause = "driver";
    rp_lab_note(self->lab, "the binary that gave the golden fails on the same inputs and the same "
                           "model of device, so the change is below the compiler");
}

static rp_error *try_stored_binary(inquiry *self)
{
    rp_lab *lab = self->lab;
    if (!lab->golden || !lab->golden->binaries.count) return NULL;
    rp_runner runner = lab->subject;
    runner.stored = lab->golden;
    finding found;
    RP_TRY(try(self, &runner, (rp_switches){0}, &found));
    if (found == SAME_BAD) blame_driver(self);
    if (found != GOOD) return NULL;
    self->cause = "compiler";
    rp_lab_note(lab, "the golden's binary passes here, and the same source compiled today fails");
    return NULL;
}

/* An archive may be a stranger's, and some flags make a compiler run or read any file. */
static const char *harmless_flags(rp_arena *arena, const rp_stack *stack, const char *variable)
{
    static const char numeric[] =
        "-O* -D* -U* -march=* -mtune=* -mfpmath=* -mfma -mavx* -msse* -mno-* -ffp-contract=* "
        "-ffp-model=* -fno-* -ffast-math -funsafe-math-optimizations -fassociative-math "
        "-freciprocal-math -ffinite-math-only -fgpu-flush-denormals-to-zero -munsafe-fp-atomics "
        "--use_fast_math -use_fast_math --fmad=* -fmad=* --ftz=* -ftz=* --prec-* -prec-*";
    rp_strings recorded = rp_split(arena, rp_pairs_find(stack->environment, variable), " \t\n");
    rp_strings today = rp_split(arena, getenv(variable), " \t\n"), kept = {0};
    RP_EACH (flag, recorded)
        if (rp_strings_find(today, *flag) < today.count ||
            (rp_is_listed(*flag, numeric) && strlen(*flag) > 2 && !rp_option_defines_text(*flag)))
            *RP_PUSH(arena, kept) = *flag;
    return rp_join(arena, kept, " ");
}

static rp_runner under_golden_flags(rp_arena *arena, const inquiry *self, const char *target,
                                    const char *variable)
{
    const rp_golden *golden = self->lab->golden;
    rp_pairs environment = {0};
    *RP_PUSH(arena, environment) = (rp_pair){
        .name = variable,
        .value = golden ? harmless_flags(arena, &golden->stack, variable) : NULL,
    };
    return rp_lab_runner(self->lab, arena, rp_format(arena, "%s under the golden's flags", target),
                         target, environment);
}

static rp_error *inquire(inquiry *self, const rp_step *step)
{
    const rp_suspect *suspect = self->suspect;
    bool ends = suspect->alone.golden;
    if (ends && !suspect->varies) RP_TRY(imitate(self));
    if (ends && !self->cause && step->launch) RP_TRY(try_undefined(self));
    if (ends && !self->cause) RP_TRY(try_poison(self));
    return !self->cause && step->launch ? try_stored_binary(self) : NULL;
}

static const char *time_stored_binary(rp_lab *lab)
{
    RP_SCRATCH(scratch);
    rp_engine *engine = lab->subject.engine;
    rp_case it = rp_lab_case(lab, scratch, lab->it->recording);
    it.recording_fd = lab->it->recording_fd;
    rp_trial_plan plan = {
        .repeats = 1, .stored_binary = true, .max_slowdown = engine->options.max_slowdown};
    rp_outcomes outcomes = {0};
    rp_engine_run(engine, &it, (rp_target_workers){lab->subject.worker, 1}, plan, &outcomes);
    lab->runs++;
    rp_verdict verdict = rp_result_verdict(outcomes.items->result);
    if (verdict == RP_VERDICT_SLOWER) rp_lab_note(lab, "the golden's binary is slower here too");
    if (!rp_verdict_passes(verdict)) return "unknown";
    rp_lab_note(lab,
                "the golden's binary is not slower here, and the same source compiled today is");
    return "compiler";
}

rp_error *rp_find_cause(rp_lab *lab, const rp_suspect *suspect, const char **out_cause)
{
    RP_SCRATCH(scratch);
    const rp_program *program = lab->subject.program;
    if (suspect->slow) {
        *out_cause = lab->golden->binaries.count ? time_stored_binary(lab) : "unknown";
        return NULL;
    }
    const char *target = lab->subject.worker->name;
    bool on_host = rp_same_text(target, "cpu") || rp_runner_is_reference(&lab->subject);
    inquiry self = {.lab = lab, .suspect = suspect};
    self.host = under_golden_flags(scratch, &self, "cpu", "REPRISE_CXXFLAGS");
    self.device =
        on_host ? self.host : under_golden_flags(scratch, &self, target, "REPRISE_GPUFLAGS");

    const rp_step *step =
        suspect->end > suspect->first ? &program->steps.items[suspect->first] : NULL;
    if (step && (step->op || (step->launch && program->modules.items[step->launch->module].kind ==
                                                  RP_MODULE_SOURCE)))
        RP_TRY(inquire(&self, step));
    else if (step && step->launch && lab->golden && !lab->baseline)
        blame_driver(&self);
    *out_cause = self.cause ? self.cause : "unknown";
    return NULL;
}
