/* Which elements of the calls' results a golden keeps. format/archive.md gives the layout. */
#ifndef RP_PROGRAM_CALL_SAMPLES_H
#define RP_PROGRAM_CALL_SAMPLES_H

#include "program/program.h"

/* Its first output that lies in the program; or NULL. */
const rp_call_tensor *rp_sampled_output(const rp_call *call);
/* Of such an output. */
unsigned rp_samples_of(const rp_call_tensor *output);
/* Where one of them lies, in bytes from the output's first element. */
uint64_t rp_sample_offset(const rp_call_tensor *output, unsigned sample);

/* Where each call's samples start among a golden's, with one more for the end. */
uint64_t *rp_sample_starts(rp_arena *arena, const rp_program *program);

#endif
