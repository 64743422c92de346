/* What an archive holds, for programs. */
#ifndef RP_REPORT_INSPECT_JSON_H
#define RP_REPORT_INSPECT_JSON_H

#include "archive/reader.h"
#include "base/json.h"

/* A new reference. */
json_t *rp_inspect_json(const char *path, const rp_archive *archive);

#endif
