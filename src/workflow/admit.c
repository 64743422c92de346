#include "workflow/admit.h"

enum { DEFAULT_REPEATS = 5 };

rp_trial_plan rp_admit_plan(const rp_engine *engine)
{
    return (rp_trial_plan){
        .repeats = engine->options.repeats ? engine->options.repeats : DEFAULT_REPEATS,
        .thorough = true,
        .fingerprints = true,
        .takes_nan = engine->options.force,
    };
}

bool rp_admit(rp_outcome *outcome, rp_policy policy, bool unchecked_too)
{
    rp_verdict verdict = rp_result_verdict(outcome->result);
    bool admitted =
        outcome->trial_archive && !rp_result_objection(outcome->result, policy) &&
        (rp_verdict_passes(verdict) || (unchecked_too && verdict == RP_VERDICT_UNCHECKED));
    RP_JSON_EACH (output, json_object_get(outcome->result, "outputs"))
        admitted &= !rp_json_get_flag(output.value, "all_nan");
    json_object_set_new(outcome->result, "stored", json_boolean(admitted));
    return admitted;
}

void rp_admit_goldens(rp_case *it, rp_outcomes outcomes, rp_recording *recording)
{
    RP_EACH (outcome, outcomes) {
        if (!rp_json_get_flag(outcome->result, "stored")) continue;
        *RP_PUSH(it->arena, recording->goldens) =
            outcome->trial_archive->recording.goldens.items[0];
        rp_case_add_archive(it, outcome->trial_archive);
    }
}

void rp_admit_fail(rp_outcomes outcomes, rp_error *error)
{
    if (!error) return;
    RP_EACH (outcome, outcomes) {
        json_object_set_new(outcome->result, "stored", json_false());
        rp_result_fail(outcome->result, rp_fail(error->code, "%s", error->text));
    }
    rp_error_free(error);
}
