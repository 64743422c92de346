/* A family of the vendors' names: the headers that supply them, and the compilers that have none.
 */
#ifndef RP_TARGET_SOURCE_FEATURES_FAMILY_H
#define RP_TARGET_SOURCE_FEATURES_FAMILY_H

#include "target/source/translation.h"

enum {
    HOST = 1 << RP_DIALECT_HOST,
    NVRTC = 1 << RP_DIALECT_NVRTC,
    HIPRTC = 1 << RP_DIALECT_HIPRTC
};

/* Headers for the host, NVRTC and hiprtc. */
typedef struct {
    const char *names, *headers[3];
} rp_feature;

typedef struct {
    const char *names, *followers, *what;
    unsigned dialects;
} rp_refusal;

typedef struct {
    const rp_feature *features; /* in the order in which their headers must come */
    size_t feature_count;
    const rp_refusal *refusals;
    size_t refusal_count;
    /* Refuses what the table cannot describe. It is given each name that the kept code uses. */
    rp_error *(*check)(const rp_translation *translation, size_t at);
} rp_family;

extern const rp_family rp_language_family, rp_instruction_family, rp_collective_family,
    rp_framework_family;

/* family.c */
/* Whether the kept code uses one of these names without defining it. */
bool rp_code_uses(const rp_translation *translation, const char *names);
rp_error *rp_refuse(const rp_translation *translation, const rp_token *token, const char *what);

/* collectives.c: as rp_uses_library. */
bool rp_uses_collectives(const rp_translation *translation, const char *name);
/* The #include lines for the parts of these libraries that the kept code names. */
void rp_add_collectives(FILE *out, const rp_translation *translation);
/* instructions.c: the #include lines for the parts of libcu++ that the source names. */
void rp_add_cuda_library(FILE *out, const rp_translation *translation);
/* frameworks.c: as rp_uses_library, and the #include lines. */
bool rp_uses_frameworks(const rp_translation *translation, const char *name);
void rp_add_frameworks(FILE *out, const rp_translation *translation);
/* Refuses what is not supplied of the template arguments in a kernel's name. */
rp_error *rp_check_framework_roots(const rp_translation *translation);

#endif
