#include "generate/shrink.h"

#include "base/text.h"
#include "generate/evaluate.h"
#include "generate/print.h"
#include "program/names.h"

#include <stdlib.h>
#include <string.h>

/* With so few, every variable is tried in place of every other. */
enum { FEW_STATEMENTS = 10 };

typedef struct {
    rp_arena *arena;
    const rp_gen_kernel *kernel;
    const uint64_t **values; /* of its statements */
    unsigned thread;
    rp_names *seen; /* the sources so far */
    rp_gen_kernels smaller;
} shrinking;

/* What a compiler has to think about weighs more than an input, and that more than an operand. */
static uint64_t size_of(const rp_gen_kernel *kernel)
{
    uint64_t size = 0;
    RP_EACH (it, kernel->statements) {
        size += it->kind == RP_GEN_PARAMETER ? 48 : it->kind == RP_GEN_INPUT ? 32 : 128;
        for (unsigned i = 0; i < it->operand_count; i++)
            size += it->operands[i].variable ? 2 : 1;
    }
    return size;
}

static rp_gen_kernel begin(const shrinking *self)
{
    rp_gen_kernel copy = *self->kernel;
    RP_UNSHARE(self->arena, copy.statements);
    return copy;
}

static void offer(shrinking *self, rp_gen_kernel changed)
{
    RP_SCRATCH(scratch);
    rp_gen_kernel kernel = rp_gen_prune(self->arena, &changed);
    if (size_of(&kernel) >= size_of(self->kernel)) return;
    const char *text = rp_gen_print(self->arena, &kernel).text;
    if (!rp_names_set(self->seen, text, text) && rp_gen_evaluate(scratch, &kernel))
        *RP_PUSH(self->arena, self->smaller) = kernel;
}

/* Pruning takes away a statement that defines and changes nothing. */
static void erase(rp_gen_kernel *kernel, size_t first, size_t end)
{
    for (size_t at = first; at < end; at++)
        kernel->statements.items[at] = (rp_gen_statement){.kind = RP_GEN_ASSIGN};
}

/* Another variable, or a constant, stands wherever this one is read. */
static void substitute(rp_gen_kernel *kernel, unsigned variable, rp_gen_operand other)
{
    RP_EACH (it, kernel->statements)
        for (rp_gen_operand *operand = it->operands; operand < it->operands + it->operand_count;
             operand++)
            if (operand->variable == variable)
                *operand = (rp_gen_operand){other.variable, operand->type,
                                            rp_gen_value(operand->type, other.constant)};
}

static void offer_substitute(shrinking *self, unsigned variable, rp_gen_operand other)
{
    rp_gen_kernel kernel = begin(self);
    substitute(&kernel, variable, other);
    offer(self, kernel);
}

static void offer_as_only_output(shrinking *self, rp_gen_operand operand)
{
    rp_gen_kernel kernel = begin(self);
    for (size_t at = 0; at < kernel.statements.count; at++)
        if (kernel.statements.items[at].kind == RP_GEN_OUTPUT) erase(&kernel, at, at + 1);
    *RP_PUSH(self->arena, kernel.statements) = (rp_gen_statement){
        RP_GEN_OUTPUT, .type = operand.type, .operands = {operand}, .operand_count = 1};
    offer(self, kernel);
}

static bool is_visible(const rp_gen_kernel *kernel, size_t definition, size_t at)
{
    int depth = 0;
    for (size_t between = definition; between < at && depth >= 0; between++) {
        rp_gen_kind kind = kernel->statements.items[between].kind;
        bool opens = between > definition && (kind == RP_GEN_IF || kind == RP_GEN_LOOP);
        depth += opens - (kind == RP_GEN_END || (kind == RP_GEN_ELSE && !depth));
    }
    return depth >= 0;
}

static void shrink_scalar(shrinking *self, size_t at)
{
    const rp_gen_kernel *whole = self->kernel;
    const rp_gen_statement *it = &whole->statements.items[at];
    if (is_visible(whole, at, whole->statements.count))
        offer_as_only_output(self, (rp_gen_operand){it->variable, it->type, 0});
    if (it->kind != RP_GEN_LOOP) {
        rp_gen_kernel kernel = begin(self);
        kernel.statements.items[at] = (rp_gen_statement){
            RP_GEN_INPUT, it->variable, .type = it->type, .values = self->values[at]};
        offer(self, kernel);
    }
    uint64_t value = self->values[at][self->thread];
    if (rp_gen_has_literal(it->type, value))
        offer_substitute(self, it->variable, (rp_gen_operand){.constant = value});
    for (size_t earlier = 0; earlier < at; earlier++) {
        const rp_gen_statement *other = &whole->statements.items[earlier];
        bool is_operand = false;
        for (unsigned i = 0; i < it->operand_count; i++)
            is_operand |= it->operands[i].variable == other->variable;
        if (rp_gen_defines_scalar(other) && rp_gen_types_agree(it->type, other->type) &&
            (is_operand || it->kind != RP_GEN_COMPUTE ||
             whole->statements.count <= FEW_STATEMENTS) &&
            is_visible(whole, earlier, at))
            offer_substitute(self, it->variable, (rp_gen_operand){.variable = other->variable});
    }
}

/* So that 0 - x and -1 * x end as the same kernel as -x. */
static void offer_unary_equals(shrinking *self, size_t at)
{
    RP_SCRATCH(scratch);
    const rp_gen_statement *it = &self->kernel->statements.items[at];
    RP_EACH (row, rp_gen_arithmetic)
        for (unsigned i = 0; it->operand_count > 1 && i < it->operand_count; i++) {
            if (!rp_same_text(row->signature, "TT") || !(row->types >> it->type & 1) ||
                !it->operands[i].variable || it->operands[i].type != it->type)
                continue;
            rp_gen_kernel kernel = begin(self);
            kernel.statements.items[at] = (rp_gen_statement){RP_GEN_COMPUTE,
                                                             it->variable,
                                                             .type = it->type,
                                                             .use = {row, .type = it->type},
                                                             .operands = {it->operands[i]},
                                                             .operand_count = 1};
            const uint64_t **values = rp_gen_evaluate(scratch, &kernel);
            if (values && !memcmp(values[at], self->values[at], kernel.threads * sizeof **values))
                offer(self, kernel);
        }
}

/* Only the statements [first, end) of the region stay. */
static void offer_part(shrinking *self, size_t opener, size_t first, size_t end)
{
    rp_gen_kernel kernel = begin(self);
    const rp_gen_statement *it = &self->kernel->statements.items[opener];
    erase(&kernel, opener, first);
    erase(&kernel, end, rp_gen_region_end(self->kernel, opener) + 1);
    if (it->kind == RP_GEN_LOOP) substitute(&kernel, it->variable, (rp_gen_operand){0});
    for (size_t at = first; it->kind == RP_GEN_LOOP && at < end; at++) {
        rp_gen_kind kind = kernel.statements.items[at].kind;
        if (kind == RP_GEN_LOOP) at = rp_gen_region_end(&kernel, at);
        if (kind == RP_GEN_BREAK || kind == RP_GEN_CONTINUE) erase(&kernel, at, at + 1);
    }
    offer(self, kernel);
}

static void shrink_statement(shrinking *self, size_t at)
{
    const rp_gen_statement *it = &self->kernel->statements.items[at];
    if (rp_gen_defines_scalar(it)) shrink_scalar(self, at);
    if (it->kind == RP_GEN_COMPUTE) offer_unary_equals(self, at);
    if (it->kind == RP_GEN_IF || it->kind == RP_GEN_LOOP) {
        size_t closer = rp_gen_closer(self->kernel, at), end = rp_gen_region_end(self->kernel, at);
        offer_part(self, at, end, end);
        offer_part(self, at, at + 1, closer);
        if (closer != end) offer_part(self, at, closer + 1, end);
    } else if (it->kind == RP_GEN_OUTPUT) {
        offer_as_only_output(self, it->operands[0]);
    } else if (!it->variable && it->operand_count) {
        rp_gen_kernel kernel = begin(self);
        erase(&kernel, at, at + 1);
        offer(self, kernel);
    }
    for (unsigned i = 0; i < it->operand_count; i++) {
        rp_gen_operand operand = it->operands[i];
        if (!operand.variable) continue;
        size_t definition = (size_t)(rp_gen_definition(self->kernel, operand.variable) -
                                     self->kernel->statements.items);
        uint64_t value = rp_gen_value(operand.type, self->values[definition][self->thread]);
        if (!rp_gen_has_literal(operand.type, value)) continue;
        rp_gen_kernel kernel = begin(self);
        kernel.statements.items[at].operands[i] = (rp_gen_operand){0, operand.type, value};
        offer(self, kernel);
    }
}

static int by_size(const void *a, const void *b)
{
    uint64_t left = size_of(a), right = size_of(b);
    return RP_COMPARE(left, right);
}

rp_gen_kernels rp_gen_shrink(rp_arena *arena, const rp_gen_kernel *kernel, unsigned thread)
{
    shrinking self = {arena,
                      kernel,
                      rp_gen_evaluate(arena, kernel),
                      thread,
                      rp_names_new(arena),
                      .smaller.count = 0};
    for (size_t at = 0; at < kernel->statements.count; at++)
        shrink_statement(&self, at);
    if (self.smaller.count)
        qsort(self.smaller.items, self.smaller.count, sizeof *self.smaller.items, by_size);
    return self.smaller;
}

rp_gen_kernels rp_gen_fewer_threads(rp_arena *arena, const rp_gen_kernel *kernel, unsigned thread)
{
    RP_SCRATCH(scratch);
    static const unsigned counts[] = {1, RP_GEN_WARP};
    rp_gen_kernels fewer = {0};
    for (size_t i = 0; i < RP_COUNT(counts) && counts[i] < kernel->threads; i++) {
        rp_gen_kernel copy = *kernel;
        copy.threads = counts[i];
        RP_UNSHARE(arena, copy.statements);
        RP_EACH (it, copy.statements)
            if (it->kind == RP_GEN_INPUT) it->values += thread - thread % counts[i];
        if (rp_gen_evaluate(scratch, &copy)) *RP_PUSH(arena, fewer) = copy;
    }
    return fewer;
}
