#include "collect/result_file.h"

#include "base/file.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define T rp_run_description
static const rp_json_table run = RP_JSON_OPEN_TABLE(T,
    RP_JSON_VALUE(T, "command", command, RP_ALWAYS),
    RP_JSON_VALUE(T, "corpus", corpus, RP_ALWAYS),
    RP_JSON_VALUES(T, "targets", targets, RP_ALWAYS),
    RP_JSON_VALUE(T, "repeat", repeats, RP_ALWAYS),
    RP_JSON_VALUE(T, "stored_binary", stored_binary, RP_ALWAYS),
    RP_JSON_VALUE(T, "max_slowdown", max_slowdown, RP_ALWAYS),
    RP_JSON_VALUE(T, "for", soak_seconds, RP_IF_SET),
    RP_JSON_VALUE(T, "every_device", every_device, RP_ALWAYS),
    RP_JSON_VALUE(T, "only_failed", only_failed, RP_ALWAYS));
#undef T

static const rp_json_table policy_json = RP_JSON_TABLE(rp_policy,
    RP_JSON_VALUE(rp_policy, "exact", exact, RP_ALWAYS),
    RP_JSON_VALUE(rp_policy, "strict", strict, RP_ALWAYS),
    RP_JSON_VALUE(rp_policy, "skip_broken", skip_broken, RP_ALWAYS));

const rp_json_table rp_used_device_json = RP_JSON_OPEN_TABLE(rp_used_device,
    RP_JSON_VALUE(rp_used_device, "target", target, RP_ALWAYS),
    RP_JSON_VALUE(rp_used_device, "host", host, RP_ALWAYS),
    RP_JSON_INDEX(rp_used_device, "rank", rank, RP_IF_SET),
    RP_JSON_VALUE(rp_used_device, "device", model, RP_IF_SET),
    RP_JSON_VALUE(rp_used_device, "kind", kind, RP_IF_SET),
    RP_JSON_VALUE(rp_used_device, "address", address, RP_IF_SET),
    RP_JSON_OBJECTS(rp_used_device, "stack", stack, rp_fact_json, RP_ALWAYS));

#define T rp_result_change
static const rp_json_table change = RP_JSON_TABLE(T,
    RP_JSON_VALUE(T, "archive", archive, RP_OR_NULL),
    RP_JSON_VALUE(T, "name", name, RP_ALWAYS),
    RP_JSON_VALUE(T, "target", target, RP_OR_NULL),
    RP_JSON_VALUE(T, "host", host, RP_ALWAYS),
    RP_JSON_NAME(T, "before", before, RP_VERDICT_NAMES, RP_OR_NULL, .unset = RP_NO_VERDICT),
    RP_JSON_NAME(T, "now", now, RP_VERDICT_NAMES, RP_OR_NULL, .unset = RP_NO_VERDICT),
    RP_JSON_VALUE(T, "worse", worse, RP_IF_SET),
    RP_JSON_INDEX(T, "result", index, RP_IF_SET));
#undef T

#define T rp_run_comparison
static const rp_json_table comparison = RP_JSON_TABLE(T,
    RP_JSON_VALUE(T, "against", against, RP_ALWAYS),
    RP_JSON_OBJECTS(T, "newly_failing", of_kind[RP_NEWLY_FAILING], change, RP_ALWAYS),
    RP_JSON_OBJECTS(T, "newly_skipped", of_kind[RP_NEWLY_SKIPPED], change, RP_ALWAYS),
    RP_JSON_OBJECTS(T, "mended", of_kind[RP_MENDED], change, RP_ALWAYS),
    RP_JSON_OBJECTS(T, "still_failing", of_kind[RP_KNOWN_FAILURE], change, RP_ALWAYS),
    RP_JSON_OBJECTS(T, "still_skipped", of_kind[RP_KNOWN_SKIP], change, RP_ALWAYS));
#undef T

#define T rp_result_file
const rp_json_table rp_result_file_json = RP_JSON_OPEN_TABLE(T,
    RP_JSON_VALUE(T, "planned", planned, RP_ALWAYS),
    RP_JSON_OBJECT(T, "policy", policy, policy_json, RP_ALWAYS),
    RP_JSON_POINTERS(T, "results", results, rp_result_json, RP_ALWAYS),
    RP_JSON_POINTER(T, "run", run, run, RP_IF_SET),
    RP_JSON_POINTERS(T, "devices", devices, rp_used_device_json, RP_IF(T, lists_devices)),
    RP_JSON_POINTER(T, "changes", changes, comparison, RP_IF_SET),
    RP_JSON_OBJECTS(T, "reproducibility", reproducibility, rp_reproducibility_json, RP_IF_SET));
#undef T
// clang-format on

bool rp_shard_parse(const char *text, rp_shard *out_shard)
{
    enum { MOST_DIGITS = 9 };
    static const char digits[] = "0123456789";
    size_t before = text ? strspn(text, digits) : 0;
    if (!before || before > MOST_DIGITS || text[before] != '/') return false;
    const char *count = text + before + 1;
    if (count[strspn(count, digits)] || strlen(count) > MOST_DIGITS) return false;
    *out_shard = (rp_shard){strtoull(text, NULL, 10), strtoull(count, NULL, 10)};
    return out_shard->index < out_shard->count;
}

const char *rp_shard_text(rp_arena *arena, rp_shard shard)
{
    return rp_format(arena, "%" PRIu64 "/%" PRIu64, shard.index, shard.count);
}

rp_strings rp_run_differences(rp_arena *arena, const rp_run_description *a,
                              const rp_run_description *b)
{
    rp_strings keys = {0};
    if (!a && !b) return keys;
    json_t *first = rp_json_own(arena, a ? rp_json_encode(&run, a) : json_object());
    json_t *second = rp_json_own(arena, b ? rp_json_encode(&run, b) : json_object());
    json_t *both = rp_json_own(arena, json_copy(first));
    json_object_update_missing(both, second);
    for (void *at = json_object_iter(both); at; at = json_object_iter_next(both, at)) {
        const char *key = json_object_iter_key(at);
        if (!json_equal(json_object_get(first, key), json_object_get(second, key)))
            *RP_PUSH(arena, keys) = key;
    }
    return keys;
}

const char *rp_used_device_place(rp_arena *arena, const rp_used_device *device)
{
    return rp_place_text(arena, device->target, device->host, device->rank);
}

bool rp_used_device_has_stack(const rp_used_device *device, rp_pairs stack)
{
    bool same = device->stack.count == stack.count;
    for (size_t i = 0; same && i < stack.count; i++)
        same = rp_same_text(device->stack.items[i].name, stack.items[i].name) &&
               rp_same_text(device->stack.items[i].value, stack.items[i].value);
    return same;
}

json_t *rp_result_file_encode(const rp_result_file *file)
{
    RP_SCRATCH(scratch);
    json_t *document = json_pack("{ss}", "shard", rp_shard_text(scratch, file->shard));
    json_object_update_new(document, rp_json_encode(&rp_result_file_json, file));
    return document;
}

static const char *find_flaw(rp_arena *arena, const json_t *document, rp_shard *out_shard)
{
    const json_t *results = json_object_get(document, "results");
    const json_t *planned = json_object_get(document, "planned");
    if (!json_is_array(results)) return "it has no \"results\"";
    if (rp_json_get_count(document, "version") != 1) return "its \"version\" is not the integer 1";
    if (!rp_shard_parse(rp_json_get_text(document, "shard"), out_shard))
        return "its \"shard\" is not I/N";
    if (!json_is_integer(planned) ||
        json_integer_value(planned) < (json_int_t)json_array_size(results))
        return "\"planned\" does not cover its results";
    RP_JSON_EACH (result, results)
        if (!rp_json_get_text(result.value, "verdict") || !rp_json_get_text(result.value, "name"))
            return rp_format(arena, "result %zu lacks a name or a verdict", result.at);
    return NULL;
}

rp_error *rp_result_file_read(rp_arena *arena, const char *path, rp_result_file **out_file)
{
    enum { MOST_MIB = 512 };
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    RP_SCRATCH(scratch);
    rp_bytes bytes;
    RP_TRY(rp_file_check_size(path, MOST_MIB, "a file of results"));
    RP_TRY(rp_file_read(scratch, path, &bytes));
    const char *text = (const char *)bytes.data;
    size_t skipped = rp_starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    json_error_t error;
    json_t *document =
        json_loadb(text + skipped, bytes.size - skipped, JSON_REJECT_DUPLICATES, &error);
    if (!document) return rp_fail(RP_INVALID, "%s:%d: not JSON: %s", path, error.line, error.text);
    rp_result_file *file = RP_NEW(arena, rp_result_file, 1);
    const char *flaw = find_flaw(scratch, rp_json_own(scratch, document), &file->shard);
    if (flaw) return rp_fail(RP_INVALID, "%s: not a file of results: %s", path, flaw);
    rp_json_decode(arena, &rp_result_file_json, document, RP_KEEP_UNKNOWN_KEYS, file);
    *out_file = file;
    return NULL;
}

static int add_to_hash(const char *text, size_t size, void *hasher)
{
    rp_hasher_add(hasher, text, size);
    return 0;
}

rp_digest rp_result_file_digest(const rp_result_file *file)
{
    RP_SCRATCH(scratch);
    rp_hasher *hasher = rp_hasher_begin();
    json_dump_callback(rp_json_own(scratch, rp_result_file_encode(file)), add_to_hash, hasher,
                       JSON_COMPACT | JSON_SORT_KEYS);
    return rp_hasher_end(hasher);
}

rp_policy rp_result_file_policy(const rp_result_file *file, rp_policy policy)
{
    policy.exact |= file->policy.exact;
    policy.strict |= file->policy.strict;
    return policy;
}
