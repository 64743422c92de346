/* What an archive holds, for people. */
#ifndef RP_REPORT_INSPECT_H
#define RP_REPORT_INSPECT_H

#include "archive/reader.h"

#include <stdio.h>

void rp_inspect_print(FILE *out, const char *path, const rp_archive *archive);

/* The JSON shows these too. The first is NULL for a buffer that starts as poison. */
const char *rp_inspect_init_name(const rp_buffer *buffer);
const char *rp_inspect_module_kind(const rp_module *module);
double rp_inspect_seconds(const rp_golden *golden);

typedef struct {
    const char *rule;
    const char *reference, *no_reference; /* its digest, or why there is none; each may be NULL */
} rp_inspected_output;
rp_inspected_output rp_inspect_output(rp_arena *arena, const rp_recording *recording, size_t index);

#endif
