/* What generated kernels compute with. Each operation has one right result for all operands: where
 * C++ or a vendor leaves one open, its text steers round that. */
#ifndef RP_GENERATE_OPERATION_H
#define RP_GENERATE_OPERATION_H

#include "generate/values.h"

enum { RP_GEN_WARP = 32 };

/* The suffixes _rn, _rz, _ru and _rd. */
typedef enum { RP_GEN_RN, RP_GEN_RZ, RP_GEN_RU, RP_GEN_RD, RP_GEN_ROUNDINGS } rp_gen_rounding;

typedef struct {
    rp_type type, source; /* T and S of the signature */
    uint64_t a, b, c;
    const uint64_t *warp; /* `a` of each lane of this thread's warp */
    unsigned lane;
} rp_gen_operands;

typedef struct {
    /* It names the kinds of finds, so operations that compilers treat alike have the same. */
    const char *family;
    /* The result, and then the operands: T and S for the types of a use; b for bool; i, u, l and L
     * for int, unsigned and those of 64 bits; f and d for float and double. */
    const char *signature;
    unsigned types, sources; /* a bit for each rp_type that T, and S, can be */
    /* C++, with the marks that print.c explains. */
    const char *text;
    /* Bits beyond the result's type may be anything. */
    uint64_t (*evaluate)(const rp_gen_operands *x);
} rp_gen_operation;

typedef struct {
    const rp_gen_operation *items;
    size_t count;
} rp_gen_operations;

#define RP_GEN_TYPE(name) (1U << RP_##name)
enum {
    RP_GEN_NARROW = RP_GEN_TYPE(I8) | RP_GEN_TYPE(U8) | RP_GEN_TYPE(I16) | RP_GEN_TYPE(U16),
    RP_GEN_WORDS = RP_GEN_TYPE(I32) | RP_GEN_TYPE(U32),
    RP_GEN_WIDE = RP_GEN_WORDS | RP_GEN_TYPE(I64) | RP_GEN_TYPE(U64),
    RP_GEN_INTEGERS = RP_GEN_NARROW | RP_GEN_WIDE,
    RP_GEN_SIGNED = RP_GEN_TYPE(I8) | RP_GEN_TYPE(I16) | RP_GEN_TYPE(I32) | RP_GEN_TYPE(I64),
    RP_GEN_UNSIGNED = RP_GEN_INTEGERS & ~RP_GEN_SIGNED,
    RP_GEN_FLOATS = RP_GEN_TYPE(F32) | RP_GEN_TYPE(F64),
    RP_GEN_NUMBERS = RP_GEN_INTEGERS | RP_GEN_FLOATS,
};

extern const rp_gen_operations rp_gen_arithmetic, rp_gen_comparisons, rp_gen_bit_intrinsics,
    rp_gen_packed_intrinsics, rp_gen_float_operations, rp_gen_float_comparisons;
/* Every lane of a warp must take part in these. */
extern const rp_gen_operations rp_gen_collectives;
/* Their first operand is the cell, and they give its next value. The order of the first kind does
 * not matter, so threads may share a cell. */
extern const rp_gen_operations rp_gen_unordered_atomics, rp_gen_ordered_atomics;

/* For the files that hold those tables. A list has rows of (name, family, signature, types,
 * sources, text, value), and the value is an expression of the operands `x`. */
// clang-format off
#define RP_GEN_FUNCTION(name, family, signature, types, sources, text, ...) \
    static uint64_t evaluate_##name(const rp_gen_operands *x) { return (uint64_t)(__VA_ARGS__); }
#define RP_GEN_ROW(name, family, signature, types, sources, text, ...) \
    {family, signature, types, sources, text, evaluate_##name},
#define RP_GEN_TABLE(table, list) \
    static const rp_gen_operation table##_rows[] = {list(RP_GEN_ROW)}; \
    const rp_gen_operations table = {table##_rows, RP_COUNT(table##_rows)};
// clang-format on

static inline bool rp_gen_less(const rp_gen_operands *x, uint64_t a, uint64_t b)
{
    return x->type == RP_U64 ? a < b : (int64_t)a < (int64_t)b;
}

static inline uint64_t rp_gen_least(const rp_gen_operands *x, uint64_t a, uint64_t b)
{
    return rp_gen_less(x, a, b) ? a : b;
}

static inline uint64_t rp_gen_most(const rp_gen_operands *x, uint64_t a, uint64_t b)
{
    return rp_gen_less(x, a, b) ? b : a;
}

#endif
