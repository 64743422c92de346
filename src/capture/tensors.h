/* Finding a capture's tensors in its buffers. */
#ifndef RP_CAPTURE_TENSORS_H
#define RP_CAPTURE_TENSORS_H

#include "program/program.h"

/* Each tensor of a call comes with no range, or with one whose offset is its address. It gets the
 * ranges that it has in the buffers that exist at the time. */
void rp_place_tensors(rp_arena *arena, rp_program *program);

/* Gives each read-back the type and shape of the call's input that has exactly its bytes. */
void rp_type_read_backs(rp_arena *arena, rp_program *program);

#endif
