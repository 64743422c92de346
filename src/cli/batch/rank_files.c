#include "cli/batch/rank_files.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "target/stack.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    RP_JSON_VALUE(rp_job, "memory", memory, RP_ALWAYS),
    RP_JSON_VALUE(rp_job, "spans_devices", spans_devices, RP_IF_SET));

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

rp_error *rp_rank_files_write_event(const char *folder, size_t rank, const rp_rank_event *event,
                                    bool first)
{
    RP_SCRATCH(scratch);
    return rp_log_append(rp_rank_log_path(scratch, folder, rank),
                         rp_json_own(scratch, rp_json_encode(&rp_rank_event_json, event)), first);
}

static uint64_t pass_on(void *context, size_t rank, const json_t *line)
{
    RP_SCRATCH(scratch);
    const rp_listener *listener = context;
    rp_rank_event event = {0};
    rp_json_decode(scratch, &rp_rank_event_json, line, RP_KEEP_UNKNOWN_KEYS, &event);
    listener->on_event(listener->context, rank, &event);
    return event.ranks;
}

void rp_rank_files_read_events(rp_rank_logs *logs, rp_listener listener, bool last_time)
{
    rp_rank_logs_read(logs, last_time, pass_on, &listener);
}
