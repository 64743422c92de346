/* Compilers go wrong where operations meet. So each kernel is drawn from only a few operations,
 * types and constructs, which makes every rare pair of them common in some kernel, and an operand
 * is mostly the result before it. */
#include "generate/draw.h"

#include "generate/evaluate.h"
#include "kernels/fingerprint.h"

enum { MOST_TYPES = 3, MOST_USES = 7, MOST_INPUTS = 4, MOST_OUTPUTS = 3, MOST_DEPTH = 2 };

typedef struct {
    unsigned variable;
    rp_type type;
    bool is_scalar, is_assignable;
    bool is_used; /* since it last changed */
} visible;

typedef struct {
    rp_arena *arena;
    rp_gen_random random;
    rp_gen_kernel kernel;
    RP_LIST(visible) scope;
    unsigned inputs, depth;
    bool diverges;  /* not all threads get here */
    bool may_leave; /* by break or continue */

    rp_type types[MOST_TYPES];
    rp_gen_use uses[MOST_USES];
    unsigned type_count, use_count;
    bool has_branches, has_loops, has_locals, has_sharing, has_atomics;
} drawing;

static unsigned below(drawing *self, size_t end)
{
    return rp_gen_below(&self->random, end);
}

static bool chance(drawing *self, unsigned percent)
{
    return rp_gen_chance(&self->random, percent);
}

/* One of the kernel's own types if it can be; else any of `allowed`, which has a bit for each. */
static rp_type draw_type(drawing *self, unsigned allowed)
{
    if (!allowed) return RP_BYTES;
    for (unsigned first = below(self, MOST_TYPES), i = 0; i < self->type_count; i++) {
        rp_type type = self->types[(first + i) % self->type_count];
        if (allowed >> type & 1) return type;
    }
    for (;;) {
        rp_type type = below(self, RP_TYPE_COUNT);
        if (allowed >> type & 1) return type;
    }
}

static rp_gen_use draw_use(drawing *self, rp_gen_operations table, unsigned types)
{
    rp_gen_use use = {0};
    do
        use.operation = &table.items[below(self, table.count)];
    while (use.operation->types && !(use.operation->types & types));
    use.type = draw_type(self, use.operation->types & types);
    use.source = draw_type(self, use.operation->sources & ~(1U << use.type));
    if (rp_gen_is_directed(use.operation)) use.rounding = below(self, RP_GEN_ROUNDINGS);
    return use;
}

static rp_gen_use draw_comparison(drawing *self, rp_type type)
{
    return draw_use(self, rp_type_is_float(type) ? rp_gen_float_comparisons : rp_gen_comparisons,
                    1U << type);
}

static void add(drawing *self, rp_gen_statement statement)
{
    *RP_PUSH(self->arena, self->kernel.statements) = statement;
}

static visible *define(drawing *self, rp_gen_statement statement)
{
    statement.variable = self->kernel.variables++;
    add(self, statement);
    visible *it = RP_PUSH(self->arena, self->scope);
    *it = (visible){statement.variable, statement.type, rp_gen_defines_scalar(&statement), false,
                    false};
    it->is_assignable = it->is_scalar && statement.type != RP_BOOL &&
                        statement.kind != RP_GEN_PARAMETER && statement.kind != RP_GEN_LOOP;
    return it;
}

static rp_gen_operand take(visible *it, rp_type type)
{
    it->is_used = true;
    return (rp_gen_operand){it->variable, type, 0};
}

static visible *add_input(drawing *self, rp_type type)
{
    bool is_parameter = chance(self, 12);
    size_t count = is_parameter ? 1 : RP_GEN_THREADS;
    uint64_t *values = RP_NEW(self->arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        values[i] = rp_gen_draw_value(&self->random, type);
    self->inputs++;
    return define(self, (rp_gen_statement){is_parameter ? RP_GEN_PARAMETER : RP_GEN_INPUT,
                                           .type = type, .values = values});
}

/* Mostly the newest that nothing uses yet, or else one of the right type. May be NULL. */
static visible *pick_scalar(drawing *self, rp_type type)
{
    visible *picked = NULL;
    unsigned total = 0;
    for (size_t age = 0; age < self->scope.count; age++) {
        visible *it = &self->scope.items[self->scope.count - 1 - age];
        if (!it->is_scalar) continue;
        unsigned weight = it->is_used ? 1 : age < 2 ? 24 : 8;
        if (rp_gen_types_agree(it->type, type)) weight *= 4;
        total += weight;
        if (below(self, total) < weight) picked = it;
    }
    return picked;
}

static visible *add_compute(drawing *self, rp_gen_use use, const rp_gen_operand *first);

static rp_gen_operand draw_variable(drawing *self, rp_type type)
{
    visible *it = pick_scalar(self, type);
    if (!it || (it->is_used && self->inputs < MOST_INPUTS && chance(self, 60)))
        it = add_input(self, type == RP_BOOL ? draw_type(self, RP_GEN_NUMBERS) : type);
    if (rp_gen_types_agree(it->type, type)) return take(it, type);
    rp_gen_operand source = take(it, it->type);
    rp_gen_use use =
        type == RP_BOOL ? draw_comparison(self, source.type) : rp_gen_conversion(type, source.type);
    return take(add_compute(self, use, &source), type);
}

static rp_gen_operand draw_operand(drawing *self, rp_type type)
{
    return type != RP_BOOL && chance(self, 35) ? rp_gen_draw_constant(&self->random, type)
                                               : draw_variable(self, type);
}

static void add_operand(rp_gen_statement *statement, rp_gen_operand operand)
{
    statement->operands[statement->operand_count++] = operand;
}

static visible *add_compute(drawing *self, rp_gen_use use, const rp_gen_operand *first)
{
    rp_gen_statement it = {RP_GEN_COMPUTE, .type = rp_gen_type_at(use, 0), .use = use,
                           .operand_count = rp_gen_operand_count(use.operation)};
    unsigned start = first || chance(self, 70) ? 0 : below(self, it.operand_count);
    for (unsigned i = 0; i < it.operand_count; i++) {
        unsigned place = (start + i) % it.operand_count;
        rp_type type = rp_gen_type_at(use, place + 1);
        it.operands[place] = i       ? draw_operand(self, type)
                             : first ? *first
                                     : draw_variable(self, type);
    }
    return define(self, it);
}

static void add_operation(drawing *self)
{
    rp_gen_use use = self->uses[below(self, self->use_count)];
    if (self->diverges && rp_gen_is_among(use.operation, rp_gen_collectives))
        use = draw_use(self, rp_gen_arithmetic, RP_GEN_NUMBERS);
    add_compute(self, use, NULL);
}

static void add_local(drawing *self)
{
    rp_gen_statement it = {RP_GEN_LOCAL, .type = draw_type(self, RP_GEN_NUMBERS)};
    if (chance(self, 50)) it.member_count = 2 + below(self, RP_GEN_MEMBERS - 1);
    it.length = (it.member_count ? 1U : 2U) << below(self, 4);
    for (unsigned i = 0; i < it.member_count; i++) {
        rp_type type = it.members[i].type = draw_type(self, RP_GEN_NUMBERS);
        if (!rp_type_is_float(type) && chance(self, 40))
            it.members[i].bits = 2 + below(self, rp_gen_width(type) - 2);
    }
    unsigned members = RP_MAX(it.member_count, 1);
    for (unsigned i = 0; i < RP_MIN(it.length * members, RP_GEN_OPERANDS); i++)
        add_operand(&it, draw_operand(self, rp_gen_member_of(&it, i % members).type));
    define(self, it);
}

static void add_sharing(drawing *self)
{
    const unsigned cells = RP_GEN_WORDS | RP_GEN_TYPE(U64);
    rp_gen_statement it = {.type = draw_type(self, self->has_atomics ? cells : RP_GEN_NUMBERS)};
    it.kind = chance(self, self->has_atomics ? 50 : 20) ? RP_GEN_GLOBAL : RP_GEN_SHARED;
    add_operand(&it, draw_variable(self, it.type));
    define(self, it);
}

static void add_atomic(drawing *self, const rp_gen_statement *array)
{
    rp_gen_statement it = {RP_GEN_UPDATE, .target = array->variable, .type = array->type};
    if (chance(self, 35)) it.kind = RP_GEN_EXCHANGE;
    bool is_ordered = it.kind == RP_GEN_EXCHANGE && chance(self, 60);
    it.use = draw_use(self, is_ordered ? rp_gen_ordered_atomics : rp_gen_unordered_atomics,
                      1U << it.type);
    if (it.kind == RP_GEN_EXCHANGE) {
        for (unsigned i = 1; i < rp_gen_operand_count(it.use.operation); i++)
            add_operand(&it, draw_operand(self, it.type));
        define(self, it);
        return;
    }
    it.length = 1U << 2 * below(self, 5);
    add_operand(&it, it.length > 1 ? draw_operand(self, RP_U32) : (rp_gen_operand){0, RP_U32, 0});
    add_operand(&it, draw_operand(self, it.type));
    add_operand(&it, chance(self, 50) ? draw_variable(self, RP_BOOL)
                                      : (rp_gen_operand){0, RP_BOOL, true});
    add(self, it);
}

static void add_access(drawing *self, size_t place, bool must_read)
{
    rp_gen_statement array = *rp_gen_definition(&self->kernel, self->scope.items[place].variable);
    bool is_local = array.kind == RP_GEN_LOCAL, is_lone = is_local && array.length == 1;
    bool may_change = !must_read && (is_local || (self->has_atomics && !self->diverges));
    bool reads = self->scope.items[place].is_used = !may_change || chance(self, 45);
    if (!reads && !is_local) {
        add_atomic(self, &array);
        return;
    }
    rp_gen_statement it = {reads ? RP_GEN_READ : RP_GEN_WRITE, .target = array.variable};
    if (!reads && !is_lone && chance(self, 25)) it.kind = RP_GEN_MOVE;
    if (it.kind != RP_GEN_MOVE) it.member = below(self, array.member_count);
    it.type = rp_gen_member_of(&array, it.member).type;
    add_operand(&it, is_lone ? (rp_gen_operand){0, RP_U32, 0} : draw_operand(self, RP_U32));
    if (!reads) add_operand(&it, draw_operand(self, it.kind == RP_GEN_MOVE ? RP_U32 : it.type));
    if (reads)
        define(self, it);
    else
        add(self, it);
}

static void add_steps(drawing *self, unsigned count);

/* What it computes gets out through a variable of the scope around it. */
static void add_body(drawing *self, size_t target)
{
    size_t outer = self->scope.count;
    self->depth++;
    self->scope.items[target].is_used = false;
    add_steps(self, 1 + below(self, 4));
    rp_gen_statement it = {RP_GEN_ASSIGN, .target = self->scope.items[target].variable};
    add_operand(&it, draw_variable(self, self->scope.items[target].type));
    if (it.operands[0].variable != it.target) add(self, it);
    self->scope.items[target].is_used = false;
    self->scope.count = outer;
    self->depth--;
}

static size_t pick_assignable(drawing *self)
{
    visible *it = pick_scalar(self, RP_BYTES);
    if (!it || !it->is_assignable) it = add_input(self, draw_type(self, RP_GEN_NUMBERS));
    return it->is_assignable ? (size_t)(it - self->scope.items) : pick_assignable(self);
}

static void add_region(drawing *self, rp_gen_kind kind)
{
    bool diverged = self->diverges, might_leave = self->may_leave;
    size_t target = pick_assignable(self);
    rp_gen_statement it = {kind, .type = RP_U32};
    if (kind == RP_GEN_IF) {
        add_operand(&it, draw_variable(self, RP_BOOL));
        add(self, it);
        self->diverges = true;
        add_body(self, target);
        if (chance(self, 50)) {
            add(self, (rp_gen_statement){.kind = RP_GEN_ELSE});
            add_body(self, target);
        }
    } else {
        it.length = !self->depth && chance(self, 20) ? 32 : 8;
        add_operand(&it, chance(self, 55)
                             ? draw_variable(self, RP_U32)
                             : (rp_gen_operand){0, RP_U32, 2 + below(self, it.length - 2)});
        self->may_leave = chance(self, 35);
        self->diverges |= self->may_leave || it.operands[0].variable;
        define(self, it)->is_used = true;
        add_body(self, target);
        self->scope.count--;
    }
    add(self, (rp_gen_statement){.kind = RP_GEN_END});
    self->diverges = diverged;
    self->may_leave = might_leave;
}

static void add_leaving(drawing *self)
{
    rp_gen_statement it = {.kind = chance(self, 60) ? RP_GEN_BREAK : RP_GEN_CONTINUE};
    add_operand(&it, draw_variable(self, RP_BOOL));
    add(self, it);
}

static bool add_array_step(drawing *self)
{
    size_t newest = self->scope.count;
    while (newest && self->scope.items[newest - 1].is_scalar)
        newest--;
    if (newest && chance(self, 85))
        add_access(self, newest - 1, false);
    else if (self->has_sharing && !self->depth)
        add_sharing(self);
    else if (self->has_locals)
        add_local(self);
    else
        return false;
    return true;
}

static void add_steps(drawing *self, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        bool may_nest = self->depth < MOST_DEPTH;
        if (self->has_branches && may_nest && chance(self, 18))
            add_region(self, RP_GEN_IF);
        else if (self->has_loops && may_nest && chance(self, 15))
            add_region(self, RP_GEN_LOOP);
        else if (self->may_leave && chance(self, 30))
            add_leaving(self);
        else if (!(self->has_locals || self->has_sharing) || chance(self, 55) ||
                 !add_array_step(self))
            add_operation(self);
    }
}

static void add_outputs(drawing *self)
{
    for (size_t place = 0; place < self->scope.count; place++)
        if (!self->scope.items[place].is_scalar && !self->scope.items[place].is_used)
            add_access(self, place, true);
    unsigned outputs = 0;
    for (size_t place = self->scope.count; place-- && outputs < MOST_OUTPUTS;) {
        visible *it = &self->scope.items[place];
        if (!it->is_scalar || (it->is_used && outputs)) continue;
        add(self, (rp_gen_statement){RP_GEN_OUTPUT, .type = it->type,
                                     .operands = {take(it, it->type)}, .operand_count = 1});
        outputs++;
    }
}

static void choose_means(drawing *self)
{
    static const rp_type integers[] = {RP_I8,  RP_U8,  RP_I16, RP_I16, RP_U16, RP_U16, RP_I32,
                                       RP_I32, RP_I32, RP_U32, RP_U32, RP_U32, RP_I64, RP_U64};
    const struct {
        const rp_gen_operations *table;
        unsigned percent;
    } topics[] = {
        {&rp_gen_float_operations, 20}, {&rp_gen_arithmetic, 85},  {&rp_gen_packed_intrinsics, 40},
        {&rp_gen_bit_intrinsics, 30},   {&rp_gen_comparisons, 10}, {&rp_gen_collectives, 10},
    };
    const rp_gen_operations *tables[RP_COUNT(topics)] = {&rp_gen_arithmetic};
    unsigned table_count = 0;
    for (size_t i = 0; i < RP_COUNT(topics); i++)
        if (chance(self, topics[i].percent)) tables[table_count++] = topics[i].table;

    self->type_count = 1 + below(self, MOST_TYPES);
    for (unsigned i = 0; i < self->type_count; i++)
        self->types[i] = integers[below(self, RP_COUNT(integers))];
    if (tables[0] == &rp_gen_float_operations) self->types[0] = chance(self, 70) ? RP_F32 : RP_F64;
    self->use_count = 2 + below(self, MOST_USES - 1);
    for (unsigned i = 0; i < self->use_count; i++)
        self->uses[i] = draw_use(self, *tables[below(self, table_count)], RP_GEN_NUMBERS);

    self->has_branches = chance(self, 20);
    self->has_loops = chance(self, 15);
    self->has_locals = chance(self, 12);
    self->has_sharing = chance(self, 10);
    self->has_atomics = self->has_sharing && chance(self, 60);
}

/* A kernel that gives one answer whatever its inputs shows little. */
static bool depends_on_inputs(const rp_gen_kernel *kernel)
{
    RP_SCRATCH(scratch);
    const uint64_t **values = rp_gen_evaluate(scratch, kernel);
    for (size_t at = 0; at < kernel->statements.count; at++)
        for (size_t thread = 1; thread < kernel->threads; thread++)
            if (kernel->statements.items[at].kind == RP_GEN_OUTPUT &&
                values[at][thread] != *values[at])
                return true;
    return false;
}

rp_gen_kernel rp_gen_draw(rp_arena *arena, uint64_t seed, uint64_t number)
{
    rp_gen_random random = {rp_fingerprint_term(rp_fingerprint_term(seed, 0), number), 0};
    for (;;) {
        drawing self = {arena, random, .kernel = {.threads = RP_GEN_THREADS, .variables = 1}};
        choose_means(&self);
        add_steps(&self, 3 + below(&self, 10));
        add_outputs(&self);
        rp_gen_kernel kernel = rp_gen_prune(arena, &self.kernel);
        if (depends_on_inputs(&kernel)) return kernel;
        random = self.random;
    }
}
