/* Gathering a source and the local headers that it may include, whatever its #if lines decide. */
#ifndef RP_PROGRAM_FILE_HEADERS_H
#define RP_PROGRAM_FILE_HEADERS_H

#include "program/program.h"

/* Sets the module's files and include folders, named from the deepest folder that has them all.
 * A header that is not found is left to the compiler, and a folder that gives none is dropped.
 * `path` and `include_folders` are relative to `base`. */
rp_error *rp_gather_source(rp_arena *arena, rp_store *store, const char *base, const char *path,
                           rp_strings include_folders, rp_module *module);

#endif
