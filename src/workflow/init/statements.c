#include "workflow/init/walk.h"

#include <math.h>

enum { MOST_STEPS = 40000, MOST_NESTING = 100, VERY_MANY_BLOCKS = 1 << 12 };

static size_t follow_statement(rp_walk *walk, size_t at, size_t end);

static size_t find_outside_brackets(const rp_walk *walk, rp_span span, const char *text)
{
    while (span.begin < span.end && !rp_is(RP_TOKEN(span.begin), text))
        span.begin = rp_skip_token(walk->translation, span.begin);
    return RP_MIN(span.begin, span.end);
}

static rp_value new_array(rp_walk *walk, const char *name, const rp_c_type *type, bool is_extern)
{
    rp_memory *memory = &walk->dynamic_shared;
    if (!is_extern) {
        memory = RP_NEW(walk->algebra.arena, rp_memory, 1);
        *memory = (rp_memory){name, type->element, .own_size = type->size ? type->size : INT32_MAX};
    }
    return (rp_value){type, .number = rp_constant(&walk->algebra, 0), .memory = memory};
}

static rp_value initial_value(rp_walk *walk, const rp_c_type *type, rp_span rest, bool is_reference)
{
    rest.begin += !rp_span_is_empty(rest) && rp_is(RP_TOKEN(rest.begin), "=");
    const rp_token *first = RP_TOKEN(rest.begin);
    if (rp_span_is_empty(rest))
        return type->kind == RP_C_VECTOR && rp_same_text(type->spelling, "dim3")
                   ? rp_construct(walk, type, rest)
                   : (rp_value){.type = type};
    if (rp_is_any(first, "( {") && first->partner + 1 == rest.end && !is_reference)
        return rp_construct(walk, type, (rp_span){rest.begin + 1, first->partner});
    rp_value value = rp_evaluate(walk, rest);
    return is_reference && value.is_element ? value : rp_convert(walk, value, type);
}

static void declare(rp_walk *walk, rp_span span)
{
    const rp_translation *translation = walk->translation;
    size_t first = span.begin;
    const rp_c_type *base = rp_read_specifiers(walk, &span);
    rp_span specifiers = {first, span.begin};
    bool is_alias = rp_find_in_span(translation, specifiers, "typedef") < span.begin;
    bool is_extern = rp_find_in_span(translation, specifiers, "extern") < span.begin;
    rp_spans declarators = rp_split_list(translation, span);
    RP_EACH (rest, declarators) {
        const rp_c_type *type = base;
        bool is_reference = rp_is_any(RP_TOKEN(rest->begin), "& &&");
        const char *name = rp_read_declarator(walk, rest, &type);
        if (rp_find_in_span(translation, specifiers, "auto") < specifiers.end) type = base;
        rp_value value = is_alias ? (rp_value){type, .is_type = true}
                                  : initial_value(walk, type, *rest, is_reference);
        if (!is_alias && type->kind == RP_C_ARRAY) value = new_array(walk, name, type, is_extern);
        rp_bind(walk, &walk->scope, name, value)->is_static |=
            rp_find_in_span(translation, specifiers, "static") < specifiers.end;
    }
}

static void follow_simple(rp_walk *walk, rp_span span)
{
    const rp_token *first = RP_TOKEN(span.begin);
    if (rp_span_is_empty(span) || rp_is_any(first, "static_assert assert")) return;
    if (rp_is_any(first, "return break continue goto")) {
        rp_value value = rp_evaluate(walk, (rp_span){span.begin + 1, span.end});
        if (!walk->returns_reference) value = rp_load(walk, value);
        if (rp_is(first, "return") &&
            !(rp_most_value(value.number) < rp_most_value(walk->returned.number)))
            walk->returned = value;
        walk->has_left = true;
    } else if (rp_is(first, "using")) {
        rp_value type = rp_read_type_or_value(walk, (rp_span){span.begin + 3, span.end});
        if (rp_is(RP_TOKEN(span.begin + 2), "=") && type.is_type)
            rp_bind(walk, &walk->scope, first[1].word->text, type);
    } else if (rp_is_any(first, RP_ASSEMBLY_WORDS)) {
        /* Its operands are the last bracket's brackets. */
        for (size_t at = RP_TOKEN(span.end - 1)->partner + 1; at > span.begin && at < span.end;
             at = rp_skip_token(walk->translation, at))
            if (rp_is(RP_TOKEN(at), "("))
                rp_use_memory(walk, rp_evaluate(walk, (rp_span){at + 1, RP_TOKEN(at)->partner}),
                              RP_ESCAPES);
    } else if (rp_starts_type(walk, span)) {
        declare(walk, span);
    } else {
        rp_evaluate(walk, span);
    }
}

/* What a scope restores at its end. */
typedef struct {
    size_t names, bounds;
    unsigned doubts;
} scope;

static scope open_scope(const rp_walk *walk)
{
    return (scope){walk->scope.count, walk->bounds.count, walk->doubts};
}

static void close_scope(rp_walk *walk, scope outer)
{
    walk->scope.count = outer.names;
    walk->bounds.count = outer.bounds;
    walk->doubts = outer.doubts;
}

static size_t skip_statement(rp_walk *walk, size_t at, size_t end)
{
    bool is_skipping = walk->is_skipping;
    walk->is_skipping = true;
    at = follow_statement(walk, at, end);
    walk->is_skipping = is_skipping;
    return at;
}

static size_t follow_branch(rp_walk *walk, size_t at, size_t end, rp_condition condition,
                            bool is_taken)
{
    walk->has_left = false;
    if (!is_taken) return skip_statement(walk, at, end);
    scope outer = open_scope(walk);
    rp_assume(walk, condition);
    at = follow_statement(walk, at, end);
    close_scope(walk, outer);
    return at;
}

static size_t follow_if(rp_walk *walk, rp_span test, size_t end)
{
    rp_value condition = rp_load(walk, rp_evaluate(walk, walk->is_skipping ? (rp_span){0} : test));
    int64_t truth = 0;
    bool is_constant = !condition.memory && rp_is_constant(condition.number, &truth);
    if (is_constant) condition.if_true = condition.if_false = (rp_condition){.is_all = true};
    size_t jumps = walk->jumps;
    size_t at = follow_branch(walk, test.end + 1, end, condition.if_true, !is_constant || truth);
    bool leaves_if_true = walk->has_left;
    if (at < end && rp_is(RP_TOKEN(at), "else"))
        at = follow_branch(walk, at + 1, end, condition.if_false, !is_constant || !truth);
    if (leaves_if_true) rp_assume(walk, condition.if_false);
    walk->doubts += walk->jumps > jumps + leaves_if_true;
    walk->has_left = false;
    return at;
}

typedef struct {
    rp_span test, step;
    size_t body, end;
} loop;

static rp_condition follow_turn(rp_walk *walk, const loop *it)
{
    rp_condition condition = rp_load(walk, rp_evaluate(walk, it->test)).if_true;
    rp_condition doubtful = {condition.bounds, .is_all = false};
    follow_branch(walk, it->body, it->end, doubtful, true);
    rp_evaluate(walk, it->step);
    return condition;
}

static bool is_tested(const rp_walk *walk, const loop *it, const rp_binding *variable)
{
    return *variable->name &&
           rp_find_in_span(walk->translation, it->test, variable->name) < it->test.end;
}

/* Gives each variable that a turn changes the values that it has in all turns. */
static double widen(rp_walk *walk, const loop *it, const rp_value *before, rp_polynomial limit)
{
    rp_algebra *algebra = &walk->algebra;
    rp_bindings variables = {walk->scope.items + walk->frame,
                             .count = walk->scope.count - walk->frame};
    rp_polynomial turns = limit, turn = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < variables.count; i++) {
            rp_binding *variable = variables.items[i];
            rp_polynomial old = before[i].number, *now = &variable->value.number;
            if (now->terms.items == old.terms.items || variable->value.memory != before[i].memory)
                continue;
            rp_polynomial step = rp_sum(algebra, *now, -1, old);
            bool adds = !variable->was_replaced && rp_most_value(step) > 0;
            bool counts = is_tested(walk, it, variable);
            if (pass == 0 && counts && adds && rp_is_fixed(step) && !variable->value.memory)
                turns = rp_ceiling(algebra, limit, step);
            if (pass == 0 && counts && variable->was_replaced) turns = rp_constant(algebra, 8);
            if (pass == 0) continue;
            if (adds)
                *now = rp_sum(algebra, old, 1, rp_product(algebra, step, turn));
            else if (now->known && !variable->value.memory)
                *now = rp_up_to(algebra, rp_greater(rp_greater(*now, old),
                                                    counts ? rp_plus(algebra, limit, -1) : old));
        }
        turn = rp_up_to(algebra, rp_plus(algebra, turns, -1));
    }
    return fmax(rp_most_value(turns), 1);
}

/* One turn shows what the loop changes, and a second stands for them all. */
static size_t follow_loop(rp_walk *walk, loop it)
{
    if (walk->is_skipping) return follow_statement(walk, it.body, it.end);
    size_t count = walk->scope.count - walk->frame;
    rp_value *before = RP_NEW(walk->algebra.arena, rp_value, count);
    for (size_t i = 0; i < count; i++) {
        before[i] = walk->scope.items[walk->frame + i]->value;
        if (!walk->rehearsals) walk->scope.items[walk->frame + i]->was_replaced = false;
    }
    walk->rehearsals++;
    rp_condition condition = follow_turn(walk, &it);
    walk->rehearsals--;
    rp_polynomial limit = {0};
    if (condition.bounds.count) limit = rp_plus(&walk->algebra, condition.bounds.items->most, 1);
    double outer = walk->turns;
    walk->turns *= widen(walk, &it, before, limit);
    walk->most_turns = fmax(walk->most_turns, walk->turns);
    if (!walk->rehearsals) follow_turn(walk, &it);
    walk->turns = outer;
    return skip_statement(walk, it.body, it.end);
}

static size_t follow_for(rp_walk *walk, rp_span head, size_t end)
{
    size_t first = find_outside_brackets(walk, head, ";");
    size_t second = find_outside_brackets(walk, (rp_span){first + 1, head.end}, ";");
    scope outer = open_scope(walk);
    if (!walk->is_skipping && first < head.end) follow_simple(walk, (rp_span){head.begin, first});
    size_t after =
        follow_loop(walk, (loop){{first + 1, second}, {second + 1, head.end}, head.end + 1, end});
    close_scope(walk, outer);
    return after;
}

static size_t follow_compound(rp_walk *walk, size_t at, size_t end)
{
    const rp_token *first = RP_TOKEN(at);
    if (rp_is(first, "do")) {
        size_t test = skip_statement(walk, at + 1, end) + 1;
        if (test >= end || !rp_is(RP_TOKEN(test), "(")) return test;
        follow_loop(walk, (loop){{test + 1, RP_TOKEN(test)->partner}, {0}, at + 1, end});
        return RP_TOKEN(test)->partner + 1;
    }
    size_t open = at + 1 + rp_is(RP_TOKEN(at + 1), "constexpr");
    if (open >= end || !rp_is(RP_TOKEN(open), "(")) return open;
    rp_span head = {open + 1, RP_TOKEN(open)->partner};
    if (rp_is(first, "for")) return follow_for(walk, head, end);
    if (rp_is(first, "while")) return follow_loop(walk, (loop){head, {0}, head.end + 1, end});
    if (rp_is(first, "if")) return follow_if(walk, head, end);
    return follow_branch(walk, head.end + 1, end, (rp_condition){0}, true);
}

static size_t follow_statement(rp_walk *walk, size_t at, size_t end)
{
    const rp_token *first = RP_TOKEN(at);
    if (at >= end || !walk->steps_left || walk->nesting > MOST_NESTING) return end;
    walk->steps_left--;
    walk->nesting++;
    size_t after = rp_skip_token(walk->translation, at);
    if (rp_is(first, "{")) {
        scope outer = open_scope(walk);
        if (!walk->is_skipping) rp_follow(walk, (rp_span){at + 1, after - 1});
        close_scope(walk, outer);
    } else if (rp_is_any(first, "if for while do switch")) {
        after = follow_compound(walk, at, end);
        walk->has_left = false;
    } else if (rp_is_any(first, "case default")) {
        after = find_outside_brackets(walk, (rp_span){at, end}, ":") + 1;
    } else if (first->kind == RP_TOKEN_PRAGMA) {
        after = follow_statement(walk, after, end);
    } else {
        after = find_outside_brackets(walk, (rp_span){at, end}, ";") + 1;
        walk->has_left = false;
        if (!walk->is_skipping) follow_simple(walk, (rp_span){at, after - 1});
        walk->jumps += walk->has_left;
    }
    walk->nesting--;
    return after;
}

void rp_follow(rp_walk *walk, rp_span statements)
{
    for (size_t at = statements.begin; at < statements.end;)
        at = follow_statement(walk, at, statements.end);
}

static void add_built_in(rp_walk *walk, const char *name, rp_value value)
{
    rp_bind(walk, &walk->built_in, name, value);
}

rp_walk *rp_walk_new(rp_arena *arena, const rp_translation *translation, const rp_names *globals)
{
    static const rp_c_type other = {.kind = RP_C_OTHER};
    rp_walk *walk = RP_NEW(arena, rp_walk, 1);
    *walk = (rp_walk){
        .translation = translation,
        .globals = globals,
        .algebra = {arena, .quotients = rp_names_new(arena)},
        .dynamic_shared = {.element = &other},
        .known_globals = rp_names_new(arena),
        .turns = 1,
        .most_turns = 1,
        .steps_left = MOST_STEPS,
        .evaluate = rp_evaluate,
        .follow = rp_follow,
    };
    static const struct {
        const char *name;
        int64_t value;
    } constants[] = {
        {"true", 1}, {"false", 0}, {"nullptr", 0}, {"warpSize", 32}, {"rp_warp_size", 32}};
    for (size_t i = 0; i < RP_COUNT(constants); i++)
        add_built_in(walk, constants[i].name,
                     (rp_value){.number = rp_constant(&walk->algebra, constants[i].value)});
    return walk;
}

static rp_value group_of(rp_walk *walk, rp_polynomial rank, rp_polynomial size)
{
    rp_value group = {0};
    rp_bind(walk, &group.members, "thread_rank", (rp_value){.number = rank});
    rp_bind(walk, &group.members, "size", (rp_value){.number = size});
    rp_bind(walk, &group.members, "num_threads", (rp_value){.number = size});
    return group;
}

void rp_set_launch(rp_walk *walk, const int64_t block[3], const rp_polynomial grid[3])
{
    static const char *const axes[] = {"x", "y", "z"};
    static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    rp_algebra *algebra = &walk->algebra;
    rp_value vectors[RP_COUNT(names)] = {{0}};
    rp_polynomial first[RP_COUNT(names)];
    for (size_t i = 3; i-- > 0;) {
        rp_axis *axis = &walk->axes[i];
        rp_polynomial blocks = grid[i].known ? grid[i] : rp_constant(algebra, VERY_MANY_BLOCKS);
        axis->thread =
            rp_new_factor(algebra, (rp_factor){.most = rp_constant(algebra, block[i] - 1),
                                               .takes_every_value = true});
        axis->block = rp_new_factor(
            algebra, (rp_factor){.most = rp_plus(algebra, blocks, -1), .takes_every_value = true});
        first[0] = rp_of_factor(algebra, axis->thread);
        first[1] = rp_of_factor(algebra, axis->block);
        first[2] = rp_constant(algebra, block[i]);
        first[3] = grid[i];
        for (size_t name = 0; name < RP_COUNT(names); name++)
            rp_bind(walk, &vectors[name].members, axes[i], (rp_value){.number = first[name]});
    }
    for (size_t name = 0; name < RP_COUNT(names); name++)
        add_built_in(walk, names[name], vectors[name]);

    /* Ranks are taken to be along x. */
    rp_value own = group_of(walk, first[0], first[2]);
    rp_bind(walk, &own.members, "thread_index", vectors[0]);
    rp_bind(walk, &own.members, "group_index", vectors[1]);
    rp_bind(walk, &own.members, "group_dim", vectors[2]);
    rp_value whole = group_of(walk, rp_sum(algebra, first[0], block[0], first[1]),
                              rp_product(algebra, first[2], first[3]));
    rp_names_set(walk->known_globals, "this_thread_block",
                 rp_copy(algebra->arena, &own, sizeof own));
    rp_names_set(walk->known_globals, "this_grid", rp_copy(algebra->arena, &whole, sizeof whole));
}
