#include "trial/noise_trial.h"

#include "result/result.h"
#include "trial/noise_runs.h"

static rp_error *begin_output(rp_arena *arena, const rp_trial *trial, size_t index,
                              rp_noise **out_noise)
{
    const rp_recording *recording = trial->recording;
    const rp_values *expected = recording->reference.items[index].values;
    if (!expected) return NULL;
    rp_runs runs = {0};
    RP_EACH (golden, recording->goldens)
        if (!golden->outputs.items[index].omitted)
            *RP_PUSH(arena, runs) = golden->outputs.items[index];
    return rp_noise_new(arena, trial->build.store,
                        recording->program.outputs.items[index].view.type, expected, runs,
                        out_noise);
}

static rp_error *seal(rp_arena *arena, const rp_trial *trial, rp_noise **of_output)
{
    const rp_target *target = trial->build.target;
    rp_golden golden = {.target = target->family, .kind = target->kind, .model = target->model};
    rp_recording trial_archive = {.program = *trial->build.program, .goldens = {&golden, 1, 1}};
    rp_writer *writer;
    RP_TRY(rp_writer_begin(arena, trial->trial_archive_fd, &writer));
    for (size_t i = 0; i < trial_archive.program.outputs.count; i++) {
        *RP_PUSH(arena, golden.outputs) =
            rp_no_values(arena, trial_archive.program.outputs.items[i].view.range.size);
        rp_truth *truth = RP_PUSH(arena, trial_archive.reference);
        truth->missing = "only noise was measured";
        if (!of_output[i]) continue;
        truth->bound = RP_NEW(arena, rp_bound, 1);
        *truth->bound =
            (rp_bound){.rule.kind = RP_RULE_NOISE, .allowances = RP_NEW(arena, rp_blob, 1)};
        RP_TRY(rp_writer_add_blob(writer, rp_noise_allowances(of_output[i]),
                                  truth->bound->allowances));
    }
    return rp_writer_finish_thin(writer, &trial_archive);
}

static rp_error *run_and_seal(const rp_trial *trial)
{
    RP_SCRATCH(arena);
    size_t outputs = trial->build.program->outputs.count;
    rp_noise **of_output = RP_NEW(arena, rp_noise *, outputs);
    for (size_t i = 0; i < outputs; i++)
        RP_TRY(begin_output(arena, trial, i, &of_output[i]));
    bool covered;
    rp_noise_plan plan = {trial->fused, !trial->plan.noise.nearest_only,
                          trial->plan.noise.nearest_only};
    RP_TRY(rp_noise_measure(&trial->build, plan, of_output, &covered));
    return seal(arena, trial, of_output);
}

void rp_noise_trial_run(const rp_trial *trial, rp_trial_report *report)
{
    rp_error *error = run_and_seal(trial);
    report->sealed = !error;
    rp_result_raise(report->result, RP_VERDICT_IDENTICAL, "");
    rp_trial_fail(&trial->build, report->result, error);
}
