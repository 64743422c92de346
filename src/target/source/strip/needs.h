/* Finding out which tokens of a module's files its device code needs. */
#ifndef RP_TARGET_SOURCE_STRIP_NEEDS_H
#define RP_TARGET_SOURCE_STRIP_NEEDS_H

#include "target/source/preprocess/files.h"
#include "target/source/strip/strip.h"

typedef struct {
    rp_arena *arena;
    /* Of the files as they are. A word is `mentioned` if a needed token has it, and `reached` if
     * all of any macro by that name is needed. */
    rp_translation *raw;
    rp_source_files files;
    rp_token_use **uses; /* for each file, one for each token */
} rp_needs;

/* reading.c: gives a digest of the device code in one reading. Unless `needs` is NULL, it marks
 * there the tokens that this code was made from, and the directives that were obeyed. */
rp_error *rp_read_device_code(const rp_unit *unit, const rp_reading *reading, rp_needs *needs,
                              rp_digest *out_digest);

/* directives.c: marks the directives that the marked tokens need in turn. */
void rp_need_directives(rp_needs *needs);

/* Whether any token of the file is needed. */
bool rp_file_is_needed(const rp_needs *needs, size_t file);

#endif
