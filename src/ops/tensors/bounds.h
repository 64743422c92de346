/* What the tensor operators' oracles share. docs/tensor-operators.md derives their bounds. */
#ifndef RP_OPS_TENSORS_BOUNDS_H
#define RP_OPS_TENSORS_BOUNDS_H

#include "ops/oracle.h"
#include "ops/tensors/shapes.h"

#include <math.h>

/* OpenCL allows exp and sqrt 3 ULP, and a ULP is at most two roundings. */
enum { RP_FUNCTION_ULP = 3, RP_FUNCTION_ROUNDINGS = 2 * RP_FUNCTION_ULP };

/* Of the type in which a device computes on `x`: f64 for f64, and else f32. */

/* The relative error of so many roundings. */
double rp_roundings(const rp_operand *x, uint64_t count);
/* The smallest subnormal. */
double rp_underflow(const rp_operand *x);
bool rp_may_overflow(const rp_operand *x, long double magnitude);

/* The most additions that one of so many terms passes through, in a tree of RP_FAN_IN branches. */
uint64_t rp_sum_depth(uint64_t terms);

/* A compensated sum. All zeros is the empty one. */
typedef struct {
    long double rounded, lost;
    long double mass;    /* the largest that the finite terms' magnitudes may add up to */
    long double carried; /* the sum of their errors */
} rp_sum;

void rp_sum_add(rp_sum *sum, long double term, long double error);
long double rp_sum_value(const rp_sum *sum);
/* On a device where each term meets at most so many roundings. */
double rp_sum_error(const rp_sum *sum, const rp_operand *x, uint64_t roundings);

/* Of a product of two values that have errors, before it is rounded. */
long double rp_product_error(long double a, long double a_error, long double b,
                             long double b_error);

/* As rp_oracle_store, but where the bound spans the type's overflow it admits either outcome. */
void rp_tensor_store(const rp_operand *y, uint64_t index, long double value, double error);
/* One element with its error, for which rp_bound_as_inputs has made room. */
void rp_tensor_move(const rp_operand *x, uint64_t from, const rp_operand *y, uint64_t to);
/* Gives the output a bound for each element if an input has one, and else leaves it exact. */
rp_error *rp_bound_as_inputs(rp_op_call *call);

/* Integers, extended to 64 bits by their sign, and cut to size again. */
uint64_t rp_integer_load(const rp_operand *x, uint64_t index);
void rp_integer_store(const rp_operand *y, uint64_t index, uint64_t value);
/* Towards zero; 0 if `b` is. */
uint64_t rp_integer_divide(rp_type type, uint64_t a, uint64_t b);

/* The flat index of the element that is `index`th along those axes, and first along the others. */
uint64_t rp_index_along(rp_shape shape, rp_axes axes, uint64_t index);
/* The flat index in `part` of what is broadcast to `index` in `whole`. */
uint64_t rp_index_broadcast(rp_shape part, rp_shape whole, uint64_t index);

/* Calls `visit` for each index, on all cores. `cost` is the terms that one takes. */
rp_error *rp_oracle_each(const rp_op_call *call, uint64_t count, uint64_t cost,
                         void (*visit)(const rp_op_call *call, uint64_t index));

#endif
