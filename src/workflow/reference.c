#include "workflow/reference.h"

rp_error *rp_reference_run(rp_engine *engine, rp_case *it, rp_trial_plan plan,
                           rp_outcomes *outcomes)
{
    /* The probes of the reference are its repeats. */
    plan.repeats = RP_MAX(engine->options.repeats, 1);
    plan.mode = RP_TRIAL_CHECK;
    plan.keep.reference = true;
    rp_outcome *ref = RP_PUSH(it->arena, *outcomes);
    *ref = rp_engine_run_one(engine, it, rp_engine_reference(engine), plan);
    ref->result->implied = !engine->ref_named;

    rp_recording *recording = &it->recording;
    if (ref->trial_archive) {
        for (size_t i = 0; i < recording->reference.count; i++)
            ref->trial_archive->recording.reference.items[i].unknown =
                recording->reference.items[i].unknown;
        recording->reference = ref->trial_archive->recording.reference;
        rp_case_add_archive(it, ref->trial_archive);
    } else {
        const char *why = rp_format(it->arena, "ref: %s", ref->result->reason);
        RP_EACH (truth, recording->reference)
            if (!truth->values) truth->missing = why;
    }
    return rp_case_refresh(it);
}
