#include "diff/align.h"

#include "tensor/fingerprint.h"

#include <string.h>

const char *rp_step_name(const rp_step *step)
{
    return step->launch ? step->launch->kernel : step->op ? step->op->name : NULL;
}

bool rp_step_manages_memory(const rp_step *step)
{
    return step->kind == RP_STEP_ALLOCATE || step->kind == RP_STEP_FREE;
}

static rp_indices keys_of(rp_arena *arena, const rp_program *program, rp_indices *out_steps)
{
    rp_indices keys = {0};
    RP_EACH (step, program->steps) {
        if (rp_step_manages_memory(step)) continue;
        const char *name = rp_step_name(step);
        uint64_t key =
            name ? rp_fingerprint(name, strlen(name)) : (step->to ? step->to : step->from)->size;
        *RP_PUSH(arena, keys) = key << 4 | step->kind;
        *RP_PUSH(arena, *out_steps) = (uint64_t)(step - program->steps.items);
    }
    return keys;
}

rp_alignment rp_align_steps(rp_arena *arena, const rp_program *a, const rp_program *b)
{
    RP_SCRATCH(scratch);
    rp_indices steps_a = {0}, steps_b = {0};
    rp_alignment keys =
        rp_align_keys(scratch, keys_of(scratch, a, &steps_a), keys_of(scratch, b, &steps_b));
    rp_alignment pairs = rp_alignment_new(arena, a->steps.count, b->steps.count);
    for (size_t i = 0; steps_b.count && i < steps_a.count; i++) {
        if (keys.in_b[i] == RP_NONE) continue;
        pairs.in_b[steps_a.items[i]] = steps_b.items[keys.in_b[i]];
        pairs.in_a[steps_b.items[keys.in_b[i]]] = steps_a.items[i];
    }
    return pairs;
}
