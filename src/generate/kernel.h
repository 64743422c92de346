/* A generated kernel with its inputs: a list of statements, for one block of threads. */
#ifndef RP_GENERATE_KERNEL_H
#define RP_GENERATE_KERNEL_H

#include "generate/operation.h"

enum { RP_GEN_THREADS = 256, RP_GEN_OPERANDS = 4, RP_GEN_MEMBERS = 3 };

/* A scalar variable, or a constant if that is 0. The variable's own type may have the other sign.
 */
typedef struct {
    unsigned variable;
    rp_type type;
    uint64_t constant;
} rp_gen_operand;

/* An operation with its types chosen. */
typedef struct {
    const rp_gen_operation *operation;
    rp_type type, source;
    rp_gen_rounding rounding;
} rp_gen_use;

/* `v` is the statement's own variable, `t` its target, and a to d its operands. An index is masked
 * to the length. */
typedef enum {
    RP_GEN_INPUT,     /* T v = in[threadIdx.x] */
    RP_GEN_PARAMETER, /* v is an argument, and so the same in all threads */
    RP_GEN_COMPUTE,   /* T v = operation(a, b, c) */
    RP_GEN_ASSIGN,    /* t = a */
    RP_GEN_LOCAL,     /* an array, a struct or an array of structs: v = {a, b, c, d} */
    RP_GEN_SHARED,    /* an element for each thread, in shared memory: v[threadIdx.x] = a */
    RP_GEN_GLOBAL,    /* the same in a buffer */
    RP_GEN_READ,      /* T v = t[a].member */
    RP_GEN_WRITE,     /* t[a].member = b, in a local */
    RP_GEN_MOVE,      /* t[a] = t[b], in a local */
    RP_GEN_UPDATE,    /* if (c) atomic(&t[a], b), on the first `length` elements */
    RP_GEN_EXCHANGE,  /* T v = atomic(&t[threadIdx.x], a, b) */
    RP_GEN_IF,        /* if (a) { */
    RP_GEN_ELSE,      /* } else { */
    RP_GEN_LOOP,      /* for (unsigned v = 0; v < (a & length - 1); v++) { */
    RP_GEN_BREAK,     /* if (a) break */
    RP_GEN_CONTINUE,  /* if (a) continue */
    RP_GEN_END,       /* } */
    RP_GEN_OUTPUT,    /* out[threadIdx.x] = a */
} rp_gen_kind;

typedef struct {
    rp_type type;
    unsigned bits; /* of a bit-field; else 0 */
} rp_gen_member;

typedef struct {
    rp_gen_kind kind;
    unsigned variable, target; /* from 1; 0 for none */
    rp_type type;              /* of the variable, its elements, or the output */
    rp_gen_use use;
    rp_gen_operand operands[RP_GEN_OPERANDS];
    unsigned operand_count;
    unsigned length; /* a power of two */
    unsigned member;
    rp_gen_member members[RP_GEN_MEMBERS]; /* of a local that has structs */
    unsigned member_count;
    const uint64_t *values; /* an input's, one for each thread; or a parameter's */
} rp_gen_statement;

typedef struct {
    RP_LIST(rp_gen_statement) statements;
    unsigned threads;   /* 1, or whole warps; a power of two */
    unsigned variables; /* one more than the largest number of one */
} rp_gen_kernel;
typedef RP_LIST(rp_gen_kernel) rp_gen_kernels;

/* 0 is the result, and the operands follow. */
rp_type rp_gen_type_at(rp_gen_use use, unsigned place);
unsigned rp_gen_operand_count(const rp_gen_operation *operation);
bool rp_gen_is_directed(const rp_gen_operation *operation);
bool rp_gen_is_among(const rp_gen_operation *operation, rp_gen_operations table);
/* T from S, as a cast or as near to one as is defined. T is not bool. */
rp_gen_use rp_gen_conversion(rp_type to, rp_type from);
/* Whether an operand of one type can be a variable of the other. */
bool rp_gen_types_agree(rp_type a, rp_type b);
rp_gen_operand rp_gen_draw_constant(rp_gen_random *random, rp_type type);

const rp_gen_statement *rp_gen_definition(const rp_gen_kernel *kernel, unsigned variable);
bool rp_gen_defines_scalar(const rp_gen_statement *statement);
/* Whether it gives the kernel a parameter: a value, or else a pointer to an element a thread. */
bool rp_gen_has_parameter(const rp_gen_statement *statement);
/* The index of the ELSE or END that closes what an IF, ELSE or LOOP opens. */
size_t rp_gen_closer(const rp_gen_kernel *kernel, size_t opener);
/* The index of the END of an IF or a LOOP. */
size_t rp_gen_region_end(const rp_gen_kernel *kernel, size_t opener);
/* Elements of a local, shared or global variable. */
unsigned rp_gen_length(const rp_gen_kernel *kernel, const rp_gen_statement *array);
rp_gen_member rp_gen_member_of(const rp_gen_statement *array, unsigned member);

/* A copy without the statements that no output depends on. */
rp_gen_kernel rp_gen_prune(rp_arena *arena, const rp_gen_kernel *kernel);
/* One that shares no memory with it. */
rp_gen_kernel rp_gen_copy(rp_arena *arena, const rp_gen_kernel *kernel);

#endif
