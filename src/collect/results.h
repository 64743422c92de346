/* A file of results, as format/result.schema.json describes it. Every report is made from one. */
#ifndef RP_COLLECT_RESULTS_H
#define RP_COLLECT_RESULTS_H

#include "collect/score.h"

/* Of the real numbers in a file. */
enum { RP_RESULTS_DIGITS = 6 };

typedef struct {
    uint64_t index, count;
} rp_shard;

/* "I/N", with I below N. */
bool rp_shard_parse(const char *text, rp_shard *out_shard);

/* Of one whole run, with no results yet. */
json_t *rp_results_new(rp_policy policy);

/* RP_INVALID, with the path, unless it has the keys that all such files have. */
rp_error *rp_results_read(rp_arena *arena, const char *path, json_t **out_document);

/* A result's path without the "./" at its start, by which one case could have two. */
const char *rp_without_current_folder(const char *path);

/* `policy`, and whatever stricter options the run had. */
rp_policy rp_results_policy(const json_t *document, rp_policy policy);

#endif
