#include "engine/application_runtime.h"

#include "archive/reader.h"
#include "base/file.h"
#include "base/text.h"
#include "target/gpu/library.h"
#include "target/stack.h"

#include <string.h>
#include <unistd.h>

#define RUNTIME "libamdhip64"

static void set_runtime(rp_arena *arena, const char *path, rp_pairs *environment)
{
    RP_UNSHARE(arena, *environment);
    rp_pairs_add(arena, environment, RP_HIP_RUNTIME_VARIABLE, rp_format(arena, "%s", path));
}

void rp_application_runtime_choose(rp_arena *arena, rp_strings libraries, rp_pairs *environment)
{
    if (rp_named_hip_runtime() || rp_named_toolkit(RP_HIP)) return;
    RP_EACH (path, libraries) {
        if (!rp_starts_with(basename(*path), RUNTIME)) continue;
        if (access(*path, R_OK) == 0) set_runtime(arena, *path, environment);
        return;
    }
}

/* Of the first component in a golden of `hip` whose role starts so; or NULL. */
static const char *path_of(const rp_recording *recording, const char *role)
{
    RP_EACH (golden, recording->goldens)
        RP_EACH (component, golden->stack.components)
            if (rp_same_text(golden->target, "hip") && rp_starts_with(component->role, role))
                return component->path;
    return NULL;
}

void rp_application_runtime_keep(rp_arena *arena, const char *archive, rp_pairs *environment)
{
    RP_SCRATCH(scratch);
    rp_archive *opened = NULL;
    rp_error_free(rp_archive_open(scratch, archive, &opened));
    const char *path = opened ? path_of(&opened->recording, RP_APPLICATION_ROLE RUNTIME) : NULL;
    if (path && rp_same_text(path, path_of(&opened->recording, "runtime")))
        set_runtime(arena, path, environment);
}

void rp_application_runtime_offer(const rp_recording *recording, rp_pairs environment,
                                  rp_result *result)
{
    const char *path = path_of(recording, RP_APPLICATION_ROLE RUNTIME),
               *toolkit = rp_named_toolkit(RP_HIP);
    if (!path || !strstr(path, "-packages/") || rp_named_hip_runtime() ||
        rp_pairs_find(environment, RP_HIP_RUNTIME_VARIABLE) ||
        (toolkit && rp_starts_with(path, rp_path_resolve(result->arena, toolkit))))
        return;
    rp_result_warn(
        result,
        "the application had a HIP runtime of its own; to run on it, set " RP_HIP_RUNTIME_VARIABLE
        " to %s",
        path);
}
