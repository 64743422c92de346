/* On `ref`, following the error bound of each buffer from step to step. */
#include "base/clock.h"
#include "compare/block.h"
#include "compare/compare.h"
#include "compare/magnitudes.h"
#include "compare/scale.h"
#include "ops/oracle.h"
#include "ops/state.h"
#include "tensor/environment.h"
#include "tensor/fingerprint.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

static void clear(rp_buffer_bound *bound)
{
    if (bound->errors) munmap(bound->errors, bound->error_count * sizeof(double));
    *bound = (rp_buffer_bound){0};
}

static void clear_all(void *resource)
{
    rp_ops *ops = resource;
    for (size_t i = 0; i < ops->program->buffers.count; i++)
        clear(&ops->bounds[i]);
    ops->bounds = NULL;
}

void rp_error_bounds_begin(rp_ops *ops)
{
    ops->bounds = RP_NEW(ops->run_arena, rp_buffer_bound, ops->program->buffers.count);
    rp_arena_defer(ops->run_arena, clear_all, ops);
}

static rp_error *map_errors(const char *name, uint64_t count, double **out_errors)
{
    *out_errors = count <= SIZE_MAX / sizeof(double) ? rp_map_memory(count * sizeof(double)) : NULL;
    return *out_errors ? NULL
                       : rp_fail(RP_NO_MEMORY, "too little memory for the bound on %s", name);
}

rp_error *rp_oracle_bound_each(rp_operand *output)
{
    if (!rp_type_is_float(output->view.type) || !output->count || output->error) return NULL;
    output->rule = (rp_rule){.kind = RP_RULE_EACH};
    return map_errors(output->name, output->count, &output->error);
}

static rp_error *spell_out(rp_buffer_bound *bound, const rp_operand *input)
{
    RP_TRY(map_errors(input->name, input->count, &bound->errors));
    bound->error_count = input->count;
    double parts = rp_type_component(input->view.type) == input->view.type ? 1 : M_SQRT2;
    double absolute = parts * bound->rule.atol, relative = 0;
    if (bound->source == RP_FROM_KERNEL) {
        rp_scale_sum sum = rp_scale_measure(input->view.type, input->data, input->count);
        relative = rp_default_tolerance(input->view.type);
        rp_magnitudes magnitudes = {0};
        rp_magnitudes_add(&magnitudes, input->view.type, input->data, input->count);
        absolute = relative * rp_typical_scale(&magnitudes, rp_scale_finish(&sum).rms);
    }
    size_t size = rp_type_size(input->view.type);
    double steps = parts * (double)bound->rule.ulp;
    for (uint64_t i = 0; i < input->count; i++) {
        double magnitude;
        rp_block_distances(input->view.type, (const char *)input->data + i * size, NULL, 1,
                           &magnitude);
        if (!isfinite(magnitude)) continue;
        /* Steps grow at a power of two. */
        double reach = magnitude + steps * rp_type_spacing(input->view.type, magnitude);
        bound->errors[i] =
            absolute + relative * magnitude + steps * rp_type_spacing(input->view.type, reach);
    }
    return NULL;
}

static rp_error *give_error(rp_buffer_bound *bound, rp_operand *input)
{
    bool same = bound->source == RP_SAME_EVERYWHERE || bound->rule.kind == RP_RULE_EXACT ||
                (bound->rule.kind == RP_RULE_ULP && !bound->rule.ulp);
    if (!same && !bound->errors && rp_type_is_float(input->view.type) && input->count)
        RP_TRY(spell_out(bound, input));
    input->error = bound->errors;
    return NULL;
}

rp_error *rp_error_bounds_run_oracle(rp_op_call *call)
{
    RP_STANDARD_ARITHMETIC();
    rp_buffer_bound *bounds = call->owner->bounds;
    RP_EACH (input, call->in)
        RP_TRY(give_error(&bounds[input->view.range.buffer], input));
    RP_EACH (output, call->out) {
        output->error = NULL;
        output->rule = (rp_rule){.kind = RP_RULE_EXACT};
    }
    double started = rp_now();
    rp_error *error = call->op->oracle(call);
    call->seconds = rp_now() - started;
    RP_EACH (output, call->out) {
        clear(&bounds[output->view.range.buffer]);
        bounds[output->view.range.buffer] =
            (rp_buffer_bound){RP_FROM_OPERATOR, output->rule, output->error, output->count, 0};
    }
    return error;
}

/* A kernel is given buffers that it only reads, and those keep their bounds. */
static rp_error *watch_launch(rp_ops *ops, const rp_step *step, bool after)
{
    RP_SCRATCH(scratch);
    rp_uses uses = rp_step_access(scratch, ops->program, step);
    RP_EACH (use, uses) {
        rp_range whole = use->view.range;
        rp_buffer_bound *bound = &ops->bounds[whole.buffer];
        if (bound->source == RP_FROM_KERNEL) continue;
        /* Only `ref` has bounds, and its memory is the host's. */
        uint64_t hash =
            rp_fingerprint((const void *)ops->memory.allocations[whole.buffer].address, whole.size);
        if (after && hash != bound->hash) {
            clear(bound);
            bound->source = RP_FROM_KERNEL;
        }
        bound->hash = hash;
    }
    return NULL;
}

rp_error *rp_ops_before_step(rp_ops *ops, uint64_t step)
{
    const rp_step *it = &ops->program->steps.items[step];
    return ops->bounds && it->launch ? watch_launch(ops, it, false) : NULL;
}

static bool is_whole(const rp_ops *ops, const rp_range *range)
{
    return range->size == rp_buffer_size(&ops->program->buffers.items[range->buffer]);
}

static rp_error *follow_move(rp_ops *ops, const rp_step *step)
{
    const rp_buffer *buffers = ops->program->buffers.items, *written = &buffers[step->to->buffer];
    rp_buffer_bound *to = &ops->bounds[step->to->buffer];
    rp_buffer_bound from = step->from ? ops->bounds[step->from->buffer] : (rp_buffer_bound){0};
    bool alike = !step->from || from.source == RP_SAME_EVERYWHERE ||
                 (is_whole(ops, step->from) && buffers[step->from->buffer].type == written->type);
    if (!alike || !is_whole(ops, step->to)) {
        bool same = from.source == RP_SAME_EVERYWHERE && to->source == RP_SAME_EVERYWHERE;
        from = (rp_buffer_bound){.source = same ? RP_SAME_EVERYWHERE : RP_FROM_KERNEL};
    }
    clear(to);
    *to = from;
    if (!from.errors) return NULL;
    RP_TRY(map_errors(written->name, from.error_count, &to->errors));
    memcpy(to->errors, from.errors, from.error_count * sizeof(double));
    return NULL;
}

rp_error *rp_ops_after_step(rp_ops *ops, uint64_t step)
{
    const rp_step *it = &ops->program->steps.items[step];
    if (!ops->bounds) return NULL;
    if (it->launch) return watch_launch(ops, it, true);
    return it->to && it->to->size ? follow_move(ops, it) : NULL;
}

rp_rule rp_ops_bound(const rp_ops *ops, const rp_output *output, const double **out_errors)
{
    uint64_t buffer = output->view.range.buffer;
    if (!ops->bounds || ops->bounds[buffer].source != RP_FROM_OPERATOR ||
        !is_whole(ops, &output->view.range) ||
        output->view.type != ops->program->buffers.items[buffer].type)
        return (rp_rule){0};
    *out_errors = ops->bounds[buffer].errors;
    return ops->bounds[buffer].rule;
}
