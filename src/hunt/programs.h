/* Generated kernels as programs. */
#ifndef RP_HUNT_PROGRAMS_H
#define RP_HUNT_PROGRAMS_H

#include "generate/kernel.h"
#include "program/program.h"

/* One module, with a launch for each kernel. To spare the driver, all inputs share one buffer, and
 * all that is written shares the other, which is the only output. `out_starts` gets, for each
 * kernel, where the buffers that it writes begin in that. */
rp_program rp_batch_program(rp_arena *arena, rp_gen_kernels kernels, rp_store *store,
                            uint64_t *out_starts);
/* The bytes that each of a kernel's buffers takes there. */
uint64_t rp_batch_room(const rp_gen_kernel *kernel, const rp_gen_statement *buffer);

/* Writes FOLDER/program.yaml with its files: one kernel, after the comment `heading`, with typed
 * buffers and its right answer as `expect`. */
rp_error *rp_find_program_write(const char *folder, const char *name, const char *heading,
                                const rp_gen_kernel *kernel);

/* The kernel in that program's source. */
const char *rp_find_source(rp_arena *arena, const rp_gen_kernel *kernel);

#endif
