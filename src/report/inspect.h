/* What an archive holds, for programs and for people. */
#ifndef RP_REPORT_INSPECT_H
#define RP_REPORT_INSPECT_H

#include "archive/reader.h"
#include "base/json.h"

#include <stdio.h>

json_t *rp_inspect_json(const char *path, const rp_archive *archive);
void rp_inspect_print(FILE *out, const json_t *description);

#endif
