#include "trial/pair_trial.h"

#include "against/baseline.h"
#include "against/subject.h"
#include "audit/sitting.h"
#include "program/describe.h"

static rp_error *serve(const rp_build *build, const rp_stages *stages, const rp_link *link,
                       rp_result *result)
{
    RP_SCRATCH(scratch);
    uint64_t step;
    if (!build->golden) return rp_fail(RP_DECLINED, "it has no golden for %s", build->target->kind);
    RP_TRY(rp_serve_as_baseline(build, stages, link, &step));
    rp_result_set_step(result, build->program, step);
    if (step == RP_NONE)
        rp_result_raise(result, RP_VERDICT_IDENTICAL, "");
    else
        rp_result_raise(result, RP_VERDICT_MISMATCH,
                        rp_format(scratch, "%s writes other bits than it did for the golden",
                                  rp_step_text(scratch, build->program, step)));
    return NULL;
}

static rp_error *run(const rp_trial *trial, rp_result *result)
{
    RP_SCRATCH(scratch);
    rp_build build = trial->build;
    build.shares_device = true;
    bool is_baseline = trial->plan.mode == RP_TRIAL_BASELINE;
    const rp_recording *old = is_baseline ? trial->recording : trial->other;
    const rp_recording *new = is_baseline ? trial->other : trial->recording;
    const rp_stages *stages =
        rp_stages_of(scratch, &old->program, &new->program, rp_call_has_oracle);
    rp_link link;
    RP_TRY(rp_link_open(scratch, trial->link, stages, trial->plan.calls.most_bytes, build.progress,
                        &link));
    if (is_baseline) return serve(&build, stages, &link, result);
    rp_host_view host = {.stages = stages, .recordings = {old, new}, .store = build.store};
    host.goldens[RP_BASELINE] =
        rp_recording_find_golden(old, build.target->kind, build.target->model);
    host.goldens[RP_SUBJECT] = trial->golden ? trial->golden : rp_recording_newest_golden(new);
    return rp_compare_with_baseline(&build, host, &link, result);
}

void rp_pair_trial_run(const rp_trial *trial, rp_trial_report *report)
{
    double started = rp_now();
    rp_error *error = run(trial, report->result);
    report->result->seconds = (rp_seconds){trial->build_seconds, .run = rp_now() - started};
    rp_trial_fail(&trial->build, report->result, error);
}
