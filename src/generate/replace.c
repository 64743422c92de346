#include "generate/replace.h"

#include "base/text.h"

/* Which of an operation's operands the new one is given, beside the first variable. */
typedef enum { ITS_OWN, NEW_CONSTANTS, WAYS } other_operands;

static bool is_read_only_by_outputs(const rp_gen_kernel *kernel, unsigned variable)
{
    RP_EACH (it, kernel->statements) {
        if (it->target == variable) return false;
        for (unsigned i = 0; i < it->operand_count; i++)
            if (it->operands[i].variable == variable && it->kind != RP_GEN_OUTPUT) return false;
    }
    return true;
}

static unsigned first_variable(const rp_gen_statement *it)
{
    for (unsigned i = 0; i < it->operand_count; i++)
        if (it->operands[i].variable) return i;
    return 0;
}

static rp_gen_operand retyped(rp_gen_operand operand, rp_type type)
{
    return (rp_gen_operand){operand.variable, type, rp_gen_value(type, operand.constant)};
}

static rp_gen_statement replacement(const rp_gen_statement *old, rp_gen_use use, other_operands way,
                                    rp_gen_random *random)
{
    rp_gen_statement it = {RP_GEN_COMPUTE, old->variable, .type = rp_gen_type_at(use, 0),
                           .use = use, .operand_count = rp_gen_operand_count(use.operation)};
    for (unsigned i = 0; i < it.operand_count; i++) {
        rp_type type = rp_gen_type_at(use, i + 1);
        rp_gen_operand own = old->operands[(first_variable(old) + i) % old->operand_count];
        bool takes_own =
            !i || (way == ITS_OWN && i < old->operand_count && rp_gen_types_agree(own.type, type));
        it.operands[i] = takes_own ? retyped(own, type) : rp_gen_draw_constant(random, type);
    }
    return it;
}

static bool fits(const rp_gen_kernel *kernel, const rp_gen_statement *old, rp_gen_use use)
{
    const rp_gen_operation *row = use.operation;
    rp_type result = rp_gen_type_at(use, 0), first = old->operands[first_variable(old)].type;
    /* A signature without T or S is for one type, or one of packed parts. */
    bool has_types = row->types ? row->types >> use.type & 1 : use.type == RP_U32;
    if (!has_types || (row->sources && !(row->sources >> use.source & 1)) ||
        !rp_gen_operand_count(row) || rp_same_text(row->family, old->use.operation->family))
        return false;
    return rp_gen_types_agree(rp_gen_type_at(use, 1), first) &&
           (rp_gen_types_agree(result, old->type) ||
            is_read_only_by_outputs(kernel, old->variable));
}

void rp_gen_replace(rp_arena *arena, const rp_gen_kernel *kernel, size_t at,
                    rp_gen_operations table, rp_gen_kernels *kernels)
{
    const rp_gen_statement *old = &kernel->statements.items[at];
    rp_gen_random random = {0};
    if (!old->operand_count) return;
    RP_EACH (row, table)
        for (unsigned choice = 0; choice < RP_TYPE_COUNT * WAYS; choice++) {
            rp_gen_use use = {row, choice / WAYS, old->operands[first_variable(old)].type,
                              RP_GEN_RN};
            bool is_repeat = choice % WAYS && rp_gen_operand_count(row) == 1;
            if (is_repeat || !fits(kernel, old, use)) continue;
            rp_gen_kernel *changed = RP_PUSH(arena, *kernels);
            *changed = *kernel;
            RP_UNSHARE(arena, changed->statements);
            rp_gen_statement *it = &changed->statements.items[at];
            *it = replacement(old, use, choice % WAYS, &random);
            RP_EACH (output, changed->statements)
                if (output->kind == RP_GEN_OUTPUT && output->operands[0].variable == it->variable)
                    output->type = output->operands[0].type = it->type;
        }
}
