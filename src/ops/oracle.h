/* For an operator's `oracle`: values in wider precision, and how far a device may be from them.
 *
 * An input's `error` is NULL where every target has the same bits in it. Otherwise it gives, for
 * each element, how far a right device's value may be from this one: the bound of the operator
 * that wrote it, or the default tolerance if a kernel did. The oracle carries that into its own
 * bound, which is what makes a network of operators checkable.
 *
 * It bounds each output of a floating-point type in one of these ways:
 *   - rp_oracle_bound_each, then rp_oracle_store for each element;
 *   - `rule` = RP_RULE_ULP, or RP_RULE_EXACT, which is what it starts as;
 *   - `rule` = RP_RULE_NORMS, with `atol` and `rms`.
 * The bound is the default rule of the program's outputs that hold or `expect` that buffer. It is
 * stored with the truth, so replay needs no oracle. Integers are always exact.
 *
 * Oracles run with IEEE 754's default arithmetic, and may use rp_parallel_for. */
#ifndef RP_OPS_ORACLE_H
#define RP_OPS_ORACLE_H

#include "ops/op.h"

/* Zeroed host memory for the arena's life. Too little is RP_NO_MEMORY. */
rp_error *rp_host_memory(rp_arena *arena, uint64_t count, size_t size, void *out_pointer);

/* Gives an output of 16 bits or more an `error` of zeros, to be its bound; nothing for integers.
 * For a complex element it bounds the modulus of the difference. Infinity admits any number. */
rp_error *rp_oracle_bound_each(rp_operand *output);

/* These are thread-safe, and for real types. */

/* Exact, but for integers beyond 2^53. */
double rp_oracle_load(const rp_operand *operand, uint64_t index);

static inline double rp_oracle_error(const rp_operand *input, uint64_t index)
{
    return input->error ? input->error[index] : 0;
}

/* Rounds `value` into a floating-point output. `error` bounds a device's distance from `value`
 * before its own last rounding; this adds a last place, for that rounding and for this one. */
void rp_oracle_store(const rp_operand *output, uint64_t index, long double value, double error);

/* The gap from 1 to the next number, and from |value| to the next, subnormals included. */
double rp_type_epsilon(rp_type type);
double rp_type_spacing(rp_type type, double value);

#endif
