/* Turning a module's files into one text that a compiler takes with no file beside it. */
#ifndef RP_TARGET_SOURCE_SOURCE_H
#define RP_TARGET_SOURCE_SOURCE_H

#include "target/target.h"

typedef enum { RP_DIALECT_HOST, RP_DIALECT_NVRTC, RP_DIALECT_HIPRTC } rp_dialect;

/* The dialect's prelude, then what the unit's kernels and variables need of the user's source,
 * preprocessed, then `epilogue`, which if it is not empty follows each kernel's
 * reprise_signature_N. Line directives keep the user's file names and line numbers. RP_DECLINED
 * names what those kernels use and the dialect lacks. The prelude and the epilogue may include
 * files of kernels/ as <reprise/PATH>. */
rp_error *rp_source_assemble(rp_arena *arena, const rp_unit *unit, rp_dialect dialect,
                             const char *epilogue, const char **out_text);

/* Adds to a compiler's error in an assembled text the headers that the source lacked, if any.
 * Takes the error; NULL in, NULL out. */
rp_error *rp_source_explain(rp_error *error, const char *text);

#endif
