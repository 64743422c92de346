#include "base/text.h"
#include "ops/state.h"
#include "program/document.h"

static rp_error *find_operator(const char *name, const rp_op **out_op)
{
    for (const rp_op *const *op = rp_op_table; (*out_op = *op); op++)
        if (rp_same_text((*op)->name, name)) return NULL;
    RP_SCRATCH(scratch);
    rp_strings known = {0};
    for (const rp_op *const *op = rp_op_table; *op; op++)
        *RP_PUSH(scratch, known) = (*op)->name;
    return rp_fail_unknown("operator", name, known);
}

static rp_error *kind_of(const char *op_name, const char *name, rp_attribute_kind *out_kind)
{
    const rp_op *op;
    RP_TRY(find_operator(op_name, &op));
    return name ? rp_op_attribute_kind(op, name, out_kind) : NULL;
}

static rp_error *new_call(rp_arena *arena, const rp_program *program, rp_store *store,
                          const rp_operator *step, rp_op_call **out_call)
{
    const rp_op *op;
    RP_TRY(find_operator(step->name, &op));
    return rp_op_call_new(arena, op, program, store, step, out_call);
}

static rp_error *check_step(const rp_program *program, rp_store *store, const rp_operator *step)
{
    RP_SCRATCH(scratch);
    return new_call(scratch, program, store, step, &(rp_op_call *){0});
}

const rp_operator_rules rp_ops_rules = {kind_of, check_step};

static bool is_reference(const rp_ops *ops)
{
    return rp_same_text(ops->target->family, "ref");
}

rp_error *rp_ops_new(rp_arena *arena, const rp_program *program, rp_store *store, rp_target *target,
                     rp_ops **out_ops)
{
    rp_ops *ops = RP_NEW(arena, rp_ops, 1);
    *ops = (rp_ops){.arena = arena, .program = program, .target = target};
    for (size_t i = 0; i < program->steps.count; i++) {
        const rp_operator *step = program->steps.items[i].op;
        if (!step) continue;
        if (!ops->calls) ops->calls = RP_NEW(arena, rp_op_call *, program->steps.count);
        RP_TRY(rp_wrap(new_call(arena, program, store, step, &ops->calls[i]), "step %zu", i));
        ops->calls[i]->owner = ops;
        ops->calls[i]->target = target;
    }
    *out_ops = ops;
    return NULL;
}

const rp_op_call *rp_ops_call(const rp_ops *ops, uint64_t step)
{
    return ops->calls ? ops->calls[step] : NULL;
}

rp_error *rp_ops_prepare(rp_ops *ops, uint64_t step, const rp_golden *golden,
                         _Atomic double *last_sign_of_life)
{
    ops->golden = golden;
    ops->last_sign_of_life = last_sign_of_life;
    rp_op_call *call = ops->calls[step];
    rp_error *(*prepare)(rp_op_call *) =
        is_reference(ops) ? call->op->prepare_oracle : call->op->prepare;
    return prepare ? prepare(call) : NULL;
}

rp_stack rp_ops_libraries(const rp_ops *ops)
{
    return ops ? ops->libraries : (rp_stack){0};
}

rp_strings rp_ops_warnings(const rp_ops *ops)
{
    return ops->warnings;
}

const rp_op_split *rp_ops_split(const rp_ops *ops, const rp_output *output)
{
    const rp_range *range = &output->view.range;
    if (!ops->calls || output->view.strides.count) return NULL;
    size_t end = output->after == RP_NONE ? ops->program->steps.count : output->after + 1;
    for (const rp_op_call *call; end && (call = ops->calls[end - 1]); end--)
        RP_EACH (operand, call->out) {
            if (operand->view.range.buffer != range->buffer) continue;
            bool is_whole = operand == call->out.items && operand->view.range.size == range->size;
            return is_whole && call->split.bricks.count ? &call->split : NULL;
        }
    return NULL;
}

void rp_ops_begin(rp_arena *arena, rp_ops *ops, rp_ops_memory memory)
{
    ops->run_arena = arena;
    ops->memory = memory;
    RP_EACH (module, ops->modules)
        (*module)->loaded = NULL;
    if (ops->calls && is_reference(ops)) rp_error_bounds_begin(ops);
}

static void locate(const rp_ops *ops, rp_operands operands)
{
    RP_EACH (operand, operands) {
        operand->address = ops->memory.allocations[operand->view.range.buffer].address;
        operand->data = ops->target->is_host ? (void *)operand->address : NULL;
    }
}

rp_error *rp_ops_apply(rp_ops *ops, uint64_t step, double *out_seconds)
{
    RP_SCRATCH(scratch);
    rp_op_call *call = ops->calls[step];
    call->scratch = scratch;
    call->seconds = 0;
    locate(ops, call->in);
    locate(ops, call->out);
    rp_error *error = is_reference(ops) ? rp_error_bounds_run_oracle(call) : call->op->run(call);
    call->scratch = NULL;
    *out_seconds = call->seconds;
    return error;
}
