/* Reading a spool's calls into its program. */
#ifndef RP_CAPTURE_CALLS_H
#define RP_CAPTURE_CALLS_H

#include "inject/spool.h"
#include "program/program.h"

typedef struct rp_spooled_calls rp_spooled_calls;

rp_spooled_calls *rp_spooled_calls_new(rp_arena *arena, rp_program *program);

/* A record about calls, whose payload outlives the reading. False if it is damaged. */
bool rp_spooled_calls_read(rp_spooled_calls *self, const rp_spool_record *record, rp_bytes payload);
/* The program's last step lies in the call that the spool named last, if any. */
void rp_spooled_calls_add_step(rp_spooled_calls *self);
/* Gives the calls their tensors, and the read-backs their types. */
void rp_spooled_calls_finish(rp_spooled_calls *self);

#endif
