/* A kernel's parameters, and whether a launch's arguments fit them. */
#ifndef RP_TARGET_SIGNATURE_H
#define RP_TARGET_SIGNATURE_H

#include "program/program.h"

enum { RP_CLASS_OTHER, RP_CLASS_POINTER, RP_CLASS_INTEGER, RP_CLASS_FLOATING };

/* As kernels/signature.h lays it out. Of a binary's parameters only the size is known. */
typedef struct {
    uint32_t size, kind;
    uint32_t element_kind, element_size; /* of what a pointer points to */
} rp_parameter;

typedef struct {
    bool known;
    const rp_parameter *parameters;
    size_t count;
} rp_signature;

rp_error *rp_signature_check(const rp_signature *signature, const rp_program *program,
                             const rp_launch *launch);

#endif
