#include "cli/output.h"

#include "base/text.h"
#include "report/reproducibility.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void close_stream(void *stream)
{
    fclose(stream);
}

rp_error *rp_streams_open(rp_arena *arena, const rp_arguments *arguments,
                          rp_output_streams *out_streams)
{
    const char *path = arguments->json;
    *out_streams = (rp_output_streams){.text = stdout};
    if (!path) return NULL;
    if (rp_same_text(path, "-") || rp_same_text(path, "/dev/stdout")) {
        *out_streams = (rp_output_streams){.text = stderr, .json = stdout};
        return NULL;
    }
    /* `--json a.reprise b.reprise`, with the file's name forgotten, must not cost an archive. */
    if (rp_ends_with(path, RP_ARCHIVE_SUFFIX) || rp_ends_with(path, ".yaml") ||
        rp_ends_with(path, ".yml"))
        return rp_fail(RP_INVALID, "--json takes the file to write, or -, and not %s", path);

    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return rp_draft_begin(arena, path, &out_streams->draft);
    out_streams->json = fopen(path, "we");
    if (!out_streams->json) return rp_fail_errno(RP_INVALID, "cannot write %s", path);
    rp_arena_defer(arena, close_stream, out_streams->json);
    return NULL;
}

rp_error *rp_streams_write_json(const rp_output_streams *streams, const json_t *document)
{
    if (!streams->json && !streams->draft) return NULL;
    RP_SCRATCH(scratch);
    rp_text_builder builder;
    FILE *out = streams->json ? streams->json : rp_text_begin(&builder);
    bool failed = json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(6)) ||
                  fputc('\n', out) == EOF || fflush(out);
    const char *text = streams->json ? NULL : rp_text_end(scratch, &builder);
    if (failed) return rp_fail_errno(RP_FAILED, "writing the JSON");
    if (!text) return NULL;
    RP_TRY(rp_wrap(rp_write_at(streams->draft->fd, text, builder.size, 0), "%s",
                   streams->draft->path));
    return rp_draft_commit(streams->draft, false);
}

rp_error *rp_ledger_open(rp_arena *arena, const rp_arguments *arguments, rp_ledger *out_ledger)
{
    RP_TRY(rp_streams_open(arena, arguments, &out_ledger->streams));
    out_ledger->text =
        (rp_text_report){.out = out_ledger->streams.text, .policy = arguments->policy};
    out_ledger->results = rp_json_own(arena, json_array());
    return NULL;
}

void rp_ledger_add(rp_ledger *ledger, rp_outcomes outcomes)
{
    RP_EACH (outcome, outcomes) {
        json_array_append(ledger->results, outcome->result);
        rp_text_report_result(&ledger->text, outcome->result);
    }
}

rp_error *rp_ledger_close(rp_ledger *ledger, int *out_status)
{
    RP_SCRATCH(scratch);
    rp_score score = rp_score_results(ledger->results, ledger->text.policy);
    *out_status = score.exit_status;
    json_t *document =
        json_pack("{si ss so sO}", "version", 1, "shard", "0/1", "planned",
                  rp_json_count(json_array_size(ledger->results)), "results", ledger->results);
    rp_reproducibility_gather(document);
    rp_reproducibility_print(ledger->text.out, document);
    rp_text_report_summary(&ledger->text, &score);
    return rp_streams_write_json(&ledger->streams, rp_json_own(scratch, document));
}
