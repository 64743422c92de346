#include "audit/coverage.h"

#include "program/calls.h"
#include "program/describe.h"
#include "program/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    rp_arena *arena;
    rp_call_counts *counts;
    rp_names *places;
} counter;

static rp_call_kind *kind_named(counter *self, const char *name)
{
    return rp_call_kind_named(self->arena, self->counts, self->places, name);
}

static int compare_kinds(const void *a, const void *b)
{
    const rp_call_kind *left = a, *right = b;
    int order = RP_COMPARE(right->unchecked_share, left->unchecked_share);
    return order ? order : strcmp(left->name, right->name);
}

static bool is_checked(const rp_program *program, const rp_call_outcome *outcomes, uint64_t call)
{
    while (call != RP_NONE && !outcomes[call].checked)
        call = program->calls.items[call].parent;
    return call != RP_NONE;
}

static void count_time(counter *self, const rp_program *program, const rp_call_outcome *outcomes,
                       const double *seconds)
{
    RP_SCRATCH(scratch);
    const uint64_t *calls = rp_calls_of_steps(scratch, program);
    double all = 0, checked = 0;
    for (size_t i = 0; i < program->steps.count; i++) {
        const rp_step *step = &program->steps.items[i];
        if (step->kind <= RP_STEP_UPLOAD || step->kind == RP_STEP_READ) continue;
        all += seconds[i];
        if (is_checked(program, outcomes, calls[i]))
            checked += seconds[i];
        else
            kind_named(self, calls[i] != RP_NONE ? program->calls.items[calls[i]].name
                             : step->launch      ? rp_kernel_text(scratch, step->launch->kernel)
                                                 : rp_step_kind_name(step->kind))
                ->unchecked_share += seconds[i];
    }
    self->counts->is_timed = all > 0;
    if (!self->counts->is_timed) return;
    self->counts->checked_share = checked / all;
    RP_EACH (kind, self->counts->kinds)
        kind->unchecked_share /= all;
}

rp_call_counts *rp_count_calls(rp_arena *arena, const rp_program *program,
                               const rp_call_outcome *outcomes, const double *seconds)
{
    RP_SCRATCH(scratch);
    rp_call_counts *counts = RP_NEW(arena, rp_call_counts, 1);
    counter self = {arena, counts, rp_names_new(scratch)};
    counts->total = program->calls.count;
    for (size_t i = 0; i < program->calls.count; i++) {
        if (!outcomes[i].checked) continue;
        rp_call_kind *kind = kind_named(&self, program->calls.items[i].name);
        counts->checked++, kind->checked++;
        counts->wrong += outcomes[i].wrong, kind->wrong += outcomes[i].wrong;
        kind->allowance_used = RP_MAX(kind->allowance_used, outcomes[i].allowance_used);
    }
    count_time(&self, program, outcomes, seconds);
    if (counts->kinds.count)
        qsort(counts->kinds.items, counts->kinds.count, sizeof *counts->kinds.items, compare_kinds);
    return counts;
}
