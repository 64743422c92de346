#include "workflow/init/walk.h"

#include <stdlib.h>

enum { ASSIGNMENT = 1, CHOICE, MOST_NESTING = 100 };

/* The longer spellings come first. */
static const struct {
    const char *text;
    int precedence;
} OPERATORS[] = {{"<<=", ASSIGNMENT},
                 {">>=", ASSIGNMENT},
                 {"+=", ASSIGNMENT},
                 {"-=", ASSIGNMENT},
                 {"*=", ASSIGNMENT},
                 {"/=", ASSIGNMENT},
                 {"%=", ASSIGNMENT},
                 {"&=", ASSIGNMENT},
                 {"|=", ASSIGNMENT},
                 {"^=", ASSIGNMENT},
                 {"||", 3},
                 {"&&", 4},
                 {"==", 8},
                 {"!=", 8},
                 {"<=", 9},
                 {">=", 9},
                 {"<<", 10},
                 {">>", 10},
                 {"=", ASSIGNMENT},
                 {"?", CHOICE},
                 {"|", 5},
                 {"^", 6},
                 {"&", 7},
                 {"<", 9},
                 {">", 9},
                 {"+", 11},
                 {"-", 11},
                 {"*", 12},
                 {"/", 12},
                 {"%", 12}};

typedef struct {
    rp_walk *walk;
    rp_span rest;
} parser;

static rp_value read_expression(parser *in, int least);

/* How many tokens spell `text` here; 0 if they do not. */
static size_t match(const parser *in, const char *text)
{
    const rp_walk *walk = in->walk;
    size_t at = in->rest.begin;
    for (; *text && at < in->rest.end; at++) {
        const rp_token *token = RP_TOKEN(at);
        if (!rp_starts_with(text, token->word->text) || (at > in->rest.begin && token->spaced))
            break;
        text += strlen(token->word->text);
    }
    return *text ? 0 : at - in->rest.begin;
}

static bool accept(parser *in, const char *text)
{
    size_t count = match(in, text);
    in->rest.begin += count;
    return count;
}

/* What is inside the bracket that has just been accepted. */
static rp_span read_inside(parser *in)
{
    rp_span inside = {in->rest.begin,
                      rp_token_at(in->walk->translation, in->rest.begin - 1)->partner};
    in->rest.begin = inside.end + 1;
    return inside;
}

static rp_value of_number(rp_polynomial number)
{
    return (rp_value){.number = number};
}

/* For a < b + slack. */
static rp_condition condition_of(rp_walk *walk, rp_polynomial a, rp_polynomial b, int64_t slack)
{
    rp_algebra *algebra = &walk->algebra;
    bool is_work = rp_is_fixed(b);
    /* In start + i < start + n, it is i that is bounded. */
    rp_polynomial difference = rp_sum(algebra, b, -1, a), all = b;
    RP_EACH (term, all.terms) {
        bool cancels = difference.known && rp_term_varies(term);
        for (size_t i = 0; i < term->count; i++)
            cancels &= term->factors[i]->text || !rp_has_factor(difference, term->factors[i]);
        if (cancels) a = rp_sum(algebra, a, -1, rp_of_term(algebra, *term));
        if (cancels) b = rp_sum(algebra, b, -1, rp_of_term(algebra, *term));
    }
    rp_upper_bound bound = {a, rp_plus(algebra, rp_most(algebra, b), slack - 1), is_work, NULL};
    rp_condition condition = {.is_all = is_work && a.known && !rp_is_fixed(a)};
    if (!bound.most.known) return condition;
    if (a.known && !rp_is_fixed(a) && rp_most_value(bound.most) >= 0) {
        bool is_reached = rp_most_value(a) >= rp_most_value(bound.most);
        bound.stand_in = rp_new_factor(
            algebra, (rp_factor){.most = bound.most,
                                 .takes_every_value = is_reached && rp_takes_every_value(a)});
    }
    *RP_PUSH(algebra->arena, condition.bounds) = bound;
    return condition;
}

static rp_value compare(rp_walk *walk, const char *mark, rp_polynomial a, rp_polynomial b)
{
    bool or_equal = mark[1] == '=';
    if (*mark == '>') return compare(walk, or_equal ? "<=" : "<", b, a);
    rp_value result = {.number = rp_up_to(&walk->algebra, rp_constant(&walk->algebra, 1))};
    int64_t x, y;
    if (rp_is_constant(a, &x) && rp_is_constant(b, &y))
        result.number = rp_constant(&walk->algebra,
                                    *mark == '<' ? x < y + or_equal : (x == y) == (*mark == '='));
    if (*mark == '<') {
        result.if_true = condition_of(walk, a, b, or_equal);
        result.if_false = condition_of(walk, b, a, !or_equal);
    } else if (rp_is_constant(b, &y) && y == 0 && !rp_has_factor(a, walk->axes[0].block) &&
               !rp_has_factor(a, walk->axes[1].block)) {
        rp_condition *equal = *mark == '=' ? &result.if_true : &result.if_false;
        *equal = condition_of(walk, a, b, 1);
        equal->is_all = false;
    }
    return result;
}

static rp_polynomial calculate(rp_algebra *algebra, const char *mark, rp_polynomial a,
                               rp_polynomial b)
{
    int64_t x, y;
    bool is_constant = rp_is_constant(b, &y), are_constants = is_constant && rp_is_constant(a, &x);
    if (*mark == '<' || *mark == '>') {
        if (!is_constant || y < 0 || y > 30)
            return *mark == '>' ? rp_up_to(algebra, a) : (rp_polynomial){0};
        b = rp_constant(algebra, INT64_C(1) << y);
    }
    switch (*mark) {
    case '+': return rp_sum(algebra, a, 1, b);
    case '-': return rp_sum(algebra, a, -1, b);
    case '*':
    case '<': return rp_product(algebra, a, b);
    case '/':
    case '>': return rp_quotient(algebra, a, b);
    case '%':
        if (are_constants && y) return rp_constant(algebra, x % y);
        return rp_most_value(a) < rp_most_value(b) ? a : rp_up_to(algebra, rp_plus(algebra, b, -1));
    case '&':
        if (are_constants) return rp_constant(algebra, x & y);
        return rp_up_to(algebra, rp_most_value(b) < 0 ? a : rp_lesser(a, b));
    default:
        if (are_constants) return rp_constant(algebra, *mark == '|' ? x | y : x ^ y);
        return rp_up_to(algebra, rp_sum(algebra, a, 1, b));
    }
}

static rp_value moved(rp_walk *walk, rp_value pointer, int64_t sign, rp_polynomial count)
{
    const rp_c_type *element = pointer.type ? pointer.type->element : NULL;
    if (!element || !element->size) return (rp_value){pointer.type, .memory = pointer.memory};
    pointer.number = rp_sum(&walk->algebra, pointer.number, sign * (int64_t)element->size, count);
    pointer.variable = NULL;
    return pointer;
}

/* In blockIdx.y * 32 + threadIdx.y, the block is 32 high. */
static void note_step(rp_walk *walk, rp_polynomial sum)
{
    for (rp_axis *axis = walk->axes; axis < walk->axes + 3 && sum.terms.count == 2; axis++) {
        int64_t of_thread, of_block;
        if (!axis->step &&
            rp_is_constant(rp_coefficient(&walk->algebra, sum, axis->thread), &of_thread) &&
            rp_is_constant(rp_coefficient(&walk->algebra, sum, axis->block), &of_block) &&
            of_thread == 1 && of_block != (int64_t)rp_most_value(axis->thread->most) + 1)
            axis->step = of_block;
    }
}

static void note_divisor(rp_polynomial divisor)
{
    const rp_term *term = divisor.terms.items;
    if (divisor.terms.count == 1 && term->count == 1 && rp_term_varies(term) &&
        term->factors[0]->origin)
        ((rp_memory *)term->factors[0]->origin)->divides = true;
}

static rp_value combine(rp_walk *walk, const char *mark, rp_value a, rp_value b)
{
    if (b.memory && !a.memory && *mark == '+') return moved(walk, b, 1, a.number);
    if (a.memory && !b.memory && strchr("+-", *mark))
        return moved(walk, a, *mark == '+' ? 1 : -1, b.number);
    if (a.memory || b.memory) return (rp_value){0};
    if (rp_is_listed(mark, "< > <= >= == !=")) return compare(walk, mark, a.number, b.number);
    rp_polynomial number = calculate(&walk->algebra, mark, a.number, b.number);
    int64_t constant;
    if (strchr("/%", *mark)) note_divisor(b.number);
    if (*mark == '+') note_step(walk, number);
    if (*mark == '*' && rp_is_fixed(number) && !rp_is_constant(a.number, &constant) &&
        !rp_is_constant(b.number, &constant))
        walk->largest_product = RP_MAX(walk->largest_product, rp_most_value(number));
    return of_number(number);
}

static rp_value assign(rp_walk *walk, const char *mark, rp_value to, rp_value value)
{
    value = rp_load(walk, value);
    if (*mark != '=') value = combine(walk, mark, rp_load(walk, to), value);
    if (to.is_element) rp_use_memory(walk, to, RP_STORES);
    rp_binding *variable = to.is_element ? NULL : to.variable;
    if (!variable) {
        rp_use_memory(walk, value, RP_ESCAPES);
        return value;
    }
    if (to.type) value = rp_convert(walk, value, to.type);
    variable->was_replaced |= !strchr("+-", *mark);
    /* The assignment may not be made. */
    if (walk->doubts && value.memory == to.memory && value.number.known)
        value.number = rp_greater(value.number, to.number);
    return variable->value = value;
}

static rp_value element_of(rp_walk *walk, rp_value pointer, rp_polynomial index)
{
    rp_value element = moved(walk, pointer, 1, index);
    element.type = pointer.type ? pointer.type->element : NULL;
    element.is_element = !element.type || element.type->kind != RP_C_ARRAY;
    element.variable = NULL;
    for (rp_axis *axis = walk->axes; axis < walk->axes + 3; axis++)
        if (!axis->tile && pointer.type && pointer.type->length && index.terms.count == 1 &&
            index.terms.items->coefficient == 1 && rp_has_factor(index, axis->thread)) {
            bool is_bounded = false;
            RP_EACH (bound, walk->bounds)
                is_bounded |=
                    bound->value.terms.count == 1 && rp_has_factor(bound->value, axis->thread);
            if (!is_bounded) axis->tile = (int64_t)pointer.type->length;
        }
    return element;
}

static rp_value member_of(rp_walk *walk, rp_value whole, const char *name)
{
    rp_binding *member = rp_find_binding(whole.members, 0, name);
    if (member) {
        rp_value value = member->value;
        value.variable = member;
        for (rp_axis *axis = walk->axes; axis < walk->axes + 3; axis++) {
            bool is_alone = value.number.terms.count == 1 || axis == walk->axes;
            axis->uses_thread |= is_alone && rp_has_factor(value.number, axis->thread);
            axis->uses_block |= is_alone && rp_has_factor(value.number, axis->block);
        }
        return value;
    }
    if (!whole.is_element)
        return (rp_value){.number = whole.memory ? (rp_polynomial){0} : whole.number};
    /* A store to one member leaves the rest unwritten. */
    if (whole.memory && !walk->rehearsals) whole.memory->is_read = true;
    member = whole.type ? rp_find_binding(whole.type->members, 0, name) : NULL;
    if (!member || member->value.type->kind != RP_C_ARRAY) return whole;
    whole.type = member->value.type;
    whole.is_element = false;
    return whole;
}

static rp_value read_number(rp_walk *walk, const char *text)
{
    char *suffix;
    long long value = strtoll(text, &suffix, 0);
    if (suffix[strspn(suffix, "uUlL")]) return (rp_value){0};
    return of_number(rp_constant(&walk->algebra, value));
}

/* Its body is followed where it stands, with nothing known of its parameters. */
static rp_value read_lambda(parser *in)
{
    rp_walk *walk = in->walk;
    read_inside(in);
    size_t count = walk->scope.count;
    if (accept(in, "(")) {
        rp_spans parameters = rp_split_list(walk->translation, read_inside(in));
        RP_EACH (parameter, parameters)
            rp_bind(walk, &walk->scope, RP_TOKEN(parameter->end - 1)->word->text, (rp_value){0});
    }
    in->rest.begin = rp_find_in_span(walk->translation, in->rest, "{");
    rp_value returned = walk->returned;
    walk->doubts++;
    if (accept(in, "{")) walk->follow(walk, read_inside(in));
    walk->doubts--;
    walk->returned = returned;
    walk->has_left = false;
    walk->scope.count = count;
    return (rp_value){0};
}

static rp_value read_primary(parser *in)
{
    rp_walk *walk = in->walk;
    static const rp_c_type other = {.kind = RP_C_OTHER};
    const rp_token *token = RP_TOKEN(in->rest.begin);
    if (accept(in, "(")) return rp_evaluate(walk, read_inside(in));
    if (accept(in, "[")) return read_lambda(in);
    if (accept(in, "{")) return rp_construct(walk, &other, read_inside(in));
    if (token->kind == RP_TOKEN_NAME || rp_is(token, "::")) return rp_read_name(walk, &in->rest);
    in->rest.begin++;
    return token->kind == RP_TOKEN_NUMBER ? read_number(walk, token->word->text) : (rp_value){0};
}

static rp_value read_postfix(parser *in)
{
    rp_walk *walk = in->walk;
    rp_value value = read_primary(in), one = of_number(rp_constant(&walk->algebra, 1));
    for (;;) {
        bool is_arrow = accept(in, "->");
        if (is_arrow)
            value = element_of(walk, rp_load(walk, value), rp_constant(&walk->algebra, 0));
        if (is_arrow || accept(in, ".")) {
            accept(in, "template");
            value = member_of(walk, value, RP_TOKEN(in->rest.begin++)->word->text);
        } else if (accept(in, "[")) {
            value = rp_load(walk, value);
            rp_polynomial index = rp_load(walk, rp_evaluate(walk, read_inside(in))).number;
            int64_t constant;
            /* An array in a struct that is passed by value. */
            if (value.members.count)
                value = value.members
                            .items[rp_is_constant(index, &constant) && constant >= 0 &&
                                           (size_t)constant < value.members.count
                                       ? constant
                                       : 0]
                            ->value;
            else
                value = element_of(walk, value, index);
        } else if (accept(in, "(") || (value.is_type && accept(in, "{"))) {
            value = rp_call_function(walk, value, read_inside(in));
        } else if (match(in, "++") || match(in, "--")) {
            assign(walk, accept(in, "++") || !accept(in, "--") ? "+" : "-", value, one);
        } else {
            return value;
        }
    }
}

static rp_value negate(rp_walk *walk, rp_value value)
{
    int64_t constant;
    rp_value result = {.if_true = value.if_false, .if_false = value.if_true};
    if (!value.memory && rp_is_constant(value.number, &constant))
        result.number = rp_constant(&walk->algebra, !constant);
    return result;
}

/* False if the bracket here holds no type. */
static bool read_cast_type(parser *in, const rp_c_type **out_type)
{
    rp_walk *walk = in->walk;
    if (!match(in, "(")) return false;
    rp_span inside = {in->rest.begin + 1, RP_TOKEN(in->rest.begin)->partner};
    if (!rp_starts_type(walk, inside)) return false;
    *out_type = rp_read_specifiers(walk, &inside);
    if (rp_read_declarator(walk, &inside, out_type) || !rp_span_is_empty(inside)) return false;
    in->rest.begin = inside.end + 1;
    return true;
}

static rp_value read_unary(parser *in);

static rp_value read_size(parser *in)
{
    rp_walk *walk = in->walk;
    const rp_c_type *type;
    walk->rehearsals++;
    if (!read_cast_type(in, &type)) type = read_unary(in).type;
    walk->rehearsals--;
    if (!type || !type->size) return (rp_value){0};
    return of_number(rp_constant(&walk->algebra, (int64_t)type->size));
}

static rp_value read_prefixed(parser *in)
{
    rp_walk *walk = in->walk;
    rp_algebra *algebra = &walk->algebra;
    const rp_c_type *type;
    if (read_cast_type(in, &type)) return rp_convert(walk, read_unary(in), type);
    if (accept(in, "sizeof")) return read_size(in);
    if (match(in, "++") || match(in, "--")) {
        const char *mark = accept(in, "++") || !accept(in, "--") ? "+" : "-";
        return assign(walk, mark, read_unary(in), of_number(rp_constant(algebra, 1)));
    }
    if (accept(in, "+")) return read_unary(in);
    if (accept(in, "!")) return negate(walk, rp_load(walk, read_unary(in)));
    if (accept(in, "*"))
        return element_of(walk, rp_load(walk, read_unary(in)), rp_constant(algebra, 0));
    if (match(in, "-") || match(in, "~")) {
        rp_polynomial from = rp_constant(algebra, accept(in, "-") || !accept(in, "~") ? 0 : -1);
        return of_number(rp_sum(algebra, from, -1, rp_load(walk, read_unary(in)).number));
    }
    if (!accept(in, "&")) return read_postfix(in);
    rp_value place = read_unary(in);
    if (!place.memory) return (rp_value){0};
    return (rp_value){place.type ? rp_pointer_to(walk, place.type) : NULL, .number = place.number,
                      .memory = place.memory};
}

static rp_value read_unary(parser *in)
{
    rp_walk *walk = in->walk;
    if (!walk->steps_left || walk->nesting > MOST_NESTING) in->rest.begin = in->rest.end;
    if (rp_span_is_empty(in->rest)) return (rp_value){0};
    walk->steps_left--;
    walk->nesting++;
    rp_value value = read_prefixed(in);
    walk->nesting--;
    return value;
}

static rp_value read_assuming(parser *in, rp_condition condition, int least)
{
    rp_walk *walk = in->walk;
    size_t count = walk->bounds.count;
    unsigned doubts = walk->doubts;
    rp_assume(walk, condition);
    rp_value value = rp_load(walk, read_expression(in, least));
    walk->bounds.count = count;
    walk->doubts = doubts;
    return value;
}

static rp_value read_choice(parser *in, rp_value condition)
{
    rp_value yes = read_assuming(in, condition.if_true, ASSIGNMENT);
    accept(in, ":");
    rp_value no = read_assuming(in, condition.if_false, ASSIGNMENT);
    int64_t truth;
    if (!condition.memory && rp_is_constant(condition.number, &truth)) return truth ? yes : no;
    if (yes.memory || no.memory) {
        if (yes.memory && no.memory != yes.memory) rp_use_memory(in->walk, no, RP_ESCAPES);
        return yes.memory ? yes : no;
    }
    if (!yes.number.known || !no.number.known) return (rp_value){0};
    return of_number(rp_up_to(&in->walk->algebra, rp_greater(yes.number, no.number)));
}

static rp_value read_logical(parser *in, bool is_and, rp_value a, int least)
{
    rp_walk *walk = in->walk;
    if (!is_and) a = negate(walk, a);
    rp_value b = read_assuming(in, a.if_true, least), both = {0};
    if (!is_and) b = negate(walk, b);
    RP_EXTEND(walk->algebra.arena, both.if_true.bounds, a.if_true.bounds);
    RP_EXTEND(walk->algebra.arena, both.if_true.bounds, b.if_true.bounds);
    both.if_true.is_all = a.if_true.is_all && b.if_true.is_all;
    int64_t x = -1, y = -1;
    bool knows_a = !a.memory && rp_is_constant(a.number, &x);
    bool knows_b = !b.memory && rp_is_constant(b.number, &y);
    if ((knows_a && knows_b) || !x || !y) both.number = rp_constant(&walk->algebra, x && y);
    return is_and ? both : negate(walk, both);
}

static rp_value read_expression(parser *in, int least)
{
    rp_walk *walk = in->walk;
    rp_value value = read_unary(in);
    walk->nesting++;
    for (;;) {
        size_t i = 0;
        while (i < RP_COUNT(OPERATORS) && !match(in, OPERATORS[i].text))
            i++;
        if (i == RP_COUNT(OPERATORS) || OPERATORS[i].precedence < least) break;
        const char *mark = OPERATORS[i].text;
        int precedence = OPERATORS[i].precedence;
        accept(in, mark);
        if (precedence != ASSIGNMENT) value = rp_load(walk, value);
        if (precedence == ASSIGNMENT)
            value = assign(walk, rp_copy(walk->algebra.arena, mark, RP_MAX(strlen(mark) - 1, 1)),
                           value, read_expression(in, ASSIGNMENT));
        else if (precedence == CHOICE)
            value = read_choice(in, value);
        else if (rp_is_listed(mark, "&& ||"))
            value = read_logical(in, *mark == '&', value, precedence + 1);
        else
            value = combine(walk, mark, value, rp_load(walk, read_expression(in, precedence + 1)));
    }
    walk->nesting--;
    return value;
}

rp_value rp_evaluate(rp_walk *walk, rp_span expression)
{
    parser in = {walk, expression};
    rp_value value = read_expression(&in, ASSIGNMENT);
    /* What follows a comma, or something that was not understood, may still use memory. */
    while (!rp_span_is_empty(in.rest)) {
        bool is_comma = accept(&in, ",");
        rp_load(walk, value);
        value = read_expression(&in, ASSIGNMENT);
        if (!is_comma) value = (rp_value){.memory = rp_load(walk, value).memory};
    }
    return value;
}
