#include "cli/output.h"

#include "base/text.h"
#include "cli/reproduce.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/reproducibility.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void close_stream(void *stream)
{
    fclose(stream);
}

static rp_error *open_sink(rp_arena *arena, const char *option, const char *path, rp_sink *out_sink)
{
    if (!path) return NULL;
    if (rp_same_text(path, "-") || rp_same_text(path, "/dev/stdout")) {
        out_sink->stream = stdout;
        return NULL;
    }
    /* `--json a.reprise b.reprise`, with the file's name forgotten, must not cost an archive. */
    if (rp_ends_with(path, RP_ARCHIVE_SUFFIX) || rp_ends_with(path, ".yaml") ||
        rp_ends_with(path, ".yml") || rp_ends_with(path, ".tokens") ||
        (rp_ends_with(path, ".json") && !rp_same_text(option, "json")))
        return rp_fail(RP_INVALID, "--%s takes the file to write, or -, and not %s", option, path);

    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return rp_draft_begin(arena, path, &out_sink->draft);
    out_sink->stream = fopen(path, "we");
    if (!out_sink->stream) return rp_fail_errno(RP_INVALID, "cannot write %s", path);
    rp_arena_defer(arena, close_stream, out_sink->stream);
    return NULL;
}

static bool collide(const rp_sink *a, const rp_sink *b)
{
    if (a->draft && b->draft) return rp_same_text(a->draft->path, b->draft->path);
    return a->stream == stdout && b->stream == stdout;
}

rp_error *rp_streams_open(rp_arena *arena, const rp_arguments *arguments,
                          rp_output_streams *out_streams)
{
    static const char *const options[RP_FORMAT_COUNT] = {"json", "junit", "html"};
    const char *paths[RP_FORMAT_COUNT] = {arguments->json, arguments->junit, arguments->html};
    *out_streams = (rp_output_streams){.text = stdout, .policy = arguments->policy};
    rp_sink *sinks = out_streams->sinks;
    for (size_t i = 0; i < RP_FORMAT_COUNT; i++) {
        RP_TRY(open_sink(arena, options[i], paths[i], &sinks[i]));
        if (sinks[i].stream == stdout) out_streams->text = stderr;
        for (size_t j = 0; j < i; j++)
            if (collide(&sinks[j], &sinks[i]))
                return rp_fail(RP_INVALID, "--%s and --%s cannot both write to %s", options[j],
                               options[i], paths[i]);
    }
    return NULL;
}

static rp_error *write_format(const rp_output_streams *streams, rp_report_format format,
                              const json_t *document)
{
    static const char *const names[RP_FORMAT_COUNT] = {"JSON", "JUnit XML", "HTML"};
    const rp_sink *sink = &streams->sinks[format];
    if (!sink->stream && !sink->draft) return NULL;
    RP_SCRATCH(scratch);
    rp_text_builder builder;
    FILE *out = sink->stream ? sink->stream : rp_text_begin(&builder);
    const json_t *results = json_object_get(document, "results");
    bool failed = false;
    if (format == RP_FORMAT_JUNIT)
        rp_junit_write(out, results, streams->policy);
    else if (format == RP_FORMAT_HTML)
        rp_html_write(out, results, streams->policy);
    else
        failed = json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(6)) ||
                 fputc('\n', out) == EOF;
    failed |= fflush(out) || ferror(out);
    const char *text = sink->stream ? NULL : rp_text_end(scratch, &builder);
    if (failed) return rp_fail_errno(RP_FAILED, "writing the %s", names[format]);
    if (!text) return NULL;
    RP_TRY(rp_wrap(rp_write_at(sink->draft->fd, text, builder.size, 0), "%s", sink->draft->path));
    return rp_draft_commit(sink->draft, false);
}

rp_error *rp_streams_write_json(const rp_output_streams *streams, const json_t *document)
{
    rp_error *error = NULL;
    for (rp_report_format format = 0; format < RP_FORMAT_COUNT; format++)
        error = rp_error_first(error, write_format(streams, format, document));
    return error;
}

rp_error *rp_ledger_open(rp_arena *arena, const rp_arguments *arguments, rp_ledger *out_ledger)
{
    RP_TRY(rp_streams_open(arena, arguments, &out_ledger->streams));
    out_ledger->text =
        (rp_text_report){.out = out_ledger->streams.text, .policy = arguments->policy};
    out_ledger->arguments = arguments;
    out_ledger->results = rp_json_own(arena, json_array());
    return NULL;
}

void rp_ledger_add(rp_ledger *ledger, rp_outcomes outcomes)
{
    RP_EACH (outcome, outcomes) {
        rp_reproduce_archive(ledger->arguments, outcome->result);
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
