#include "workflow/init/polynomial.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_TERMS = 40, LONGEST_QUOTIENT = 120 };
/* No sum or product of two such numbers leaves a program file's range. */
static const double LARGEST = 0x1p31;
static const rp_polynomial UNKNOWN = {0};

static void add_term(rp_algebra *algebra, rp_polynomial *to, rp_term term)
{
    if (fabs((double)term.coefficient) > LARGEST || to->terms.count == MOST_TERMS)
        to->known = false;
    if (!to->known || !term.coefficient) return;
    RP_EACH (other, to->terms) {
        if (other->count != term.count ||
            memcmp(other->factors, term.factors, term.count * sizeof(rp_factor *)) != 0)
            continue;
        term.coefficient += other->coefficient;
        *other = to->terms.items[--to->terms.count];
        add_term(algebra, to, term);
        return;
    }
    *RP_PUSH(algebra->arena, to->terms) = term;
}

rp_polynomial rp_of_term(rp_algebra *algebra, rp_term term)
{
    rp_polynomial result = {.known = true};
    add_term(algebra, &result, term);
    return result;
}

rp_polynomial rp_constant(rp_algebra *algebra, int64_t value)
{
    return rp_of_term(algebra, (rp_term){.coefficient = value});
}

rp_factor *rp_new_factor(rp_algebra *algebra, rp_factor factor)
{
    factor.rank = algebra->factor_count++;
    return rp_copy(algebra->arena, &factor, sizeof factor);
}

rp_polynomial rp_of_factor(rp_algebra *algebra, rp_factor *factor)
{
    return rp_of_term(algebra, (rp_term){1, {factor}, 1});
}

rp_polynomial rp_up_to(rp_algebra *algebra, rp_polynomial bound)
{
    rp_polynomial most = rp_most(algebra, bound);
    if (!most.known) return UNKNOWN;
    if (rp_most_value(most) < 0) return rp_constant(algebra, 0);
    return rp_of_factor(algebra, rp_new_factor(algebra, (rp_factor){.most = most}));
}

rp_polynomial rp_sum(rp_algebra *algebra, rp_polynomial a, int64_t times, rp_polynomial b)
{
    rp_polynomial result = {.known = a.known && b.known};
    RP_EACH (term, a.terms)
        add_term(algebra, &result, *term);
    RP_EACH (term, b.terms) {
        rp_term scaled = *term;
        scaled.coefficient *= times;
        add_term(algebra, &result, scaled);
    }
    return result.known ? result : UNKNOWN;
}

rp_polynomial rp_plus(rp_algebra *algebra, rp_polynomial a, int64_t constant)
{
    return rp_sum(algebra, a, 1, rp_constant(algebra, constant));
}

static rp_term multiply(const rp_term *a, const rp_term *b)
{
    rp_term result = {.coefficient = a->coefficient * b->coefficient};
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_a = j == b->count || (i < a->count && a->factors[i]->rank < b->factors[j]->rank);
        result.factors[result.count++] = from_a ? a->factors[i++] : b->factors[j++];
    }
    return result;
}

rp_polynomial rp_product(rp_algebra *algebra, rp_polynomial a, rp_polynomial b)
{
    rp_polynomial result = {.known = a.known && b.known};
    RP_EACH (left, a.terms)
        RP_EACH (right, b.terms) {
            if (left->count + right->count > RP_MOST_FACTORS) return UNKNOWN;
            add_term(algebra, &result, multiply(left, right));
        }
    return result.known ? result : UNKNOWN;
}

static bool remove_factor(rp_term *term, const rp_factor *factor)
{
    for (size_t i = 0; i < term->count; i++) {
        if (term->factors[i] != factor) continue;
        memmove(term->factors + i, term->factors + i + 1,
                (--term->count - i) * sizeof(rp_factor *));
        return true;
    }
    return false;
}

rp_polynomial rp_exact_quotient(rp_algebra *algebra, rp_polynomial a, rp_polynomial b)
{
    if (b.terms.count != 1) return UNKNOWN;
    const rp_term *divisor = b.terms.items;
    rp_polynomial result = {.known = a.known && b.known};
    RP_EACH (each, a.terms) {
        rp_term term = *each;
        if (term.coefficient % divisor->coefficient) return UNKNOWN;
        term.coefficient /= divisor->coefficient;
        for (size_t i = 0; i < divisor->count; i++)
            if (!remove_factor(&term, divisor->factors[i])) return UNKNOWN;
        add_term(algebra, &result, term);
    }
    return result;
}

rp_polynomial rp_coefficient(rp_algebra *algebra, rp_polynomial a, const rp_factor *factor)
{
    rp_polynomial result = {.known = a.known};
    RP_EACH (each, a.terms) {
        rp_term term = *each;
        if (remove_factor(&term, factor)) add_term(algebra, &result, term);
    }
    return result;
}

static const char *bracketed(rp_arena *arena, rp_polynomial a, const char *looser_marks)
{
    const char *text = rp_polynomial_text(arena, a);
    return strpbrk(text, looser_marks) ? rp_format(arena, "(%s)", text) : text;
}

static rp_polynomial fixed_quotient(rp_algebra *algebra, rp_polynomial a, rp_polynomial b)
{
    double value = trunc(rp_most_value(a) / rp_most_value(b));
    int64_t constant;
    if (fabs(value) > LARGEST) return UNKNOWN;
    if (rp_is_constant(a, &constant) && rp_is_constant(b, &constant))
        return rp_constant(algebra, (int64_t)value);
    const char *text = rp_format(algebra->arena, "%s / %s", bracketed(algebra->arena, a, "+-"),
                                 bracketed(algebra->arena, b, " "));
    if (strlen(text) > LONGEST_QUOTIENT) return rp_constant(algebra, (int64_t)value);
    rp_factor *factor = rp_names_find(algebra->quotients, text);
    if (!factor)
        factor = rp_new_factor(algebra, (rp_factor){.text = text, .value = (int64_t)value});
    rp_names_set(algebra->quotients, factor->text, factor);
    return rp_of_factor(algebra, factor);
}

rp_polynomial rp_quotient(rp_algebra *algebra, rp_polynomial a, rp_polynomial b)
{
    if (!a.known || (rp_is_fixed(b) && rp_most_value(b) <= 0)) return UNKNOWN;
    if (!rp_is_fixed(b)) return rp_up_to(algebra, a);
    rp_polynomial exact = rp_exact_quotient(algebra, a, b);
    if (exact.known) return exact;
    if (rp_is_fixed(a)) return fixed_quotient(algebra, a, b);
    rp_polynomial count = rp_plus(algebra, rp_most(algebra, a), 1);
    return rp_up_to(algebra, rp_plus(algebra, rp_ceiling(algebra, count, b), -1));
}

rp_polynomial rp_ceiling(rp_algebra *algebra, rp_polynomial a, rp_polynomial b)
{
    rp_polynomial exact = rp_exact_quotient(algebra, a, b);
    if (exact.known) return exact;
    return rp_quotient(algebra, rp_plus(algebra, rp_sum(algebra, a, 1, b), -1), b);
}

bool rp_term_varies(const rp_term *term)
{
    for (size_t i = 0; i < term->count; i++)
        if (!term->factors[i]->text) return true;
    return false;
}

rp_polynomial rp_most(rp_algebra *algebra, rp_polynomial a)
{
    if (!a.known || rp_is_fixed(a)) return a;
    rp_polynomial result = {.known = true};
    RP_EACH (term, a.terms) {
        if (term->coefficient < 0 && rp_term_varies(term)) continue;
        rp_polynomial part = rp_constant(algebra, term->coefficient);
        for (size_t i = 0; i < term->count; i++) {
            rp_factor *factor = term->factors[i];
            part = rp_product(algebra, part,
                              factor->text ? rp_of_factor(algebra, factor) : factor->most);
        }
        result = rp_sum(algebra, result, 1, part);
    }
    return result;
}

double rp_most_value(rp_polynomial a)
{
    double total = a.known ? 0 : NAN;
    RP_EACH (term, a.terms) {
        if (term->coefficient < 0 && rp_term_varies(term)) continue;
        double part = (double)term->coefficient;
        for (size_t i = 0; i < term->count; i++) {
            const rp_factor *factor = term->factors[i];
            part *= factor->text ? (double)factor->value : rp_most_value(factor->most);
        }
        total += part;
    }
    return total;
}

rp_polynomial rp_greater(rp_polynomial a, rp_polynomial b)
{
    return !a.known || rp_most_value(b) > rp_most_value(a) ? b : a;
}

rp_polynomial rp_lesser(rp_polynomial a, rp_polynomial b)
{
    return !a.known || rp_most_value(b) < rp_most_value(a) ? b : a;
}

rp_polynomial rp_rounded_up(rp_algebra *algebra, rp_polynomial a)
{
    RP_EACH (term, a.terms) {
        rp_polynomial whole = rp_of_term(algebra, *term);
        if (term->count && rp_most_value(whole) >= rp_most_value(a)) return whole;
    }
    return a;
}

bool rp_is_fixed(rp_polynomial a)
{
    RP_EACH (term, a.terms)
        if (rp_term_varies(term)) return false;
    return a.known;
}

bool rp_is_constant(rp_polynomial a, int64_t *out_value)
{
    if (!a.known || a.terms.count > 1 || (a.terms.count && a.terms.items->count)) return false;
    *out_value = a.terms.count ? a.terms.items->coefficient : 0;
    return true;
}

bool rp_has_factor(rp_polynomial a, const rp_factor *factor)
{
    RP_EACH (term, a.terms)
        for (size_t i = 0; i < term->count; i++)
            if (term->factors[i] == factor) return true;
    return false;
}

/* As the digits of a number do: each term's step is the count of all that the lesser ones make. */
bool rp_takes_every_value(rp_polynomial a)
{
    double count = 1;
    for (size_t done = 0; done < a.terms.count; done++) {
        double before = count;
        RP_EACH (term, a.terms) {
            double step = (double)term->coefficient, values = 0;
            for (size_t i = 0; i < term->count; i++) {
                const rp_factor *factor = term->factors[i];
                if (!factor->text && (values || !factor->takes_every_value)) return false;
                if (!factor->text) values = rp_most_value(factor->most) + 1;
                step *= factor->text ? (double)factor->value : 1;
            }
            if (step == before && values > 1) count = before * values;
        }
    }
    return a.known && count == rp_most_value(a) + 1;
}

static void print_term(FILE *out, const rp_term *term, bool is_first)
{
    bool is_negative = term->coefficient < 0;
    int64_t size = is_negative ? -term->coefficient : term->coefficient;
    fputs(is_first ? is_negative ? "0 - " : "" : is_negative ? " - " : " + ", out);
    if (size != 1 || !term->count) fprintf(out, "%" PRId64, size);
    for (size_t i = 0; i < term->count; i++) {
        const char *text = term->factors[i]->text;
        bool follows = i || size != 1;
        fprintf(out, !follows ? "%s" : strchr(text, '/') ? " * (%s)" : " * %s", text);
    }
}

const char *rp_polynomial_text(rp_arena *arena, rp_polynomial a)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    size_t printed = 0;
    for (int negative = 0; negative < 2; negative++)
        for (size_t count = RP_MOST_FACTORS + 1; count-- > 0;)
            RP_EACH (term, a.terms)
                if (term->count == count && (term->coefficient < 0) == negative)
                    print_term(out, term, !printed++);
    if (!printed) fputc('0', out);
    return rp_text_end(arena, &builder);
}
