/* How finely a stage computes, and moving its inputs by that much. */
#ifndef RP_AGAINST_PRECISION_H
#define RP_AGAINST_PRECISION_H

#include "align/stages.h"

/* The bits after the point in the narrowest float that the baseline's calls have on their way to
 * this output, or are allowed to use. */
unsigned rp_output_precision(const rp_stages *stages, const rp_stage *stage,
                             const rp_tensor_pair *output);
/* Of a type, or of f64 if it is no float. */
unsigned rp_type_precision(rp_type type);

/* Moves each element up or down by one place at this precision, or at its type's if that is less.
 * Zeros, infinities and their neighbours stay, and a probability does not pass 1. */
void rp_nudge(rp_type type, unsigned precision, uint64_t seed, void *elements, uint64_t size);
bool rp_are_whole_numbers(rp_type type, const void *elements, uint64_t size);

#endif
