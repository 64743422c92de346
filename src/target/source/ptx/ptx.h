/* Inline PTX as C++ that calls kernels/ptx/. The text is untrusted, so the code holds none of it:
 * registers and labels are numbered, numbers are printed anew, and names come from forms.c. */
#ifndef RP_TARGET_SOURCE_PTX_PTX_H
#define RP_TARGET_SOURCE_PTX_PTX_H

#include "base/text.h"

#define RP_PTX "::reprise::ptx::"

enum { RP_PTX_MAX_TEXT = 64 << 10, RP_PTX_MAX_BINDINGS = 256, RP_PTX_MAX_ITEMS = 8 };

/* Register N is rp_N in the code. The statement's own operands, %0 and so on, come first. */
typedef struct {
    unsigned bits; /* 1 for a predicate, and 0 for a constant that is given with "n" */
    bool is_writable, is_set;
} rp_ptx_register;
typedef RP_LIST(rp_ptx_register) rp_ptx_registers;

typedef struct {
    const char *body;
    rp_strings features; /* as features/instructions.c lists them */
} rp_ptx_code;

/* statements.c. RP_DECLINED, with a few words for what is not known. */
rp_error *rp_ptx_translate(rp_arena *arena, const char *text, rp_ptx_registers bindings,
                           bool on_host, rp_ptx_code *out_code);

typedef struct {
    enum { RP_PTX_REGISTER, RP_PTX_BITS, RP_PTX_INTEGER, RP_PTX_REAL, RP_PTX_SINK } kind;
    const char *code; /* that reads it */
    unsigned bits;    /* of a register, or of RP_PTX_BITS */
    size_t number;    /* of a register */
    double real;
} rp_ptx_value;

typedef struct {
    enum { RP_PTX_SINGLE, RP_PTX_LIST, RP_PTX_EITHER, RP_PTX_ADDRESS } shape; /* a {a} a|b [a+b] */
    rp_ptx_value items[RP_PTX_MAX_ITEMS];
    size_t count;
} rp_ptx_operand;

typedef struct {
    const char *name; /* with its modifiers */
    rp_ptx_operand operands[RP_PTX_MAX_ITEMS];
    size_t count;
} rp_ptx_instruction;

/* One way to write some instructions. forms.c explains the notation. */
typedef struct {
    const char *opcodes, *types, *modifiers, *operands, *function;
} rp_ptx_form;

typedef struct {
    const char *feature;
    bool host_only;
    const rp_ptx_form *forms;
    size_t count;
} rp_ptx_form_group;

/* forms.c: the list ends with an empty group. */
extern const rp_ptx_form_group rp_ptx_forms[];
/* 0 if it is no type. */
unsigned rp_ptx_type_bits(const char *name);

/* What a statement's instructions share. */
typedef struct {
    rp_arena *arena;
    bool on_host, has_carry;
    rp_ptx_registers registers;
    rp_strings features;
} rp_ptx_context;

/* instruction.c: gives one C++ statement. */
rp_error *rp_ptx_translate_instruction(rp_ptx_context *context,
                                       const rp_ptx_instruction *instruction,
                                       const char **out_code);

#endif
