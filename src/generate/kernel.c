#include "generate/kernel.h"

#include <string.h>

rp_type rp_gen_type_at(rp_gen_use use, unsigned place)
{
    switch (use.operation->signature[place]) {
    case 'T': return use.type;
    case 'S': return use.source;
    case 'b': return RP_BOOL;
    case 'i': return RP_I32;
    case 'u': return RP_U32;
    case 'l': return RP_I64;
    case 'L': return RP_U64;
    case 'f': return RP_F32;
    default: return RP_F64;
    }
}

unsigned rp_gen_operand_count(const rp_gen_operation *operation)
{
    return (unsigned)strlen(operation->signature) - 1;
}

bool rp_gen_is_directed(const rp_gen_operation *operation)
{
    return strstr(operation->text, "$r");
}

bool rp_gen_is_among(const rp_gen_operation *operation, rp_gen_operations table)
{
    RP_EACH (row, table)
        if (row == operation) return true;
    return false;
}

rp_gen_use rp_gen_conversion(rp_type to, rp_type from)
{
    bool has_float = rp_type_is_float(to) || rp_type_is_float(from);
    const rp_gen_operation *row = (has_float ? rp_gen_float_operations : rp_gen_arithmetic).items;
    while (!(row->types >> to & 1) || !(row->sources >> from & 1))
        row++;
    return (rp_gen_use){row, to, from, RP_GEN_RN};
}

bool rp_gen_types_agree(rp_type a, rp_type b)
{
    bool are_integers = RP_GEN_INTEGERS >> a & RP_GEN_INTEGERS >> b & 1;
    return a == b || (are_integers && rp_type_size(a) == rp_type_size(b));
}

rp_gen_operand rp_gen_draw_constant(rp_gen_random *random, rp_type type)
{
    uint64_t value;
    do
        value = rp_gen_draw_value(random, type);
    while (!rp_gen_has_literal(type, value));
    return (rp_gen_operand){0, type, value};
}

const rp_gen_statement *rp_gen_definition(const rp_gen_kernel *kernel, unsigned variable)
{
    const rp_gen_statement *statement = kernel->statements.items;
    while (statement->variable != variable)
        statement++;
    return statement;
}

bool rp_gen_defines_scalar(const rp_gen_statement *statement)
{
    return statement->variable &&
           (statement->kind < RP_GEN_LOCAL || statement->kind > RP_GEN_GLOBAL);
}

bool rp_gen_has_parameter(const rp_gen_statement *statement)
{
    rp_gen_kind kind = statement->kind;
    return kind <= RP_GEN_PARAMETER || kind == RP_GEN_GLOBAL || kind == RP_GEN_OUTPUT;
}

size_t rp_gen_closer(const rp_gen_kernel *kernel, size_t opener)
{
    for (size_t at = opener + 1, depth = 0;; at++) {
        rp_gen_kind kind = kernel->statements.items[at].kind;
        if (!depth && (kind == RP_GEN_ELSE || kind == RP_GEN_END)) return at;
        depth += kind == RP_GEN_IF || kind == RP_GEN_LOOP;
        depth -= kind == RP_GEN_END;
    }
}

size_t rp_gen_region_end(const rp_gen_kernel *kernel, size_t opener)
{
    size_t closer = rp_gen_closer(kernel, opener);
    return kernel->statements.items[closer].kind == RP_GEN_ELSE ? rp_gen_closer(kernel, closer)
                                                                : closer;
}

unsigned rp_gen_length(const rp_gen_kernel *kernel, const rp_gen_statement *array)
{
    return array->kind == RP_GEN_LOCAL ? array->length : kernel->threads;
}

rp_gen_member rp_gen_member_of(const rp_gen_statement *array, unsigned member)
{
    return array->member_count ? array->members[member] : (rp_gen_member){array->type, 0};
}

typedef struct {
    const rp_gen_kernel *kernel;
    bool *kept;   /* of each statement */
    bool *needed; /* of each variable */
    bool grew;
} liveness;

static void keep(liveness *self, size_t at)
{
    const rp_gen_statement *statement = &self->kernel->statements.items[at];
    self->grew |= !self->kept[at];
    self->kept[at] = true;
    if (statement->target) self->needed[statement->target] = true;
    for (unsigned i = 0; i < statement->operand_count; i++)
        if (statement->operands[i].variable) self->needed[statement->operands[i].variable] = true;
}

static bool is_needed(const liveness *self, const rp_gen_statement *statement, bool in_kept_loop)
{
    switch (statement->kind) {
    case RP_GEN_OUTPUT: return true;
    case RP_GEN_BREAK:
    case RP_GEN_CONTINUE: return in_kept_loop;
    case RP_GEN_READ: return self->needed[statement->variable];
    default: return self->needed[statement->variable] || self->needed[statement->target];
    }
}

/* Gives whether any of the statements [at, end) is kept. */
static bool mark(liveness *self, size_t at, size_t end, bool in_kept_loop)
{
    bool any = false;
    for (; at < end; at++) {
        const rp_gen_statement *statement = &self->kernel->statements.items[at];
        if (statement->kind != RP_GEN_IF && statement->kind != RP_GEN_LOOP) {
            if (is_needed(self, statement, in_kept_loop)) keep(self, at);
            any |= self->kept[at];
            continue;
        }
        size_t closer = rp_gen_closer(self->kernel, at), last = rp_gen_region_end(self->kernel, at);
        bool in_loop = statement->kind == RP_GEN_LOOP ? self->kept[at] : in_kept_loop;
        bool first_part = mark(self, at + 1, closer, in_loop);
        bool second_part = mark(self, closer + 1, last, in_loop);
        if (second_part) keep(self, closer);
        if (first_part || second_part) {
            keep(self, at);
            keep(self, last);
            any = true;
        }
        at = last;
    }
    return any;
}

rp_gen_kernel rp_gen_prune(rp_arena *arena, const rp_gen_kernel *kernel)
{
    RP_SCRATCH(scratch);
    size_t count = kernel->statements.count;
    liveness self = {kernel, RP_NEW(scratch, bool, count), RP_NEW(scratch, bool, kernel->variables),
                     true};
    while (self.grew) {
        self.grew = false;
        mark(&self, 0, count, false);
    }
    rp_gen_kernel pruned = {.threads = kernel->threads, .variables = kernel->variables};
    for (size_t at = 0; at < count; at++)
        if (self.kept[at]) *RP_PUSH(arena, pruned.statements) = kernel->statements.items[at];
    return pruned;
}

rp_gen_kernel rp_gen_copy(rp_arena *arena, const rp_gen_kernel *kernel)
{
    rp_gen_kernel copy = *kernel;
    RP_UNSHARE(arena, copy.statements);
    RP_EACH (statement, copy.statements) {
        size_t count = statement->kind == RP_GEN_INPUT ? kernel->threads : 1;
        if (statement->values)
            statement->values = rp_copy(arena, statement->values, count * sizeof(uint64_t));
    }
    return copy;
}
