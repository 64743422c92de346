#include "bisect/step/diagnosis.h"

#include "base/text.h"
#include "bisect/step/error_pattern.h"
#include "exec/poison.h"
#include "program/options.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    rp_step_search *search;
    const rp_suspect *suspect;
    rp_run_config device, host; /* under the golden's flags; the same where the subject is `cpu` */
    rp_diagnosis found;
} diagnoser;

typedef enum { GOOD, SAME_BAD, OTHERWISE_BAD } run_kind;

static bool same_bad_bits(const rp_suspect *suspect, const rp_observation *seen)
{
    const rp_golden *bad = suspect->alone.golden;
    if (!bad || !seen->golden)
        return !bad && !seen->golden && seen->result->verdict == suspect->alone.result->verdict;
    for (size_t i = 0; i < suspect->outputs.count; i++)
        if (!rp_blob_equal(&bad->outputs.items[i].blob, &seen->golden->outputs.items[i].blob))
            return false;
    return true;
}

static rp_error *try(const diagnoser *self, const rp_run_config *config, rp_switches switches,
                     run_kind *out_kind)
{
    RP_SCRATCH(scratch);
    rp_experiment experiment = rp_suspect_experiment(self->suspect);
    experiment.plan.switches = switches;
    rp_observation seen;
    RP_TRY(rp_experiment_run(self->search, scratch, config, experiment, &seen));
    *out_kind = seen.passed ? GOOD : same_bad_bits(self->suspect, &seen) ? SAME_BAD : OTHERWISE_BAD;
    return NULL;
}

static const struct setting {
    rp_diagnosis found;
    const char *text;
    rp_switches switches;
} SETTINGS[] = {
    {RP_DIAGNOSIS_FMA, "without fused multiply-adds", {.contraction = RP_OFF}},
    {RP_DIAGNOSIS_FMA, "with fused multiply-adds", {.contraction = RP_ON}},
    {RP_DIAGNOSIS_FLUSH_TO_ZERO, "with subnormals flushed", {.flush_to_zero = RP_ON}},
    {RP_DIAGNOSIS_FLUSH_TO_ZERO, "with subnormals kept", {.flush_to_zero = RP_OFF}},
    {RP_DIAGNOSIS_FAST_MATH, "with fast math", {.fast_math = RP_ON}},
    {RP_DIAGNOSIS_FAST_MATH, "without fast math", {.fast_math = RP_OFF}},
};

/* A setting explains the fault if it turns a good result into the very same bad bits, or back. */
static rp_error *try_setting(diagnoser *self, const rp_run_config *config, run_kind usual,
                             struct setting setting)
{
    run_kind changed;
    RP_TRY(try(self, config, setting.switches, &changed));
    if (changed != (usual == GOOD ? SAME_BAD : GOOD)) return NULL;
    self->found = setting.found;
    RP_EVIDENCE(self->search,
                usual == GOOD ? "on %s it passes, and %s it gives exactly the bad bits"
                              : "on %s it gives exactly the bad bits, and %s it passes",
                config->label, setting.text);
    return NULL;
}

static rp_error *try_settings(diagnoser *self, rp_run_config config)
{
    run_kind usual;
    RP_TRY(try(self, &config, (rp_switches){0}, &usual));
    if (usual == OTHERWISE_BAD) return NULL;
    for (size_t i = 0; !self->found && i < RP_COUNT(SETTINGS); i++)
        RP_TRY(try_setting(self, &config, usual, SETTINGS[i]));
    if (self->found || config.worker != self->host.worker) return NULL;
    rp_program program = *config.program;
    program.wave = program.wave == 64 ? 32 : 64;
    config.program = &program;
    const char *text = program.wave == 64 ? "with waves of 64" : "with waves of 32";
    return try_setting(self, &config, usual,
                       (struct setting){.found = RP_DIAGNOSIS_WAVE_SIZE, .text = text});
}

/* The golden's flags may rule a setting out in other ways, as -O0 does fusing; and a compiler's
 * fast math need not be the one that reprise imitates. */
static rp_error *undo_settings(diagnoser *self)
{
    for (size_t i = 0; !self->found && i < RP_COUNT(SETTINGS); i++) {
        rp_switches it = SETTINGS[i].switches;
        if (it.contraction == RP_OFF || it.flush_to_zero == RP_OFF || it.fast_math == RP_OFF)
            RP_TRY(try_setting(self, &self->search->subject, SAME_BAD, SETTINGS[i]));
    }
    return NULL;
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
static rp_error *depends_on(const diagnoser *self, const rp_run_config *config,
                            rp_experiment experiment, rp_trial_plan plan, bool *out_depends)
{
    RP_SCRATCH(scratch);
    rp_expectations outputs = self->suspect->outputs;
    experiment.keep = rp_expected_buffers(scratch, outputs);
    rp_observation usual, again, changed;
    RP_TRY(rp_experiment_run(self->search, scratch, config, experiment, &usual));
    RP_TRY(rp_experiment_run(self->search, scratch, config, experiment, &again));
    experiment.plan = plan;
    RP_TRY(rp_experiment_run(self->search, scratch, config, experiment, &changed));
    *out_depends = false;
    for (size_t i = 0; usual.golden && again.golden && changed.golden && i < outputs.count; i++) {
        rp_expectation expected = outputs.items[i];
        expected.truth = usual.kept.items[i].truth;
        /* One that varies by itself shows nothing. */
        if (!rp_blob_equal(&expected.truth.values->blob, &again.kept.items[i].truth.values->blob))
            continue;
        dependence seen = {
            rp_poison(scratch, expected.output.view.type, !self->search->second_poison), false};
        RP_TRY(rp_visit_differences(rp_search_store(self->search), &expected,
                                    &changed.kept.items[i].truth.values->blob, note_dependence,
                                    &seen));
        *out_depends |= seen.depends;
    }
    return NULL;
}

static rp_error *try_poison(diagnoser *self)
{
    bool depends;
    RP_TRY(depends_on(self, &self->search->subject, (rp_experiment){.end = self->suspect->end},
                      (rp_trial_plan){.experiment.second_poison = true}, &depends));
    if (!depends) return NULL;
    self->found = RP_DIAGNOSIS_UNINITIALISED;
    RP_EVIDENCE(self->search, "its result changes with the poison in memory that nobody wrote");
    return NULL;
}

static rp_error *try_undefined(diagnoser *self)
{
    static const struct setting settings[] = {
        {RP_DIAGNOSIS_UNINITIALISED, "shared memory starts with other bytes", {.fill = 2}},
        {RP_DIAGNOSIS_ORDER, "a block's threads run in reverse", {.reverse_threads = true}},
        {RP_DIAGNOSIS_ORDER, "the blocks run in reverse", {.reverse_blocks = true}},
    };
    /* On `ref` every run is the same, so a change is the switch's doing. */
    rp_experiment experiment = rp_suspect_experiment(self->suspect);
    experiment.outputs = (rp_expectations){0};
    experiment.plan.repeats = 1;
    for (size_t i = 0; !self->found && i < RP_COUNT(settings); i++) {
        bool depends;
        RP_TRY(depends_on(self, &self->search->ref, experiment,
                          (rp_trial_plan){.switches = settings[i].switches}, &depends));
        if (!depends) continue;
        self->found = settings[i].found;
        RP_EVIDENCE(self->search, "on ref its result leaves its tolerance when %s",
                    settings[i].text);
    }
    return NULL;
}

static void blame_driver(diagnoser *self)
{
    rp_step_search *search = self->search;
    if (self->suspect->varies) return;
    if (!rp_same_text(search->result->device, search->golden->model)) {
        RP_EVIDENCE(search, "the golden's binary fails here too, but it was recorded on %s",
                    search->golden->model);
        return;
    }
    self->found = RP_DIAGNOSIS_DRIVER;
    RP_EVIDENCE(search, "the binary that gave the golden fails on the same inputs and the same "
                        "model of device, so the change is below the compiler");
}

static rp_error *try_stored_binary(diagnoser *self)
{
    rp_step_search *search = self->search;
    if (!search->golden || !search->golden->binaries.count) return NULL;
    rp_run_config config = search->subject;
    config.stored = search->golden;
    run_kind seen;
    RP_TRY(try(self, &config, (rp_switches){0}, &seen));
    if (seen == SAME_BAD) blame_driver(self);
    if (seen != GOOD) return NULL;
    self->found = RP_DIAGNOSIS_COMPILER;
    RP_EVIDENCE(search,
                "the golden's binary passes here, and the same source compiled today fails");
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

static rp_run_config under_golden_flags(rp_arena *arena, const diagnoser *self, const char *target,
                                        const char *variable)
{
    const rp_golden *golden = self->search->golden;
    rp_pairs environment = {0};
    rp_pairs_add(arena, &environment, variable,
                 golden ? harmless_flags(arena, &golden->stack, variable) : NULL);
    const char *label = rp_format(arena, "%s under the golden's flags", target);
    return rp_config_new(self->search, arena, label, target, environment);
}

static rp_error *run_experiments(diagnoser *self, const rp_step *step)
{
    const rp_suspect *suspect = self->suspect;
    bool ends = suspect->alone.golden;
    if (ends && !suspect->varies) {
        RP_TRY(try_settings(self, self->device));
        if (!self->found && self->device.worker != self->host.worker)
            RP_TRY(try_settings(self, self->host));
        RP_TRY(undo_settings(self));
    }
    if (ends && !self->found && step->launch) RP_TRY(try_undefined(self));
    if (ends && !self->found) RP_TRY(try_poison(self));
    return !self->found && step->launch ? try_stored_binary(self) : NULL;
}

static rp_error *time_stored_binary(rp_step_search *search)
{
    if (!search->golden->binaries.count) return NULL;
    RP_SCRATCH(scratch);
    rp_case it = rp_search_case(search, scratch, search->it->recording);
    it.recording_fd = search->it->recording_fd;
    rp_trial_plan plan = {.repeats = 1,
                          .stored_binary = true,
                          .max_slowdown = search->subject.engine->options.max_slowdown};
    rp_verdict verdict = rp_search_run_case(search, &search->subject, &it, plan).result->verdict;
    if (verdict == RP_VERDICT_SLOWER) RP_EVIDENCE(search, "the golden's binary is slower here too");
    if (!rp_verdict_passes(verdict)) return NULL;
    RP_EVIDENCE(search,
                "the golden's binary is not slower here, and the same source compiled today is");
    search->result->finding.diagnosis = RP_DIAGNOSIS_COMPILER;
    return NULL;
}

rp_error *rp_diagnose(rp_step_search *search, const rp_suspect *suspect)
{
    RP_SCRATCH(scratch);
    const rp_program *program = search->subject.program;
    if (suspect->slow) return time_stored_binary(search);
    const char *target = search->subject.worker->name;
    bool on_host = rp_same_text(target, "cpu") || rp_config_is_ref(&search->subject);
    diagnoser self = {.search = search, .suspect = suspect};
    self.host = under_golden_flags(scratch, &self, "cpu", "REPRISE_CXXFLAGS");
    self.device =
        on_host ? self.host : under_golden_flags(scratch, &self, target, "REPRISE_GPUFLAGS");

    const rp_step *step =
        suspect->end > suspect->first ? &program->steps.items[suspect->first] : NULL;
    if (step && (step->op || (step->launch && program->modules.items[step->launch->module].kind ==
                                                  RP_MODULE_SOURCE)))
        RP_TRY(run_experiments(&self, step));
    else if (step && step->launch && search->golden && !search->baseline)
        blame_driver(&self);
    if (self.found) search->result->finding.diagnosis = self.found;
    return NULL;
}
