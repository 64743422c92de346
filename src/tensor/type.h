/* Element types and shapes. Elements are little-endian; a complex one is real, then imaginary. */
#ifndef RP_TENSOR_TYPE_H
#define RP_TENSOR_TYPE_H

#include "base/arena.h"

typedef enum {
    RP_BYTES, /* no type, as in a capture: one byte an element, compared exactly */
    RP_BOOL,
    RP_I8,
    RP_U8,
    RP_I16,
    RP_U16,
    RP_I32,
    RP_U32,
    RP_I64,
    RP_U64,
    RP_F8E4M3, /* OCP "fn": no infinity, and one NaN of each sign */
    RP_F8E5M2,
    RP_F16,
    RP_BF16,
    RP_F32,
    RP_F64,
    RP_C64,
    RP_C128,
    RP_TYPE_COUNT
} rp_type;

enum { RP_MAX_ELEMENT_SIZE = 16, RP_MAX_RANK = 32 };

/* Row-major. No dimensions is a scalar. */
typedef RP_LIST(uint64_t) rp_shape;

/* "f32", "bytes", … */
const char *rp_type_name(rp_type type);
bool rp_type_from_name(const char *name, rp_type *out_type);
size_t rp_type_size(rp_type type);
/* Real or complex floating point. */
bool rp_type_is_float(rp_type type);
bool rp_type_is_signed_integer(rp_type type);
/* The type of a complex number's parts; any other type is its own. */
rp_type rp_type_component(rp_type type);

/* False if the size in bytes does not fit in 63 bits. */
bool rp_tensor_size(rp_type type, rp_shape shape, uint64_t *out_size);
bool rp_shape_equal(rp_shape a, rp_shape b);
/* Counting from the last axis; 1 where the shape has no such axis. */
uint64_t rp_length_from_end(rp_shape shape, size_t back);
/* "f32[4, 8]" */
const char *rp_tensor_text(rp_arena *arena, rp_type type, rp_shape shape);

#endif
