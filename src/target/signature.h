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

enum { RP_HAS_DEFAULTS = 1, RP_MAY_SYNCHRONISE_GRID = 2, RP_WRITTEN_FOR_HIP = 4 };

/* Likewise. They are all zeros for a binary. */
typedef struct {
    uint32_t zero, flags;
    uint32_t most_threads;  /* of a block, by its launch bounds; or 0 */
    uint32_t default_count; /* of its last parameters */
} rp_kernel_traits;

typedef struct {
    bool known;
    const rp_parameter *parameters;
    size_t count;
    rp_kernel_traits traits;
} rp_signature;

/* From one of kernels/signature.h, which must outlive it. */
rp_signature rp_signature_read(const void *compiled);

rp_error *rp_signature_check(const rp_signature *signature, const rp_program *program,
                             const rp_launch *launch);

/* Points the arguments after the first `given` at their defaults. */
void rp_signature_add_defaults(const rp_signature *signature, size_t given, void **arguments);

#endif
