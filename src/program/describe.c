#include "program/describe.h"

#include "program/calls.h"

#include <inttypes.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

const char *rp_demangle(rp_arena *arena, const char *kernel)
{
    char *name = cplus_demangle_v3(kernel, DMGL_NO_OPTS);
    if (!name) return kernel;
    rp_arena_defer(arena, free, name);
    return name;
}

const char *rp_kernel_text(rp_arena *arena, const char *kernel)
{
    enum { LONGEST = 100 };
    const char *name = rp_demangle(arena, kernel), *arguments = strchr(name, '<');
    if (name == kernel || !arguments || strlen(name) <= LONGEST) return name;
    return rp_format(arena, "%.*s<...>", (int)(arguments - name), name);
}

const char *rp_call_text(rp_arena *arena, const rp_call *call)
{
    /* A range is the last part of its own scope. */
    bool is_scope = rp_same_text(call->scope, call->name) ||
                    rp_ends_with(call->scope, rp_format(arena, "/%s", call->name));
    rp_strings more = {0};
    if (*call->scope && !is_scope) *RP_PUSH(arena, more) = call->name;
    if (*call->source) *RP_PUSH(arena, more) = call->source;
    const char *first = *call->scope ? call->scope : call->name;
    return more.count ? rp_format(arena, "%s (%s)", first, rp_join(arena, more, ", ")) : first;
}

const char *rp_step_text(rp_arena *arena, const rp_program *program, uint64_t step)
{
    const rp_step *it = &program->steps.items[step];
    const char *what = rp_step_kind_name(it->kind);
    if (it->kind == RP_STEP_LAUNCH && it->launch && it->launch->kernel)
        what = rp_format(arena, "kernel %s", rp_kernel_text(arena, it->launch->kernel));
    if (it->kind == RP_STEP_OPERATOR && it->op && it->op->name)
        what = rp_format(arena, "operator %s", it->op->name);
    uint64_t call = rp_call_of_step(program, step);
    return rp_format(arena, "step %" PRIu64 " (%s)%s%s", step, what, call == RP_NONE ? "" : " in ",
                     call == RP_NONE ? "" : rp_call_text(arena, &program->calls.items[call]));
}
