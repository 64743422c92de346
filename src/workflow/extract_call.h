/* One call of an archive as ordinary files. */
#ifndef RP_WORKFLOW_EXTRACT_CALL_H
#define RP_WORKFLOW_EXTRACT_CALL_H

#include "engine/engine.h"

#define RP_CALL_FILE "call.json"

/* Runs the program as far as the call on the engine's first target. Writes RP_CALL_FILE,
 * inputs/NAME.npy, outputs/NAME.npy unless the call crashes or hangs, and program.yaml if an
 * operator does the same. Replaces nothing. */
rp_error *rp_extract_call(rp_engine *engine, const rp_case *it, uint64_t call, const char *folder,
                          bool *out_has_program);

#endif
