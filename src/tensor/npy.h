/* NumPy's .npy files. */
#ifndef RP_TENSOR_NPY_H
#define RP_TENSOR_NPY_H

#include "tensor/type.h"

typedef struct {
    rp_type type;
    rp_shape shape;
    rp_bytes data; /* may point into the file's bytes */
    bool column_major, big_endian;
} rp_array;

/* Any order, byte order and header version. NumPy has no bf16 or 8-bit floats, so where `wanted`
 * is one of those, a file of raw bits of that width (void or unsigned) has that type. Otherwise
 * the type is the file's own, whatever is wanted; pass RP_BYTES for no wish. */
rp_error *rp_npy_open(rp_arena *arena, rp_bytes file, rp_type wanted, rp_array *out_array);
/* Makes the data row-major and little-endian. */
rp_error *rp_array_normalise(rp_arena *arena, rp_array *array);

/* What goes before the elements in a file. Types that NumPy lacks are written as raw bits. */
rp_bytes rp_npy_header(rp_arena *arena, rp_type type, rp_shape shape);

#endif
