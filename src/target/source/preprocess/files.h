/* The files that an #include can name: the module's, and reprise's own. Nothing else is opened. */
#ifndef RP_TARGET_SOURCE_PREPROCESS_FILES_H
#define RP_TARGET_SOURCE_PREPROCESS_FILES_H

#include "target/source/translation.h"

typedef struct {
    const char *name;
    rp_bytes text;
    rp_tokens tokens;
    size_t index; /* among the module's files, unless it is reprise's own */
    bool is_own, tokenised, once;
} rp_source_file;

typedef struct {
    rp_translation *translation;
    RP_LIST(rp_source_file *) all; /* the module's come first, in its order */
} rp_source_files;

typedef struct {
    const char *name; /* NULL if there is no "name" or <name> here */
    bool quoted;
} rp_header_name;

rp_error *rp_source_files_read(rp_translation *translation, rp_source_files *out_files);
/* The texts whose presence anywhere in the files tells which vendor's platform they are for. */
#define RP_PLATFORM_HINTS "hip/hip_ __HIP __CUDA __NVCC"
/* Whether any of the module's files holds this text. */
bool rp_source_files_hold(const rp_source_files *files, const char *text);

rp_header_name rp_read_header_name(rp_arena *arena, const rp_token *at, const rp_token *end);
/* The name that a module's file would have; NULL if that leads out of the module. */
const char *rp_resolve_include(rp_arena *arena, const char *folder, const char *name);
/* NULL if it is outside the module. */
rp_source_file *rp_find_header(rp_source_files *files, const char *includer, rp_header_name header);

/* Whether reprise gives kernels what this outside header would, or knows that it has nothing. */
bool rp_is_known_header(const char *name);
/* Those of HIP and CUDA themselves; and those of well-known libraries. */
bool rp_is_runtime_header(const char *name);
bool rp_is_library_header(const char *name);
/* Whether an outside header, which is never read, could be where `macro` is defined. */
bool rp_header_may_define(rp_header_name header, const char *macro, bool vetted);
/* Of a missing one: neither the system's, a vendor's nor a well-known library's. */
bool rp_is_users_header(rp_header_name header);

#endif
