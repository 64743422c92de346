/* The values of generated kernels, each in 64 bits: an integer is extended by its sign, and a float
 * is its bits, with one pattern for all NaNs. So equal values have equal bits. */
#ifndef RP_GENERATE_VALUES_H
#define RP_GENERATE_VALUES_H

#include "tensor/type.h"

unsigned rp_gen_width(rp_type type);
/* The low `width` bits, extended. */
uint64_t rp_gen_narrow(uint64_t bits, unsigned width, bool is_signed);
/* What a variable of this type holds, given these bits. */
uint64_t rp_gen_value(rp_type type, uint64_t bits);
/* False for an infinity or a NaN, which C++ cannot spell. */
bool rp_gen_has_literal(rp_type type, uint64_t value);

/* The same numbers on every machine. C leaves the order of operands open, so an expression must
 * draw only once. */
typedef struct {
    uint64_t seed, drawn;
} rp_gen_random;

uint64_t rp_gen_bits(rp_gen_random *random);
unsigned rp_gen_below(rp_gen_random *random, size_t end);
bool rp_gen_chance(rp_gen_random *random, unsigned percent);
/* Mostly values at which arithmetic goes wrong: limits, powers of two, ties and subnormals. */
uint64_t rp_gen_draw_value(rp_gen_random *random, rp_type type);

#endif
