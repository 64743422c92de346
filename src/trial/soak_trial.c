#include "trial/soak_trial.h"

#include "soak/soak.h"

void rp_soak_trial_run(const rp_trial *trial, rp_trial_report *report)
{
    rp_result *result = report->result;
    result->soak = RP_NEW(result->arena, rp_soak, 1);
    rp_soak_plan plan = {trial->plan.soak.seconds, trial->plan.repeats, trial->reply.send,
                         trial->reply.context};
    rp_error *error =
        rp_soak_run(result->arena, &trial->build, trial->recording, plan, result->soak);
    rp_result_raise(result, RP_VERDICT_IDENTICAL, "");
    rp_trial_fail(&trial->build, result, error);
}
