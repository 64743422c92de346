#include "workflow/application_runtime.h"

#include "base/text.h"
#include "target/gpu/library.h"
#include "target/stack.h"

#include <string.h>
#include <unistd.h>

#define RUNTIME "libamdhip64"

void rp_application_runtime_choose(rp_arena *arena, rp_strings libraries, rp_pairs *environment)
{
    if (rp_named_hip_runtime() || rp_named_toolkit(RP_HIP)) return;
    RP_EACH (path, libraries) {
        if (!rp_starts_with(basename(*path), RUNTIME)) continue;
        RP_UNSHARE(arena, *environment);
        if (access(*path, R_OK) == 0)
            rp_pairs_add(arena, environment, RP_HIP_RUNTIME_VARIABLE, *path);
        return;
    }
}

static const char *runtime_in_wheel(const rp_recording *recording)
{
    RP_EACH (golden, recording->goldens)
        RP_EACH (component, golden->stack.components)
            if (rp_same_text(golden->target, "hip") && component->path &&
                rp_starts_with(component->role, RP_APPLICATION_ROLE RUNTIME) &&
                strstr(component->path, "-packages/"))
                return component->path;
    return NULL;
}

void rp_application_runtime_offer(const rp_recording *recording, rp_result *result)
{
    const char *path = runtime_in_wheel(recording), *toolkit = rp_named_toolkit(RP_HIP);
    if (!path || rp_named_hip_runtime() || (toolkit && rp_starts_with(path, toolkit))) return;
    rp_result_warn(result,
                   "the application had a HIP runtime of its own; to replay on it, "
                   "set " RP_HIP_RUNTIME_VARIABLE " to %s",
                   path);
}
