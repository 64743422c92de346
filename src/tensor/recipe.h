/* Generated data: the same bytes on every machine, for ever, since archives store only this. */
#ifndef RP_TENSOR_RECIPE_H
#define RP_TENSOR_RECIPE_H

#include "tensor/type.h"

typedef enum { RP_RECIPE_FILL, RP_RECIPE_UNIFORM, RP_RECIPE_NORMAL } rp_recipe_kind;

typedef struct {
    rp_recipe_kind kind;
    rp_type type;
    uint64_t seed;
    rp_bytes value;     /* fill: one element */
    double a, b;        /* floats: uniform in [a, b], or normal with mean a and deviation b */
    uint64_t low, high; /* integers and bool, uniform: both ends included, two's complement */
    rp_bytes unknown;
} rp_recipe;

/* The seed of a buffer's data. */
uint64_t rp_recipe_seed(uint64_t program_seed, const char *buffer_name);

/* RP_INVALID unless rp_recipe_generate can follow it. */
rp_error *rp_recipe_check(const rp_recipe *recipe);

/* Elements [first, first + count), each a function of the seed and its index alone. */
void rp_recipe_generate(const rp_recipe *recipe, uint64_t first, size_t count, void *out_elements);

#endif
