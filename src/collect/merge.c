#include "collect/merge.h"

#include "collect/agreement.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const char *path;
    const rp_result_file *file;
    size_t group, position; /* the position of the first file of its run, and its own */
    rp_digest digest;       /* only where a whole run has several files */
} input;
typedef RP_LIST(input) inputs;

typedef struct {
    rp_arena *arena;
    inputs inputs;
    rp_result_file merged;
    rp_results problems;
} merger;

static void add_missing(merger *self, const char *name, const char *reason)
{
    *RP_PUSH(self->arena, self->problems) = rp_result_missing(self->arena, name, reason);
}

static void add_invalid(merger *self, const char *path, rp_error *error)
{
    rp_result *result = *RP_PUSH(self->arena, self->problems) = rp_result_new(self->arena);
    result->name = path;
    rp_result_fail(result, error);
}

static void read_input(merger *self, const char *path)
{
    RP_SCRATCH(scratch);
    rp_result_file *file;
    rp_error *error = rp_result_file_read(self->arena, path, &file);
    if (error) {
        add_invalid(self, path, error);
        return;
    }
    input it = {path, file, .group = self->inputs.count, .position = self->inputs.count};
    RP_EACH (other, self->inputs)
        if (other->group == other->position && other->file->shard.count == file->shard.count &&
            !rp_run_differences(scratch, other->file->run, file->run).count) {
            it.group = other->group;
            break;
        }
    *RP_PUSH(self->arena, self->inputs) = it;
}

static int by_run_and_shard(const void *a, const void *b)
{
    const input *left = a, *right = b;
    if (left->group != right->group) return RP_COMPARE(left->group, right->group);
    if (left->file->shard.index != right->file->shard.index)
        return RP_COMPARE(left->file->shard.index, right->file->shard.index);
    return RP_COMPARE(left->position, right->position);
}

/* Says why a file that looks like the missing shard is not. */
static const char *explain_foreign_shard(const merger *self, const input *first, uint64_t index)
{
    const rp_run_description *run = first->file->run;
    RP_EACH (other, self->inputs) {
        rp_shard shard = other->file->shard;
        if (other->group == first->group || shard.count != first->file->shard.count ||
            shard.index != index)
            continue;
        rp_strings keys = rp_run_differences(self->arena, run, other->file->run);
        return rp_format(self->arena, "; %s is no part of it: they differ in \"%s\"", other->path,
                         run ? keys.items[keys.count - 1] : "run");
    }
    return "";
}

static void report_gap(merger *self, const input *first, uint64_t from, uint64_t end)
{
    if (from >= end) return;
    uint64_t count = first->file->shard.count;
    const char *name = rp_format(self->arena, "shard %" PRIu64 "/%" PRIu64, from, count);
    if (end - from > 1)
        name = rp_format(self->arena, "shards %" PRIu64 "/%" PRIu64 " to %" PRIu64 "/%" PRIu64,
                         from, count, end - 1, count);
    add_missing(self, name,
                rp_format(self->arena, "%s %s missing from the run of %s%s", name,
                          end - from > 1 ? "are" : "is", first->path,
                          explain_foreign_shard(self, first, from)));
}

/* Whole runs may be merged any number of times, say one from each machine; but not the same one. */
static void check_duplicate(merger *self, inputs run, input *it)
{
    rp_shard shard = it->file->shard;
    if (shard.count == 1 && run.count > 1) it->digest = rp_result_file_digest(it->file);
    for (const input *other = run.items; other < it; other++) {
        if (other->file->shard.index != shard.index ||
            !rp_digest_equal(&other->digest, &it->digest))
            continue;
        add_invalid(self, it->path,
                    rp_fail(RP_INVALID, "%s: a duplicate of shard %s, which %s has", it->path,
                            rp_shard_text(self->arena, shard), other->path));
        return;
    }
}

/* Gives the devices and results of all its files. */
static rp_result_file check_run(merger *self, inputs run)
{
    rp_result_file whole = {.shard = run.items->file->shard, .run = run.items->file->run};
    uint64_t expected = 0;
    RP_EACH (it, run) {
        const rp_result_file *file = it->file;
        report_gap(self, run.items, expected, file->shard.index);
        expected = file->shard.index + 1;
        check_duplicate(self, run, it);
        if (file->results.count < file->planned)
            add_missing(self, it->path,
                        rp_format(self->arena, "%s has only %zu of its %" PRIu64 " results",
                                  it->path, file->results.count, file->planned));
        RP_EXTEND(self->arena, whole.devices, file->devices);
        RP_EXTEND(self->arena, whole.results, file->results);
    }
    report_gap(self, run.items, expected, whole.shard.count);
    bool is_split = whole.shard.count > 1 && !(whole.run && whole.run->every_device);
    const char *mixed = is_split ? rp_find_mixed_stacks(self->arena, &whole) : NULL;
    if (mixed) add_missing(self, "stack", mixed);
    return whole;
}

typedef struct {
    rp_result *result;
    size_t position;
} entry;

static int by_case(const void *a, const void *b)
{
    const entry *left = a, *right = b;
    int order = RP_COMPARE(left->result->case_number, right->result->case_number);
    return order ? order : RP_COMPARE(left->position, right->position);
}

static void add_run(merger *self, inputs run)
{
    RP_SCRATCH(scratch);
    rp_result_file whole = check_run(self, run);
    RP_EXTEND(self->arena, self->merged.devices, whole.devices);
    size_t count = whole.results.count;
    entry *entries = RP_NEW(scratch, entry, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = (entry){whole.results.items[i], i};
    qsort(entries, count, sizeof *entries, by_case);

    bool whole_runs = run.count > 1 && whole.shard.count == 1 && whole.run;
    rp_results same_case = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t number = entries[i].result->case_number;
        *RP_PUSH(self->arena, self->merged.results) = entries[i].result;
        *RP_PUSH(scratch, same_case) = entries[i].result;
        if (i + 1 < count && entries[i + 1].result->case_number == number) continue;
        if (whole_runs && number != RP_NONE) rp_mark_disagreement(self->arena, same_case);
        same_case = (rp_results){0};
    }
}

rp_result_file rp_merge(rp_arena *arena, rp_strings paths, rp_policy policy)
{
    merger self = {arena, .merged = {.shard.count = 1, .lists_devices = true}};
    RP_EACH (path, paths)
        read_input(&self, *path);
    inputs all = self.inputs;
    if (all.count) qsort(all.items, all.count, sizeof *all.items, by_run_and_shard);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].group == all.items[first].group)
            policy = rp_result_file_policy(all.items[end++].file, policy);
        add_run(&self, (inputs){all.items + first, end - first, 0});
        self.merged.run = first ? NULL : all.items->file->run;
    }
    if (!self.merged.results.count && !self.problems.count)
        add_missing(&self, "results", "there are none in these files");
    RP_EXTEND(arena, self.merged.results, self.problems);
    self.merged.policy = policy;
    return self.merged;
}
