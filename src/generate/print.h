/* A generated kernel as CUDA source, which reprise compiles for every target. */
#ifndef RP_GENERATE_PRINT_H
#define RP_GENERATE_PRINT_H

#include "generate/kernel.h"

typedef struct {
    const char *text;      /* from its parameters on */
    rp_strings parameters; /* their names, one for each statement that gives one */
    unsigned statements; /* of C++, with declarations; an `if` or a `for` counts beside its body */
} rp_gen_source;

/* Kernels that differ only in the numbers of their variables, or in their inputs, print the same.
 */
rp_gen_source rp_gen_print(rp_arena *arena, const rp_gen_kernel *kernel);

bool rp_gen_calls(const rp_gen_kernel *kernel, const char *function);

#endif
