/* Marks the expressions that decide when a loop ends. A volatile read in one of them may be waiting
 * for a flag, which is no race; any other is taken to be of data. */
#include "target/source/statements.h"

#define AT(index) rp_token_at(translation, index)
#define NO_CALLS "sizeof alignof decltype *typeof* return else do if for while switch noexcept"

/* How many assignments may lie between a read and the condition that it decides. */
enum { LONGEST_CHAIN = 4 };

typedef struct {
    rp_translation *translation;
    bool *is_marked; /* by token */
    size_t begin, end;
    RP_LIST(const rp_word *) deciding;
} loop;

static bool is_plain_name(const rp_translation *translation, size_t at)
{
    return AT(at)->kind == RP_TOKEN_NAME && !rp_is_any(AT(at - 1), ". -> :: using namespace");
}

static bool decides(const loop *self, size_t at)
{
    const rp_translation *translation = self->translation;
    RP_EACH (word, self->deciding)
        if (*word == AT(at)->word) return is_plain_name(translation, at);
    return false;
}

static void note_names(loop *self, size_t begin, size_t end)
{
    rp_translation *translation = self->translation;
    for (size_t at = begin; at < end; at++)
        if (is_plain_name(translation, at) && !decides(self, at))
            *RP_PUSH(translation->arena, self->deciding) = AT(at)->word;
}

/* Marks what lies between these two tokens. */
static void mark(loop *self, size_t before, size_t after)
{
    rp_translation *translation = self->translation;
    bool may_read = false;
    for (size_t at = before + 1; at < after; at++)
        may_read |= AT(at)->kind == RP_TOKEN_NAME && !rp_is_any(AT(at), "NULL __null true false");
    if (!may_read || self->is_marked[before] || rp_is_erased(AT(before)) || rp_is_erased(AT(after)))
        return;
    self->is_marked[before] = true;
    rp_surround(translation, before, "", "(RP_WAITING ");
    rp_surround(translation, after, ")", "");
}

static void mark_condition(loop *self, size_t before, size_t after)
{
    const rp_translation *translation = self->translation;
    note_names(self, before + 1, after);
    /* One that declares a variable is marked as an assignment. */
    for (size_t at = before + 1; at < after; at = rp_skip_token(translation, at))
        if (rp_is_any(AT(at), "= ; {") && !rp_is(AT(at - 1), ">")) return;
    mark(self, before, after);
}

/* The "=" that assigns to the deciding variable at `at`, or to a member of it; else 0. Here "+=",
 * ">=" and "++" are two tokens each. */
static size_t assignment_to(const loop *self, size_t at)
{
    const rp_translation *translation = self->translation;
    if (!decides(self, at)) return 0;
    while (rp_is(AT(at + 1), "."))
        at += 2;
    size_t sign = at + 1;
    if (rp_is(AT(sign), ">") && rp_is(AT(sign + 1), ">"))
        sign += 2;
    else if (rp_is(AT(sign), "*") || rp_is_any(AT(sign), "+ - / % & | ^ <<"))
        sign++;
    return rp_is(AT(sign), "=") ? sign : 0;
}

static bool starts_increment(const rp_translation *translation, size_t at)
{
    return rp_is_any(AT(at), "+ -") && AT(at + 1)->word == AT(at)->word;
}

static void mark_assignment(loop *self, size_t sign)
{
    const rp_translation *translation = self->translation;
    size_t end = rp_expression_end(translation, sign + 1);
    note_names(self, sign + 1, end);
    if (!rp_is(AT(sign + 1), "{")) mark(self, sign, end);
}

static bool may_end_loop(const loop *self, size_t branch)
{
    const rp_translation *translation = self->translation;
    size_t end = rp_statement_end(translation, branch, self->end);
    for (size_t at = rp_skip_token(translation, branch + 1); at < end; at++)
        if (rp_is_any(AT(at), "break return goto") || assignment_to(self, at)) return true;
    return false;
}

/* Gives whether anything in the loop assigns to a deciding variable. */
static bool mark_inside(loop *self)
{
    const rp_translation *translation = self->translation;
    bool assigns = false;
    for (size_t at = self->begin + 1; at < self->end; at++) {
        if (rp_is(AT(at), "if") && rp_is(AT(at + 1), "(") && may_end_loop(self, at))
            mark_condition(self, at + 1, AT(at + 1)->partner);
        size_t assignment = assignment_to(self, at);
        if (assignment) mark_assignment(self, assignment);
        assigns |= assignment || (decides(self, at) && (starts_increment(translation, at - 2) ||
                                                        starts_increment(translation, at + 1)));
    }
    return assigns;
}

/* As in `do load(&state); while (!state)`. The mark lasts until the call has returned. */
static void mark_arguments(loop *self)
{
    const rp_translation *translation = self->translation;
    for (size_t at = self->begin + 1; at < self->end; at++) {
        size_t before = at - 1 - rp_is(AT(at - 1), "&"), open = AT(at)->partner;
        if (decides(self, at) && rp_is_any(AT(before), "( ,") && rp_is_any(AT(at + 1), ") ,") &&
            rp_is(AT(open), "(") && !rp_is_any(AT(open - 1), NO_CALLS) &&
            (AT(open - 1)->kind == RP_TOKEN_NAME || rp_is(AT(open - 1), ">")) &&
            (rp_is(AT(at + 1), ")") || rp_is(AT(before), "(") || before < at - 1))
            mark(self, before, at + 1);
    }
}

/* As in `state = *flag; while (!state) state = *flag;`. */
static void mark_first_reads(loop *self)
{
    const rp_translation *translation = self->translation;
    for (size_t inside = self->begin; inside < self->end; inside++) {
        size_t again = assignment_to(self, inside);
        if (!again || !self->is_marked[again] || AT(again - 1)->kind != RP_TOKEN_NAME) continue;
        size_t at = self->begin;
        while (--at > AT(self->begin)->partner && AT(at)->word != AT(inside)->word) {
        }
        size_t first = assignment_to(self, at);
        if (first && !rp_is(AT(first + 1), "{"))
            mark(self, first, rp_expression_end(translation, first + 1));
    }
}

static void mark_loop(loop *self)
{
    const rp_translation *translation = self->translation;
    size_t before = rp_is(AT(self->begin), "do") ? AT(self->end - 2)->partner : self->begin + 1;
    if (!rp_is(AT(before), "(")) return;
    size_t after = AT(before)->partner;
    if (rp_is(AT(self->begin), "for")) {
        size_t clauses[2], count = 0;
        for (size_t at = before + 1; at < after && count < 2; at = rp_skip_token(translation, at))
            if (rp_is(AT(at), ";")) clauses[count++] = at;
        if (count < 2) return;
        before = clauses[0], after = clauses[1];
    }
    if (after == before + 2 && rp_is_any(AT(before + 1), "0 false")) return;
    mark_condition(self, before, after);
    bool assigns = false;
    for (size_t i = 0; i < LONGEST_CHAIN; i++)
        assigns = mark_inside(self);
    if (!assigns) mark_arguments(self);
    mark_first_reads(self);
}

void rp_mark_waits(rp_translation *translation)
{
    bool has_volatile = false;
    RP_EACH (token, translation->tokens)
        has_volatile |= !rp_is_erased(token) && rp_is(token, "volatile");
    if (!has_volatile) return;
    bool *is_marked = RP_NEW(translation->arena, bool, translation->tokens.count);
    for (size_t at = 1; at < translation->tokens.count; at++) {
        size_t block = AT(at)->partner;
        if (rp_is_erased(AT(at)) || !rp_is_any(AT(at), "do for while") || !rp_is(AT(block), "{"))
            continue;
        size_t end = rp_statement_end(translation, at, AT(block)->partner);
        if (end) mark_loop(&(loop){translation, is_marked, at, end, {0}});
    }
}
