#include "target/host/host.h"

#include "base/capacity.h"
#include "base/text.h"
#include "target/host/state.h"

#include <string.h>
#include <sys/utsname.h>

static rp_error *map(rp_target *target, uint64_t address, size_t size, rp_access access,
                     void **out_mapped)
{
    (void)target, (void)size, (void)access;
    *out_mapped = (void *)address;
    return NULL;
}

static rp_error *unmap(rp_target *target, uint64_t address, size_t size, rp_access access,
                       void *mapped)
{
    (void)target, (void)address, (void)size, (void)access, (void)mapped;
    return NULL;
}

static rp_error *copy(rp_target *target, uint64_t to, uint64_t from, uint64_t size)
{
    (void)target;
    memmove((void *)to, (const void *)from, size);
    return NULL;
}

static const rp_target_calls CALLS = {
    .build = rp_host_build,
    .describe = rp_host_describe,
    .load = rp_host_load,
    .find_kernel = rp_host_find_kernel,
    .find_variable = rp_host_find_variable,
    .allocate = rp_host_allocate,
    .map = map,
    .unmap = unmap,
    .copy = copy,
    .fill = rp_host_fill,
    .launch = rp_host_launch,
    .leave_unwritten = rp_host_leave_unwritten,
};

static const char *processor_model(rp_arena *arena, const char *machine)
{
    const char *model = NULL;
    FILE *file = fopen("/proc/cpuinfo", "re");
    for (char line[256], name[256]; file && !model && fgets(line, sizeof line, file);)
        if (sscanf(line, "model name : %255[^\n]", name) == 1)
            model = rp_join(arena, rp_split(arena, name, " "), " ");
    if (file) fclose(file);
    return model ? model : rp_format(arena, "%s", machine);
}

static void close_host(void *resource)
{
    rp_host *host = resource;
    rp_host_free_cores(host);
    rp_shadow_free(&host->shadow);
    rp_toolchain_free(&host->toolchain);
}

rp_error *rp_host_open(rp_arena *arena, bool strict, rp_target_options options,
                       rp_target **out_target)
{
    struct utsname system;
    if (uname(&system)) return rp_fail_errno(RP_FAILED, "asking for the processor's kind");
    rp_host *host = RP_NEW(arena, rp_host, 1);
    host->strict = strict;
    host->arena = rp_arena_child(arena);
    host->notes = rp_arena_child(arena);
    pthread_mutex_init(&host->shadow.lock, NULL);
    host->target = (rp_target){
        .calls = &CALLS,
        .family = strict ? "ref" : "cpu",
        .kind = strict ? "ref" : rp_format(arena, "cpu/%s", system.machine),
        .model = strict ? "reference" : processor_model(arena, system.machine),
        .memory = rp_process_capacity(),
        .is_host = true,
        .options = options,
    };
    rp_arena_defer(arena, close_host, host);
    *out_target = &host->target;
    return NULL;
}
