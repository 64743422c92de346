/* The compile options that a program may carry. A compiler does what its options say, plug-ins
 * and output files included, so only those listed here ever reach one from an archive:
 *
 *   -DNAME[=VALUE]  -UNAME  -O0 … -O3  -std=c++11|14|17|20|23  -ffast-math  -fno-fast-math
 *   -ffp-contract=off|on|fast  --ftz=true|false  --prec-div=true|false  --prec-sqrt=true|false
 *   -munsafe-fp-atomics */
#ifndef RP_PROGRAM_OPTIONS_H
#define RP_PROGRAM_OPTIONS_H

#include "base/arena.h"

/* RP_INVALID unless it is in the list, and spelled as it is there. */
rp_error *rp_option_check(const char *option);

/* A -D that a compiler must not get. It has done its work when the source is preprocessed, and
 * would put the archive's text, unchecked, into the toolchain's headers. Numbers are safe there. */
bool rp_option_defines_text(const char *option);

typedef struct {
    rp_strings options;         /* each passes rp_option_check */
    rp_strings include_folders; /* as they were given */
    const char *pending;        /* a flag whose value is the next word */
} rp_option_reader;

/* Takes the next word of a command line for clang, hipcc or nvcc. */
rp_error *rp_option_read(rp_arena *arena, rp_option_reader *reader, const char *word);
/* RP_INVALID if the last flag lacks its value. */
rp_error *rp_option_read_end(const rp_option_reader *reader);

#endif
