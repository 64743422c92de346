#include "collect/merge.h"

#include "base/text.h"
#include "collect/agreement.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    json_t *document, *run; /* the latter may be NULL */
    rp_shard shard;
    size_t group, position; /* the position of the first file of its run, and its own */
} part;

typedef struct {
    const part *items;
    size_t count;
} parts;

typedef struct {
    rp_arena *arena;
    RP_LIST(part) parts;
    json_t *results, *devices, *problems;
} merger;

static void add_missing(merger *self, const char *name, const char *reason)
{
    json_array_append_new(self->problems, rp_result_missing(name, reason));
}

static void add_invalid(merger *self, const char *path, rp_error *error)
{
    json_t *result = rp_result_new();
    rp_json_set_text(result, "name", path);
    rp_json_set_text(result, "host", "");
    rp_result_fail(result, error);
    json_array_append_new(self->problems, result);
}

static void read_part(merger *self, const char *path)
{
    part it = {.path = path, .group = self->parts.count, .position = self->parts.count};
    rp_error *error = rp_results_read(self->arena, path, &it.document);
    if (error) {
        add_invalid(self, path, error);
        return;
    }
    it.run = json_object_get(it.document, "run");
    rp_shard_parse(rp_json_get_text(it.document, "shard"), &it.shard);
    RP_EACH (other, self->parts)
        if (other->shard.count == it.shard.count &&
            (other->run == it.run || json_equal(other->run, it.run))) {
            it.group = other->group;
            break;
        }
    *RP_PUSH(self->arena, self->parts) = it;
}

static int compare_numbers(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

static int by_run_and_shard(const void *a, const void *b)
{
    const part *left = a, *right = b;
    if (left->group != right->group) return compare_numbers(left->group, right->group);
    if (left->shard.index != right->shard.index)
        return compare_numbers(left->shard.index, right->shard.index);
    return compare_numbers(left->position, right->position);
}

/* Says why a file that looks like the missing shard is not. */
static const char *find_impostor(const merger *self, const part *first, uint64_t index)
{
    RP_EACH (other, self->parts) {
        if (other->group == first->group || other->shard.count != first->shard.count ||
            other->shard.index != index)
            continue;
        const char *key = "run";
        for (void *at = json_object_iter(first->run); at;
             at = json_object_iter_next(first->run, at))
            if (!json_equal(json_object_iter_value(at),
                            json_object_get(other->run, json_object_iter_key(at))))
                key = json_object_iter_key(at);
        return rp_format(self->arena, "; %s is no part of it: they differ in \"%s\"", other->path,
                         key);
    }
    return "";
}

static void report_gap(merger *self, const part *first, uint64_t from, uint64_t end)
{
    if (from >= end) return;
    uint64_t count = first->shard.count;
    const char *name = rp_format(self->arena, "shard %" PRIu64 "/%" PRIu64, from, count);
    if (end - from > 1)
        name = rp_format(self->arena, "shards %" PRIu64 "/%" PRIu64 " to %" PRIu64 "/%" PRIu64,
                         from, count, end - 1, count);
    add_missing(self, name,
                rp_format(self->arena, "%s %s missing from the run of %s%s", name,
                          end - from > 1 ? "are" : "is", first->path,
                          find_impostor(self, first, from)));
}

/* Whole runs may be merged any number of times, say one from each machine; but not the same one. */
static const part *find_twin(parts run, const part *it)
{
    for (const part *other = run.items; other < it; other++)
        if (other->shard.index == it->shard.index &&
            (it->shard.count > 1 || json_equal(other->document, it->document)))
            return other;
    return NULL;
}

static void check_run(merger *self, parts run)
{
    json_t *whole = rp_json_own(self->arena, json_pack("{s[] s[]}", "devices", "results"));
    json_t *devices = json_object_get(whole, "devices");
    uint64_t expected = 0;
    RP_EACH (it, run) {
        report_gap(self, run.items, expected, it->shard.index);
        expected = it->shard.index + 1;
        const part *twin = find_twin(run, it);
        if (twin)
            add_invalid(self, it->path,
                        rp_fail(RP_INVALID, "%s: a duplicate of shard %s, which %s has", it->path,
                                rp_json_get_text(it->document, "shard"), twin->path));
        uint64_t planned = rp_json_get_count(it->document, "planned");
        size_t present = json_array_size(json_object_get(it->document, "results"));
        if (present < planned)
            add_missing(self, it->path,
                        rp_format(self->arena, "%s has only %zu of its %" PRIu64 " results",
                                  it->path, present, planned));
        json_array_extend(devices, json_object_get(it->document, "devices"));
        json_array_extend(json_object_get(whole, "results"),
                          json_object_get(it->document, "results"));
    }
    report_gap(self, run.items, expected, run.items->shard.count);
    bool is_split = run.items->shard.count > 1 && !rp_json_get_flag(run.items->run, "every_device");
    const char *mixed = is_split ? rp_find_mixed_stacks(self->arena, whole) : NULL;
    if (mixed) add_missing(self, "stack", mixed);
    json_array_extend(self->devices, devices);
}

typedef struct {
    uint64_t number, position;
    json_t *result;
} entry;

static int by_case(const void *a, const void *b)
{
    const entry *left = a, *right = b;
    return left->number != right->number ? compare_numbers(left->number, right->number)
                                         : compare_numbers(left->position, right->position);
}

static void add_results(merger *self, parts run)
{
    RP_SCRATCH(scratch);
    RP_LIST(entry) entries = {0};
    RP_EACH (it, run)
        RP_JSON_EACH (result, json_object_get(it->document, "results")) {
            bool numbered = json_object_get(result.value, "case");
            entry next = {numbered ? rp_json_get_count(result.value, "case") : UINT64_MAX,
                          entries.count, result.value};
            *RP_PUSH(scratch, entries) = next;
        }
    if (entries.count) qsort(entries.items, entries.count, sizeof(entry), by_case);

    bool whole_runs = run.count > 1 && run.items->shard.count == 1 && run.items->run;
    json_t *same_case = rp_json_own(scratch, json_array());
    RP_EACH (it, entries) {
        json_array_append(self->results, it->result);
        json_array_append(same_case, it->result);
        if (it + 1 < entries.items + entries.count && it[1].number == it->number) continue;
        if (whole_runs && it->number != UINT64_MAX) rp_mark_disagreement(same_case);
        json_array_clear(same_case);
    }
}

json_t *rp_merge(rp_arena *arena, rp_strings paths, rp_policy policy)
{
    merger self = {.arena = arena,
                   .results = rp_json_own(arena, json_array()),
                   .devices = rp_json_own(arena, json_array()),
                   .problems = rp_json_own(arena, json_array())};
    RP_EACH (path, paths)
        read_part(&self, *path);
    if (self.parts.count) qsort(self.parts.items, self.parts.count, sizeof(part), by_run_and_shard);
    size_t runs = 0;
    for (size_t first = 0, end = 0; first < self.parts.count; first = end, runs++) {
        while (end < self.parts.count &&
               self.parts.items[end].group == self.parts.items[first].group)
            policy = rp_results_policy(self.parts.items[end++].document, policy);
        parts run = {self.parts.items + first, end - first};
        check_run(&self, run);
        add_results(&self, run);
    }
    json_array_extend(self.results, self.problems);
    if (!json_array_size(self.results))
        json_array_append_new(self.results,
                              rp_result_missing("results", "there are none in these files"));

    json_t *document = rp_json_own(arena, rp_results_new(policy));
    if (runs == 1) json_object_set(document, "run", self.parts.items->run);
    json_object_set(document, "devices", self.devices);
    json_object_set(document, "results", self.results);
    return document;
}
