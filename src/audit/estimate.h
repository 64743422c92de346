/* Arithmetic on a value together with how far a right device's may be from it. A formula that is
 * written in it gives its own bound. docs/calls.md lists what is allowed for each step. */
#ifndef RP_AUDIT_ESTIMATE_H
#define RP_AUDIT_ESTIMATE_H

#include "ops/tensors/bounds.h"

#include <float.h>

typedef struct {
    double value, error; /* an error that is not finite admits anything */
    double unit;         /* the relative error of one of the device's roundings; 0 in a constant */
} rp_estimate;

/* A device computes f64 in f64, and all else in f32. For f64, the oracle errs as much again. */
static inline double rp_unit_of(rp_type type)
{
    return type == RP_F64 ? DBL_EPSILON : FLT_EPSILON / 2;
}

static inline rp_estimate rp_exactly(double value)
{
    return (rp_estimate){.value = value};
}

/* A result that is infinite where its operands are finite is left to the type's overflow. */
static inline rp_estimate rp_rounded(double value, double error, double unit, double roundings)
{
    bool overflows = unit > DBL_EPSILON && fabs(value) > FLT_MAX && isfinite(value);
    return (rp_estimate){value, overflows ? INFINITY : error + roundings * unit * fabs(value),
                         unit};
}

/* Each counts as two roundings, since a kernel may group its terms in another way. */

static inline rp_estimate rp_plus(rp_estimate a, rp_estimate b)
{
    return rp_rounded(a.value + b.value, a.error + b.error, RP_MAX(a.unit, b.unit), 2);
}

static inline rp_estimate rp_negated(rp_estimate a)
{
    return (rp_estimate){-a.value, a.error, a.unit};
}

static inline rp_estimate rp_minus(rp_estimate a, rp_estimate b)
{
    return rp_plus(a, rp_negated(b));
}

static inline rp_estimate rp_times(rp_estimate a, rp_estimate b)
{
    return rp_rounded(a.value * b.value,
                      a.error * fabs(b.value) + b.error * (fabs(a.value) + a.error),
                      RP_MAX(a.unit, b.unit), 2);
}

static inline rp_estimate rp_over(rp_estimate a, rp_estimate b)
{
    double value = a.value / b.value, least = fabs(b.value) - b.error;
    return rp_rounded(value, least > 0 ? (a.error + fabs(value) * b.error) / least : INFINITY,
                      RP_MAX(a.unit, b.unit), 2);
}

static inline rp_estimate rp_scaled(rp_estimate a, double factor)
{
    return rp_times(a, rp_exactly(factor));
}

/* `value` is a function of `a`, which has about that slope there. CUDA allows powf 4 ULP. */
static inline rp_estimate rp_function_of(rp_estimate a, double value, double slope)
{
    return rp_rounded(value, a.error > 0 || isnan(a.error) ? 2 * a.error * fabs(slope) : 0, a.unit,
                      8);
}

static inline rp_estimate rp_exp(rp_estimate a)
{
    /* It may be computed as a power of 2, which rounds the argument. */
    double value = exp(a.value), reach = a.error + 2 * a.unit * fabs(a.value);
    if (value == 0 && !(reach > -a.value / 2 && isfinite(a.value)))
        return (rp_estimate){0, 0, a.unit};
    double flushed = a.unit > DBL_EPSILON && value < 2 * FLT_MIN ? value : 0;
    return rp_rounded(value, flushed + value * (reach < 0.5 ? reach * (1 + reach) : expm1(reach)),
                      a.unit, 8);
}

static inline rp_estimate rp_log(rp_estimate a)
{
    return rp_function_of(a, log(a.value), 1 / a.value);
}

static inline rp_estimate rp_rsqrt(rp_estimate a)
{
    double value = 1 / sqrt(a.value);
    return rp_function_of(a, value, a.error < a.value / 2 ? value / a.value / 2 : INFINITY);
}

static inline rp_estimate rp_sqrt(rp_estimate a)
{
    double value = sqrt(a.value);
    return rp_rounded(value, a.error ? fmin(a.error / value, sqrt(a.error)) : 0, a.unit, 8);
}

/* Where a kernel may keep it in a tensor of this type before it goes on. */
static inline rp_estimate rp_stored_in(rp_type type, rp_estimate a)
{
    if (rp_type_is_float(type)) a.error += rp_type_spacing(type, fabs(a.value) + a.error) / 2;
    return a;
}

/* A sum in the making; all zeros is the empty one. */
typedef struct {
    double value, lost, mass, error, unit, terms;
} rp_total;

static inline void rp_total_add(rp_total *total, rp_estimate term)
{
    double next = total->value + term.value, taken = next - total->value;
    total->lost += (total->value - (next - taken)) + (term.value - taken);
    total->value = next;
    total->mass += fabs(term.value);
    total->error += term.error;
    total->unit = term.unit;
    total->terms++;
}

/* The most additions that one term passes through: each thread adds a share, and then a tree. */
static inline double rp_total_depth(double terms)
{
    return fmin(terms, 16 + sqrt(terms));
}

static inline rp_estimate rp_total_sum(const rp_total *total)
{
    double value = total->value + (isfinite(total->lost) ? total->lost : 0);
    rp_estimate most =
        rp_rounded(total->mass, total->error, total->unit, rp_total_depth(total->terms));
    return (rp_estimate){value, most.error, total->unit};
}

static inline rp_estimate rp_total_mean(const rp_total *total)
{
    return rp_over(rp_total_sum(total), rp_exactly(total->terms));
}

#endif
