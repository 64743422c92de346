#include "collect/results.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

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

json_t *rp_results_new(rp_policy policy)
{
    return json_pack("{si ss si s{sb sb sb} s[]}", "version", 1, "shard", "0/1", "planned", 0,
                     "policy", "exact", policy.exact, "strict", policy.strict, "skip_broken",
                     policy.skip_broken, "results");
}

static const char *find_flaw(rp_arena *arena, const json_t *document)
{
    const json_t *results = json_object_get(document, "results");
    const json_t *planned = json_object_get(document, "planned");
    rp_shard shard;
    if (!json_is_array(results)) return "it has no \"results\"";
    if (rp_json_get_count(document, "version") != 1) return "its \"version\" is not the integer 1";
    if (!rp_shard_parse(rp_json_get_text(document, "shard"), &shard))
        return "its \"shard\" is not I/N";
    if (!json_is_integer(planned) ||
        json_integer_value(planned) < (json_int_t)json_array_size(results))
        return "\"planned\" does not cover its results";
    RP_JSON_EACH (result, results)
        if (!rp_json_get_text(result.value, "verdict") || !rp_json_get_text(result.value, "name"))
            return rp_format(arena, "result %zu lacks a name or a verdict", result.at);
    return NULL;
}

rp_error *rp_results_read(rp_arena *arena, const char *path, json_t **out_document)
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
    const char *flaw = find_flaw(scratch, rp_json_own(arena, document));
    if (flaw) return rp_fail(RP_INVALID, "%s: not a file of results: %s", path, flaw);
    *out_document = document;
    return NULL;
}

const char *rp_without_current_folder(const char *path)
{
    while (rp_starts_with(path, "./"))
        path += 2;
    return path;
}

rp_policy rp_results_policy(const json_t *document, rp_policy policy)
{
    const json_t *recorded = json_object_get(document, "policy");
    policy.exact |= rp_json_get_flag(recorded, "exact");
    policy.strict |= rp_json_get_flag(recorded, "strict");
    return policy;
}
