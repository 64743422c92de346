/* A file of results, as format/result.schema.json describes it. Every report is made from one. */
#ifndef RP_COLLECT_RESULT_FILE_H
#define RP_COLLECT_RESULT_FILE_H

#include "collect/run_comparison.h"
#include "result/result_json.h"

/* Of the real numbers in a file. */
enum { RP_RESULTS_DIGITS = 6 };

typedef struct {
    uint64_t index, count;
} rp_shard;

/* "I/N", with I below N. */
bool rp_shard_parse(const char *text, rp_shard *out_shard);
const char *rp_shard_text(rp_arena *arena, rp_shard shard);

/* What was run, and how. The shards of one run have the same. */
typedef struct {
    const char *command, *corpus;
    rp_strings targets;
    uint64_t repeats;
    double max_slowdown, soak_seconds;
    bool stored_binary, every_device, only_failed;
    const char *unknown;
} rp_run_description;

/* The keys in which two differ, in the file's order. NULL describes no run, and has no keys. */
rp_strings rp_run_differences(rp_arena *arena, const rp_run_description *a,
                              const rp_run_description *b);

/* A device that cases ran on. */
typedef struct {
    const char *target, *host;
    uint64_t rank;                      /* or RP_NONE */
    const char *model, *kind, *address; /* each may be NULL */
    rp_pairs stack;
    const char *unknown;
} rp_used_device;
typedef RP_LIST(rp_used_device *) rp_used_devices;

const char *rp_used_device_place(rp_arena *arena, const rp_used_device *device);
bool rp_used_device_has_stack(const rp_used_device *device, rp_pairs stack);

typedef struct {
    rp_shard shard;
    uint64_t planned;
    rp_policy policy;
    rp_run_description *run; /* or NULL */
    bool lists_devices;
    rp_used_devices devices;
    rp_results results;
    rp_run_comparison *changes; /* or NULL */
    rp_reproducibilities reproducibility;
    const char *unknown;
} rp_result_file;

/* The file's table leaves out its shard. */
extern const rp_json_table rp_result_file_json, rp_used_device_json;

/* A new reference, without the "version" that all JSON reports begin with. */
json_t *rp_result_file_encode(const rp_result_file *file);
/* RP_INVALID, with the path, unless it has the keys that all such files have. */
rp_error *rp_result_file_read(rp_arena *arena, const char *path, rp_result_file **out_file);
/* Equal for files that say the same, however they are laid out. */
rp_digest rp_result_file_digest(const rp_result_file *file);

/* `policy`, and whatever stricter options the run had. */
rp_policy rp_result_file_policy(const rp_result_file *file, rp_policy policy);

#endif
