/* All threads take each statement together, under a mask. */
#include "generate/evaluate.h"

#include "tensor/environment.h"

#include <string.h>

typedef uint64_t values[RP_GEN_THREADS];
typedef struct {
    bool has[RP_GEN_THREADS];
} thread_set;

typedef struct {
    const rp_gen_kernel *kernel;
    uint64_t **given;     /* by statement */
    uint64_t **variables; /* a scalar's or a local's cells for thread 0, then for thread 1, … */
    thread_set *looping;  /* those that have not left the innermost loop */
    bool unsound;
} machine;

#define EACH_ACTIVE(thread)                                                                        \
    for (size_t(thread) = 0; (thread) < self->kernel->threads; (thread)++)                         \
        if (active->has[thread])

static void fetch(const machine *self, rp_gen_operand operand, values out)
{
    const uint64_t *variable = self->variables[operand.variable];
    for (size_t thread = 0; thread < self->kernel->threads; thread++)
        out[thread] = variable ? rp_gen_value(operand.type, variable[thread]) : operand.constant;
}

static size_t count_active(const machine *self, const thread_set *active)
{
    size_t count = 0;
    EACH_ACTIVE(thread)
    count++;
    return count;
}

static void require_all(machine *self, const thread_set *active)
{
    self->unsound |= count_active(self, active) != self->kernel->threads;
}

static uint64_t apply(rp_gen_use use, rp_type result, rp_gen_operands x)
{
    x.type = use.type;
    x.source = use.source;
    return rp_gen_value(result, use.operation->evaluate(&x));
}

static void compute(machine *self, const rp_gen_statement *it, values *x, const thread_set *active,
                    uint64_t *out)
{
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    if (rp_gen_is_among(it->use.operation, rp_gen_collectives)) {
        require_all(self, active);
        self->unsound |= self->kernel->threads < RP_GEN_WARP;
    }
    fesetround(modes[it->use.rounding]);
    EACH_ACTIVE(thread)
    {
        unsigned lane = thread % RP_GEN_WARP;
        out[thread] = apply(it->use, it->type,
                            (rp_gen_operands){.a = x[0][thread],
                                              .b = x[1][thread],
                                              .c = x[2][thread],
                                              .warp = x[0] + thread - lane,
                                              .lane = lane});
    }
    fesetround(FE_TONEAREST);
}

static size_t cells_of_element(const rp_gen_statement *array)
{
    return RP_MAX(array->member_count, 1);
}

static uint64_t *element(const machine *self, const rp_gen_statement *array, size_t thread,
                         uint64_t index)
{
    size_t length = rp_gen_length(self->kernel, array);
    size_t first = array->kind == RP_GEN_LOCAL ? thread * length : 0;
    return self->variables[array->variable] + (first + index % length) * cells_of_element(array);
}

static uint64_t as_stored(rp_gen_member member, uint64_t value)
{
    return member.bits ? rp_gen_narrow(value, member.bits, rp_type_is_signed_integer(member.type))
                       : value;
}

static void begin_local(const machine *self, const rp_gen_statement *it, values *x, size_t thread)
{
    size_t members = cells_of_element(it);
    uint64_t *cells = element(self, it, thread, 0);
    for (size_t i = 0; i < it->length * members; i++)
        cells[i] =
            i < it->operand_count ? as_stored(rp_gen_member_of(it, i % members), x[i][thread]) : 0;
}

static void access_array(const machine *self, const rp_gen_statement *it,
                         const rp_gen_statement *array, values *x, size_t thread, uint64_t *out)
{
    uint64_t index = x[0][thread];
    if (it->kind == RP_GEN_UPDATE) index %= it->length;
    if (it->kind == RP_GEN_EXCHANGE) index = thread;
    uint64_t *cell = element(self, array, thread, index) + it->member;
    switch (it->kind) {
    case RP_GEN_READ: out[thread] = *cell; break;
    case RP_GEN_WRITE: *cell = as_stored(rp_gen_member_of(array, it->member), x[1][thread]); break;
    case RP_GEN_MOVE:
        memmove(cell, element(self, array, thread, x[1][thread]),
                cells_of_element(array) * sizeof *cell);
        break;
    case RP_GEN_UPDATE:
        if (x[2][thread])
            *cell = apply(it->use, array->type, (rp_gen_operands){.a = *cell, .b = x[1][thread]});
        break;
    default:
        out[thread] = *cell;
        *cell = apply(it->use, array->type,
                      (rp_gen_operands){.a = *cell, .b = x[0][thread], .c = x[1][thread]});
    }
}

static void take_plain(machine *self, size_t at, thread_set *active)
{
    const rp_gen_statement *it = &self->kernel->statements.items[at];
    const rp_gen_statement *target = it->target ? rp_gen_definition(self->kernel, it->target) : it;
    uint64_t *out = self->given[at], *own = self->variables[it->variable];
    values x[RP_GEN_OPERANDS] = {{0}};
    for (unsigned i = 0; i < it->operand_count; i++)
        fetch(self, it->operands[i], x[i]);
    if (it->kind == RP_GEN_COMPUTE) compute(self, it, x, active, out);
    if (it->kind != RP_GEN_READ && (target->kind == RP_GEN_SHARED || target->kind == RP_GEN_GLOBAL))
        require_all(self, active);
    EACH_ACTIVE(thread)
    {
        switch (it->kind) {
        case RP_GEN_COMPUTE: break;
        case RP_GEN_INPUT: out[thread] = it->values[thread]; break;
        case RP_GEN_PARAMETER: out[thread] = *it->values; break;
        case RP_GEN_OUTPUT: out[thread] = x[0][thread]; break;
        case RP_GEN_ASSIGN: self->variables[it->target][thread] = x[0][thread]; break;
        case RP_GEN_LOCAL: begin_local(self, it, x, thread); break;
        case RP_GEN_SHARED:
        case RP_GEN_GLOBAL: own[thread] = x[0][thread]; break;
        case RP_GEN_BREAK:
        case RP_GEN_CONTINUE:
            active->has[thread] = !x[0][thread];
            if (it->kind == RP_GEN_BREAK && x[0][thread]) self->looping->has[thread] = false;
            break;
        default: access_array(self, it, target, x, thread, out);
        }
        if (rp_gen_defines_scalar(it)) own[thread] = out[thread];
    }
}

static void take_all(machine *self, size_t at, size_t end, thread_set *active);

static void take_branch(machine *self, size_t at, thread_set *active)
{
    values condition;
    thread_set taken = {0}, others = {0};
    fetch(self, self->kernel->statements.items[at].operands[0], condition);
    EACH_ACTIVE(thread)
    (condition[thread] ? &taken : &others)->has[thread] = true;
    size_t closer = rp_gen_closer(self->kernel, at);
    take_all(self, at + 1, closer, &taken);
    take_all(self, closer + 1, rp_gen_region_end(self->kernel, at), &others);
    EACH_ACTIVE(thread)
    active->has[thread] = taken.has[thread] || others.has[thread];
}

static void take_loop(machine *self, size_t at, thread_set looping)
{
    const rp_gen_statement *it = &self->kernel->statements.items[at];
    thread_set *outer = self->looping, *active = self->looping = &looping;
    for (uint64_t turn = 0; count_active(self, active); turn++) {
        values count;
        fetch(self, it->operands[0], count);
        EACH_ACTIVE(thread)
        {
            looping.has[thread] = turn < count[thread] % it->length;
            if (looping.has[thread])
                self->given[at][thread] = self->variables[it->variable][thread] = turn;
        }
        thread_set in_turn = looping;
        take_all(self, at + 1, rp_gen_closer(self->kernel, at), &in_turn);
    }
    self->looping = outer;
}

static void take_all(machine *self, size_t at, size_t end, thread_set *active)
{
    for (; at < end && count_active(self, active); at++) {
        rp_gen_kind kind = self->kernel->statements.items[at].kind;
        if (kind == RP_GEN_IF)
            take_branch(self, at, active);
        else if (kind == RP_GEN_LOOP)
            take_loop(self, at, *active);
        else
            take_plain(self, at, active);
        if (kind == RP_GEN_IF || kind == RP_GEN_LOOP) at = rp_gen_region_end(self->kernel, at);
    }
}

const uint64_t **rp_gen_evaluate(rp_arena *arena, const rp_gen_kernel *kernel)
{
    RP_SCRATCH(scratch);
    RP_STANDARD_ARITHMETIC();
    size_t count = kernel->statements.count;
    thread_set all, outside_loops;
    memset(&all, true, sizeof all);
    machine self = {kernel, RP_NEW(arena, uint64_t *, count),
                    RP_NEW(scratch, uint64_t *, kernel->variables), &outside_loops, false};
    for (size_t at = 0; at < count; at++) {
        const rp_gen_statement *it = &kernel->statements.items[at];
        size_t cells = it->kind == RP_GEN_LOCAL ? it->length * cells_of_element(it) : 1;
        if (it->variable)
            self.variables[it->variable] = RP_NEW(scratch, uint64_t, cells * kernel->threads);
        if (rp_gen_defines_scalar(it) || it->kind == RP_GEN_OUTPUT)
            self.given[at] = RP_NEW(arena, uint64_t, kernel->threads);
    }
    take_all(&self, 0, count, &all);
    return self.unsound ? NULL : (const uint64_t **)self.given;
}
