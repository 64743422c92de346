/* Integers of a kernel, as polynomials in its sizes and in what varies between threads or turns. */
#ifndef RP_WORKFLOW_INIT_POLYNOMIAL_H
#define RP_WORKFLOW_INIT_POLYNOMIAL_H

#include "program/names.h"

enum { RP_MOST_FACTORS = 6 };

typedef struct rp_factor rp_factor;

typedef struct {
    int64_t coefficient;
    rp_factor *factors[RP_MOST_FACTORS]; /* in the order in which they were made */
    size_t count;
} rp_term;

/* All zeros is a number of which nothing is known, and so is whatever is worked out from one. */
typedef struct {
    bool known;
    RP_LIST(rp_term) terms;
} rp_polynomial;

/* A fixed factor has a text and a value. Any other runs from 0 to `most`, which is fixed. */
struct rp_factor {
    size_t rank;
    const char *text;
    int64_t value;
    rp_polynomial most;
    bool takes_every_value;
    void *
        origin; /* the size that a fixed one is, or the memory that another is read from; or NULL */
};

typedef struct {
    rp_arena *arena;
    size_t factor_count;
    rp_names *quotients;
} rp_algebra;

rp_polynomial rp_constant(rp_algebra *algebra, int64_t value);
rp_factor *rp_new_factor(rp_algebra *algebra, rp_factor factor);
rp_polynomial rp_of_factor(rp_algebra *algebra, rp_factor *factor);
rp_polynomial rp_of_term(rp_algebra *algebra, rp_term term);
/* Some number from 0 to the most that `bound` can be. */
rp_polynomial rp_up_to(rp_algebra *algebra, rp_polynomial bound);

/* a + times * b */
rp_polynomial rp_sum(rp_algebra *algebra, rp_polynomial a, int64_t times, rp_polynomial b);
rp_polynomial rp_plus(rp_algebra *algebra, rp_polynomial a, int64_t constant);
rp_polynomial rp_product(rp_algebra *algebra, rp_polynomial a, rp_polynomial b);
/* Rounded down, and up. */
rp_polynomial rp_quotient(rp_algebra *algebra, rp_polynomial a, rp_polynomial b);
rp_polynomial rp_ceiling(rp_algebra *algebra, rp_polynomial a, rp_polynomial b);
/* Unknown unless `b` is one term, and divides each of `a`. */
rp_polynomial rp_exact_quotient(rp_algebra *algebra, rp_polynomial a, rp_polynomial b);
/* What the factor is multiplied by. */
rp_polynomial rp_coefficient(rp_algebra *algebra, rp_polynomial a, const rp_factor *factor);

/* The most that it can be: as a fixed polynomial, and as a number, which is NaN if unknown. */
rp_polynomial rp_most(rp_algebra *algebra, rp_polynomial a);
double rp_most_value(rp_polynomial a);
/* The one that can be more, or less; or else the one that is known. */
rp_polynomial rp_greater(rp_polynomial a, rp_polynomial b);
rp_polynomial rp_lesser(rp_polynomial a, rp_polynomial b);
/* Of a fixed one: a term that is no less than the whole, as n is for n - 1; else the whole. */
rp_polynomial rp_rounded_up(rp_algebra *algebra, rp_polynomial a);

bool rp_term_varies(const rp_term *term);
bool rp_is_fixed(rp_polynomial a);
bool rp_is_constant(rp_polynomial a, int64_t *out_value);
bool rp_has_factor(rp_polynomial a, const rp_factor *factor);
/* Whether it takes each value from 0 to its most, once. */
bool rp_takes_every_value(rp_polynomial a);

/* Of a fixed one, as a program file has it. */
const char *rp_polynomial_text(rp_arena *arena, rp_polynomial a);

#endif
