/* Checking a step against its operator. */
#include "base/clock.h"
#include "base/text.h"
#include "ops/state.h"
#include "program/document.h"

rp_error *rp_op_attribute_kind(const rp_op *op, const char *name, rp_attribute_kind *out_kind)
{
    RP_SCRATCH(scratch);
    rp_strings known = {0};
    for (const rp_op_attribute *row = op->attributes; row && row->name; row++) {
        *out_kind = row->kind;
        if (rp_same_text(row->name, name)) return NULL;
        *RP_PUSH(scratch, known) = row->name;
    }
    return rp_fail(RP_INVALID, "%s does not support the attribute '%s'; it takes %s", op->name,
                   name, known.count ? rp_join(scratch, known, ", ") : "none");
}

static rp_error *check_attribute(const rp_op *op, const rp_attribute *attribute)
{
    rp_attribute_kind kind = RP_ATTRIBUTE_TEXT;
    RP_TRY(rp_op_attribute_kind(op, attribute->name, &kind));
    const struct {
        bool fits;
        const char *wanted;
    } kinds[] = {
        [RP_ATTRIBUTE_TEXT] = {attribute->text, "a text"},
        [RP_ATTRIBUTE_INTEGER] = {attribute->integers.count == 1, "an integer"},
        [RP_ATTRIBUTE_INTEGERS] = {!attribute->text && !attribute->reals.count && !attribute->blob,
                                   "a list of integers"},
        [RP_ATTRIBUTE_REAL] = {attribute->reals.count == 1, "a number"},
        [RP_ATTRIBUTE_FILE] = {attribute->blob, "a file"},
    };
    if (kinds[kind].fits) return NULL;
    return rp_fail(RP_INVALID, "the attribute '%s' of %s must be %s", attribute->name, op->name,
                   kinds[kind].wanted);
}

static rp_error *check_count(const rp_op *op, const char *what, size_t count, unsigned least,
                             unsigned most)
{
    if (count >= least && count <= most) return NULL;
    if (least == most)
        return rp_fail(RP_INVALID, "%s has %u %s%s, not %zu", op->name, least, what,
                       least == 1 ? "" : "s", count);
    return rp_fail(RP_INVALID, "%s has %u to %u %ss, not %zu", op->name, least, most, what, count);
}

static rp_error *check_overlap(const rp_op_call *call)
{
    RP_EACH (output, call->out) {
        for (const rp_operand *earlier = call->out.items; earlier < output; earlier++)
            if (earlier->view.range.buffer == output->view.range.buffer)
                return rp_fail(RP_INVALID, "%s is an output twice", output->name);
        RP_EACH (input, call->in)
            if (input->view.range.buffer == output->view.range.buffer && !call->op->in_place)
                return rp_fail(RP_INVALID, "%s cannot be both an input and an output",
                               output->name);
    }
    return NULL;
}

static rp_operands operands_of(rp_arena *arena, const rp_program *program, rp_indices buffers)
{
    rp_operands operands = {RP_NEW(arena, rp_operand, buffers.count), buffers.count, buffers.count};
    for (size_t i = 0; i < buffers.count; i++) {
        rp_view view = rp_buffer_view(program, buffers.items[i]);
        operands.items[i] = (rp_operand){program->buffers.items[buffers.items[i]].name, view,
                                         .count = rp_view_count(&view)};
    }
    return operands;
}

rp_error *rp_op_call_new(rp_arena *arena, const rp_op *op, const rp_program *program,
                         rp_store *store, const rp_operator *step, rp_op_call **out_call)
{
    RP_TRY(check_count(op, "input", step->inputs.count, op->least_inputs, op->most_inputs));
    RP_TRY(check_count(op, "output", step->outputs.count, op->least_outputs, op->most_outputs));
    rp_op_call *call = *out_call = RP_NEW(arena, rp_op_call, 1);
    *call = (rp_op_call){.op = op,
                         .attributes = step->attributes,
                         .in = operands_of(arena, program, step->inputs),
                         .out = operands_of(arena, program, step->outputs),
                         .store = store,
                         .arena = arena};
    RP_EACH (attribute, step->attributes)
        RP_TRY(check_attribute(op, attribute));
    for (const rp_op_attribute *row = op->attributes; row && row->name; row++)
        if (row->required && !rp_op_find_attribute(call, row->name))
            return rp_fail(RP_INVALID, "%s needs the attribute '%s'", op->name, row->name);
    RP_TRY(rp_wrap(check_overlap(call), "%s", op->name));
    return rp_wrap(op->check(call), "%s", op->name);
}

const rp_attribute *rp_op_find_attribute(const rp_op_call *call, const char *name)
{
    RP_EACH (attribute, call->attributes)
        if (rp_same_text(attribute->name, name)) return attribute;
    return NULL;
}

const char *rp_op_text(const rp_op_call *call, const char *name, const char *fallback)
{
    const rp_attribute *attribute = rp_op_find_attribute(call, name);
    return attribute ? attribute->text : fallback;
}

int64_t rp_op_integer(const rp_op_call *call, const char *name, int64_t fallback)
{
    const rp_attribute *attribute = rp_op_find_attribute(call, name);
    return attribute ? attribute->integers.items[0] : fallback;
}

double rp_op_real(const rp_op_call *call, const char *name, double fallback)
{
    const rp_attribute *attribute = rp_op_find_attribute(call, name);
    return attribute ? attribute->reals.items[0] : fallback;
}

rp_error *rp_op_flag(const rp_op_call *call, const char *name, bool fallback, bool *out_flag)
{
    int64_t value = rp_op_integer(call, name, fallback);
    *out_flag = value;
    return value == *out_flag ? NULL : rp_fail(RP_INVALID, "%s must be 0 or 1", name);
}

rp_error *rp_op_choice(const rp_op_call *call, const char *name, const char *choices,
                       size_t *out_index)
{
    RP_SCRATCH(scratch);
    rp_strings known = rp_split(scratch, choices, " ");
    const char *given = rp_op_text(call, name, known.items[0]);
    *out_index = rp_strings_find(known, given);
    return *out_index < known.count ? NULL : rp_fail_unknown(name, given, known);
}

void rp_op_still_working(const rp_op_call *call)
{
    if (call->owner->last_sign_of_life) *call->owner->last_sign_of_life = rp_now();
}

void rp_op_warn(rp_op_call *call, const char *text)
{
    rp_ops *ops = call->owner;
    rp_strings_intern(ops->arena, &ops->warnings, rp_format(ops->arena, "%s", text));
}

rp_error *rp_operand_expect_type(const rp_operand *operand, const char *types)
{
    RP_SCRATCH(scratch);
    rp_strings known = rp_split(scratch, types, " ");
    if (rp_strings_find(known, rp_type_name(operand->view.type)) < known.count) return NULL;
    return rp_fail(RP_INVALID, "%s holds %s, but must hold %s%s", operand->name,
                   rp_type_name(operand->view.type), known.count > 1 ? "one of " : "",
                   rp_join(scratch, known, ", "));
}

rp_error *rp_operand_expect(const rp_operand *operand, rp_type type, rp_shape shape)
{
    RP_SCRATCH(scratch);
    if (operand->view.type == type && rp_shape_equal(operand->view.shape, shape)) return NULL;
    return rp_fail(RP_INVALID, "%s is %s, but must be %s", operand->name,
                   rp_tensor_text(scratch, operand->view.type, operand->view.shape),
                   rp_tensor_text(scratch, type, shape));
}
