#include "collect/soak_agreement.h"

#include <inttypes.h>

/* A step that may vary, and does so this often on one device and never on the rest, is a fault. */
enum { LEAST_RUNS_TO_BLAME = 5 };

static uint64_t devices_with(rp_results results, uint64_t step)
{
    uint64_t devices = 0;
    RP_EACH (it, results) {
        bool has = false;
        if ((*it)->soak)
            RP_EACH (wrong, (*it)->soak->wrong_steps)
                has |= wrong->step == step;
        devices += has;
    }
    return devices;
}

bool rp_soak_varies_everywhere(const rp_soak *soak, size_t devices)
{
    bool any = false;
    if (!soak) return false;
    RP_EACH (wrong, soak->wrong_steps) {
        if (wrong->step == RP_NONE) continue;
        if (wrong->devices < 2 || 2 * wrong->devices <= devices) return false;
        any = true;
    }
    return any;
}

static void judge_again(rp_arena *arena, rp_result *result, size_t devices)
{
    const rp_wrong_step *traced = NULL, *own = NULL;
    RP_EACH (wrong, result->soak->wrong_steps) {
        if (wrong->step != RP_NONE && (!traced || wrong->step == result->step)) traced = wrong;
        if (wrong->devices == 1 && wrong->may_vary && wrong->runs >= LEAST_RUNS_TO_BLAME)
            own = wrong;
    }
    if (traced && rp_soak_varies_everywhere(result->soak, devices)) {
        result->reason = rp_format(arena,
                                   "step %" PRIu64 " varies on %" PRIu64 " of %zu devices, so the "
                                   "program or the stack is the cause, and no device",
                                   traced->step, traced->devices, devices);
    } else if (own && result->verdict == RP_VERDICT_UNCHECKED) {
        result->verdict = RP_VERDICT_UNSTABLE;
        result->reason = rp_format(arena,
                                   "%" PRIu64 " of %" PRIu64 " runs differed in a way that no "
                                   "other device's did",
                                   own->runs, result->soak->runs);
    }
}

void rp_compare_soaks(rp_arena *arena, rp_results results)
{
    for (size_t i = 0; results.count > 1 && i < results.count; i++) {
        rp_result *result = results.items[i];
        if (!result->soak) continue;
        RP_EACH (wrong, result->soak->wrong_steps)
            wrong->devices = devices_with(results, wrong->step);
        if (result->verdict == RP_VERDICT_UNSTABLE || result->verdict == RP_VERDICT_UNCHECKED)
            judge_again(arena, result, results.count);
    }
}
