/* Kernels, calls and steps as messages name them. */
#ifndef RP_PROGRAM_DESCRIBE_H
#define RP_PROGRAM_DESCRIBE_H

#include "program/program.h"

/* Without its parameters. A name that is not mangled stays as it is. */
const char *rp_demangle(rp_arena *arena, const char *kernel);
/* The same, with <...> for a template's arguments where they would fill a line. */
const char *rp_kernel_text(rp_arena *arena, const char *kernel);

/* "model.norm (aten::mul, model.py:41)", or as much of that as is known. */
const char *rp_call_text(rp_arena *arena, const rp_call *call);

/* "step 3 (kernel saxpy)", "step 4 (copy) in model.norm (aten::copy_, model.py:41)" */
const char *rp_step_text(rp_arena *arena, const rp_program *program, uint64_t step);

#endif
