/* Where the values of a kernel argument lie: C's rules, with CUDA's alignment of vectors. */
#ifndef RP_PROGRAM_LAYOUT_H
#define RP_PROGRAM_LAYOUT_H

#include "tensor/type.h"

/* A pointer, a scalar or a vector. */
typedef struct {
    bool is_pointer;
    rp_type type;
    size_t components; /* 0 unless it is a vector */
    size_t offset;
} rp_field;

typedef struct {
    size_t size;
    RP_LIST(rp_field) fields; /* in the order of the text */
} rp_layout;

/* Reads `length` bytes such as "ptr", "f32" or "u32x2". */
bool rp_field_parse(const char *text, size_t length, rp_field *out_field);

/* Reads an rp_argument's layout. With no arena it only measures, and lists no fields. */
rp_error *rp_layout_parse(rp_arena *arena, const char *text, rp_layout *out_layout);

#endif
