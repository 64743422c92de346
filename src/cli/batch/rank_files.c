#include "cli/batch/rank_files.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "target/stack.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RANK_PREFIX "rank-"

/* Paths need not be UTF-8, so this is no JSON, but strings that each end in a NUL: the folder, the
 * names and values of variables, an empty string, and the words. */
rp_error *rp_rank_files_write_command(const char *folder, rp_strings words)
{
    RP_SCRATCH(scratch);
    char *here = get_current_dir_name();
    if (!here) return rp_fail_errno(RP_FAILED, "finding the working folder");
    rp_arena_defer(scratch, free, here);
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fprintf(out, "%s%c", here, 0);
    rp_pairs variables = rp_stack_begin(scratch, NULL).environment;
    RP_EACH (variable, variables)
        fprintf(out, "%s%c%s%c", variable->name, 0, variable->value, 0);
    fputc(0, out);
    RP_EACH (word, words)
        fprintf(out, "%s%c", *word, 0);
    const char *text = rp_text_end(scratch, &builder);
    return rp_file_write(rp_format(scratch, "%s/command", folder), text, builder.size);
}

rp_error *rp_rank_files_read_command(rp_arena *arena, const char *folder, rp_strings *out_words)
{
    rp_bytes bytes;
    RP_TRY(rp_file_read(arena, rp_format(arena, "%s/command", folder), &bytes));
    rp_strings all = {0};
    for (size_t at = 0; at < bytes.size; at += strlen((const char *)bytes.data + at) + 1)
        *RP_PUSH(arena, all) = (const char *)bytes.data + at;
    size_t at = 1;
    for (; at + 1 < all.count && *all.items[at]; at += 2)
        setenv(all.items[at], all.items[at + 1], 0);
    if (at + 1 >= all.count) return rp_fail(RP_FAILED, "%s/command is damaged", folder);
    *out_words = (rp_strings){all.items + at + 1, all.count - at - 1, all.count - at - 1};
    return chdir(all.items[0]) ? rp_fail_errno(RP_FAILED, "%s", all.items[0]) : NULL;
}

typedef struct {
    const char *list; /* the digest of all jobs' paths */
    rp_jobs jobs;     /* the chosen ones, without paths and names */
    const rp_result_file *earlier;
} batch_plan;

// clang-format off
static const rp_json_table job_json = RP_JSON_TABLE(rp_job,
    RP_JSON_VALUE(rp_job, "case", number, RP_ALWAYS),
    RP_JSON_VALUE(rp_job, "id", id, RP_IF_SET),
    RP_JSON_VALUE(rp_job, "cost", cost, RP_ALWAYS),
    RP_JSON_VALUE(rp_job, "memory", memory, RP_ALWAYS));

static const rp_json_table plan_json = RP_JSON_TABLE(batch_plan,
    RP_JSON_VALUE(batch_plan, "list", list, RP_ALWAYS),
    RP_JSON_OBJECTS(batch_plan, "jobs", jobs, job_json, RP_ALWAYS),
    RP_JSON_POINTER(batch_plan, "earlier", earlier, rp_result_file_json, RP_IF_SET));
// clang-format on

static rp_digest_text digest_of_list(rp_jobs jobs)
{
    rp_hasher *hasher = rp_hasher_begin();
    RP_EACH (job, jobs)
        rp_hasher_add_text(hasher, job->path ? job->path : job->name);
    rp_digest digest = rp_hasher_end(hasher);
    return rp_digest_hex(&digest);
}

rp_error *rp_rank_files_write_plan(const char *folder, rp_jobs all, rp_jobs chosen,
                                   const rp_result_file *earlier)
{
    RP_SCRATCH(scratch);
    rp_digest_text list = digest_of_list(all);
    json_t *plan =
        rp_json_own(scratch, rp_json_encode(&plan_json, &(batch_plan){list.text, chosen, earlier}));
    const char *path = rp_format(scratch, "%s/plan.json", folder);
    return json_dump_file(plan, path, JSON_COMPACT) ? rp_fail_errno(RP_FAILED, "writing %s", path)
                                                    : NULL;
}

rp_error *rp_rank_files_read_plan(rp_arena *arena, const char *folder, rp_jobs *jobs,
                                  const rp_result_file **out_earlier)
{
    json_error_t error;
    json_t *json = json_load_file(rp_format(arena, "%s/plan.json", folder), 0, &error);
    if (!json) return rp_fail(RP_FAILED, "reading the plan: %s", error.text);
    batch_plan plan = {0};
    rp_json_decode(arena, &plan_json, json, RP_KEEP_UNKNOWN_KEYS, &plan);
    json_decref(json);
    if (!rp_same_text(plan.list, digest_of_list(*jobs).text))
        return rp_fail(RP_FAILED, "it finds other cases at these paths");
    RP_EACH (job, plan.jobs) {
        if (job->number >= jobs->count) return rp_fail(RP_FAILED, "the plan is damaged");
        job->path = jobs->items[job->number].path;
        job->name = jobs->items[job->number].name;
    }
    *jobs = plan.jobs;
    *out_earlier = plan.earlier;
    return NULL;
}

static const char *events_path(rp_arena *arena, const char *folder, size_t rank)
{
    return rp_format(arena, "%s/" RANK_PREFIX "%zu", folder, rank);
}

/* On NFS, other machines see what was written once the file is closed. */
rp_error *rp_rank_files_write_event(const char *folder, size_t rank, const rp_rank_event *event,
                                    bool first)
{
    RP_SCRATCH(scratch);
    const char *path = events_path(scratch, folder, rank);
    FILE *file = fopen(path, first ? "wxe" : "ae");
    if (!file) return rp_fail_errno(RP_FAILED, "%s", path);
    const json_t *json = rp_json_own(scratch, rp_json_encode(&rp_rank_event_json, event));
    bool failed = json_dumpf(json, file, JSON_COMPACT) || fputc('\n', file) == EOF;
    return fclose(file) || failed ? rp_fail_errno(RP_FAILED, "writing %s", path) : NULL;
}

struct rp_event_reader {
    rp_arena *arena;
    const char *folder;
    RP_LIST(off_t) offsets; /* for each rank */
};

rp_event_reader *rp_event_reader_new(rp_arena *arena, const char *folder)
{
    rp_event_reader *self = RP_NEW(arena, rp_event_reader, 1);
    *self = (rp_event_reader){.arena = arena, .folder = folder};
    return self;
}

static void make_room(rp_event_reader *self, uint64_t ranks)
{
    while (self->offsets.count < ranks && ranks <= RP_MOST_RANKS)
        *RP_PUSH(self->arena, self->offsets) = 0;
}

static void read_rank(rp_event_reader *self, size_t rank, rp_listener listener)
{
    RP_SCRATCH(scratch);
    FILE *file =
        rank < self->offsets.count ? fopen(events_path(scratch, self->folder, rank), "re") : NULL;
    if (!file) return;
    char *line = NULL;
    size_t capacity = 0;
    fseeko(file, self->offsets.items[rank], SEEK_SET);
    for (ssize_t size; (size = getline(&line, &capacity, file)) > 0 && line[size - 1] == '\n';) {
        RP_SCRATCH(arena);
        const json_t *json = rp_json_own(arena, json_loadb(line, (size_t)size, 0, NULL));
        /* NFS may show the end of a line before its middle. */
        if (!json) break;
        self->offsets.items[rank] += size;
        rp_rank_event event = {0};
        rp_json_decode(arena, &rp_rank_event_json, json, RP_KEEP_UNKNOWN_KEYS, &event);
        make_room(self, event.ranks);
        listener.on_event(listener.context, rank, &event);
    }
    free(line);
    fclose(file);
}

void rp_event_reader_read(rp_event_reader *reader, rp_listener listener, bool last_time)
{
    RP_SCRATCH(scratch);
    rp_strings names = {0};
    rp_error_free(rp_folder_names(scratch, reader->folder, &names));
    RP_EACH (name, names) {
        if (!rp_starts_with(*name, RANK_PREFIX)) continue;
        size_t rank = strtoul(*name + strlen(RANK_PREFIX), NULL, 10);
        make_room(reader, rank + 1);
        read_rank(reader, rank, listener);
    }
    /* NFS remembers a folder's listing for a while, and also that a name was not there. */
    for (size_t rank = 0; last_time && rank < RP_MAX(reader->offsets.count, 1); rank++) {
        make_room(reader, 1);
        read_rank(reader, rank, listener);
    }
}
