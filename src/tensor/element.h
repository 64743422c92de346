/* Single elements, to and from numbers and text. */
#ifndef RP_TENSOR_ELEMENT_H
#define RP_TENSOR_ELEMENT_H

#include "tensor/type.h"

/* For real types. */
double rp_element_to_double(rp_type type, const void *element);
/* For real floating-point types: one rounding, to nearest even. */
void rp_element_from_double(rp_type type, double value, void *out_element);

/* A real number as people write it: 7, -0x10, 1e-3, .5, inf, -.inf, .nan, true. It becomes the
 * real part of a complex type. A value that the type cannot hold is RP_INVALID. */
rp_error *rp_element_parse(rp_type type, const char *text, void *out_element);
bool rp_element_parses_to(rp_type type, const char *text, const void *element);

/* The shortest text that parses back to the same value; a complex one is "1+2i". */
const char *rp_element_text(rp_arena *arena, rp_type type, const void *element);
/* "0x3f800000"; a complex one is two of these with a comma between. */
const char *rp_element_bits(rp_arena *arena, rp_type type, const void *element);

#endif
