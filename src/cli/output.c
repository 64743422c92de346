#include "cli/output.h"

#include "base/text.h"
#include "cli/destination.h"
#include "cli/reproduce.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/reproducibility.h"

static void close_stream(void *stream)
{
    fclose(stream);
}

static rp_error *open_sink(rp_arena *arena, const char *path, rp_sink *out_sink)
{
    if (rp_is_report_file(path)) {
        RP_SCRATCH(scratch);
        rp_draft *draft;
        RP_TRY(rp_draft_begin(scratch, path, &draft));
        out_sink->path = rp_format(arena, "%s", draft->path);
    } else if (rp_is_standard_output(path)) {
        out_sink->stream = stdout;
    } else if (rp_same_text(path, RP_STANDARD_ERROR)) {
        out_sink->stream = stderr;
    } else if (path) {
        out_sink->stream = fopen(path, "we");
        if (!out_sink->stream) return rp_fail_errno(RP_INVALID, "cannot write %s", path);
        rp_arena_defer(arena, close_stream, out_sink->stream);
    }
    return NULL;
}

rp_error *rp_streams_open(rp_arena *arena, const rp_arguments *arguments,
                          rp_output_streams *out_streams)
{
    *out_streams = (rp_output_streams){.text = stdout, .arguments = arguments};
    for (rp_report_format format = 0; format < RP_FORMAT_COUNT; format++) {
        RP_TRY(open_sink(arena, arguments->reports[format], &out_streams->sinks[format]));
        if (out_streams->sinks[format].stream == stdout) out_streams->text = stderr;
    }
    return NULL;
}

static bool put_json(FILE *out, const json_t *document, const char *command)
{
    RP_SCRATCH(scratch);
    json_t *marked = rp_json_own(scratch, json_copy((json_t *)document));
    rp_json_set_text(marked, RP_WRITER_KEY, command);
    return !json_dumpf(marked, out, JSON_INDENT(1) | JSON_REAL_PRECISION(RP_RESULTS_DIGITS)) &&
           fputc('\n', out) != EOF;
}

/* JSON needs no assessment. */
static rp_error *write_format(const rp_output_streams *streams, rp_report_format format,
                              const json_t *document, const rp_assessment *assessment)
{
    const rp_sink *sink = &streams->sinks[format];
    if (!sink->stream && !sink->path) return NULL;
    /* The run itself may have made a file there, as a captured application can. */
    if (sink->path) RP_TRY(rp_check_replaceable(streams->arguments, format));
    RP_SCRATCH(scratch);
    rp_text_builder builder;
    FILE *out = sink->stream ? sink->stream : rp_text_begin(&builder);
    const char *command = streams->arguments->command;
    bool failed = false;
    if (format == RP_FORMAT_JUNIT)
        rp_junit_write(out, assessment, command);
    else if (format == RP_FORMAT_HTML)
        rp_html_write(out, assessment, command);
    else
        failed = !put_json(out, document, command);
    failed |= fflush(out) || ferror(out);
    const char *text = sink->stream ? NULL : rp_text_end(scratch, &builder);
    if (failed) return rp_fail_errno(RP_FAILED, "writing the %s", rp_format_name(format));
    rp_derive_from(scratch, rp_json_get_text(document, "archive"));
    RP_JSON_EACH (result, json_object_get(document, "results")) {
        rp_derive_from(scratch, rp_json_get_text(result.value, "archive"));
        rp_derive_from(scratch, rp_json_get_text(result.value, "baseline"));
    }
    return text ? rp_file_write(sink->path, text, builder.size) : NULL;
}

rp_error *rp_streams_write_json(const rp_output_streams *streams, const json_t *document)
{
    return write_format(streams, RP_FORMAT_JSON, document, NULL);
}

bool rp_streams_have_files(const rp_output_streams *streams)
{
    for (rp_report_format format = 0; format < RP_FORMAT_COUNT; format++)
        if (streams->sinks[format].path) return true;
    return false;
}

rp_error *rp_result_writer_open(rp_arena *arena, const rp_arguments *arguments,
                                rp_result_writer *out_writer)
{
    RP_TRY(rp_streams_open(arena, arguments, &out_writer->streams));
    out_writer->text =
        (rp_text_report){.out = out_writer->streams.text, .policy = arguments->policy};
    out_writer->arguments = arguments;
    out_writer->document = rp_json_own(arena, rp_results_new(arguments->policy));
    return NULL;
}

void rp_result_writer_add(rp_result_writer *writer, rp_outcomes outcomes)
{
    RP_EACH (outcome, outcomes) {
        rp_reproduce_archive(writer->arguments, outcome->result);
        rp_json_append(writer->document, "results", json_incref(outcome->result));
        rp_text_report_result(&writer->text, outcome->result);
    }
}

static void sum_up(json_t *document)
{
    rp_json_set_count(document, "planned", json_array_size(json_object_get(document, "results")));
    rp_reproducibility_gather(document);
}

static rp_assessment assess(rp_arena *arena, const rp_result_writer *writer)
{
    return rp_assess_results(arena, json_object_get(writer->document, "results"),
                             writer->text.policy);
}

static rp_error *write_reports(const rp_result_writer *writer, rp_assessment assessment)
{
    rp_error *error = NULL;
    for (rp_report_format format = 0; format < RP_FORMAT_COUNT; format++)
        error = rp_error_first(
            error, write_format(&writer->streams, format, writer->document, &assessment));
    return error;
}

void rp_result_writer_save(rp_result_writer *writer)
{
    RP_SCRATCH(scratch);
    sum_up(writer->document);
    rp_assessment assessment = assess(scratch, writer);
    for (rp_report_format format = 0; format < RP_FORMAT_COUNT; format++)
        if (writer->streams.sinks[format].path)
            rp_error_free(write_format(&writer->streams, format, writer->document, &assessment));
}

rp_error *rp_result_writer_close(rp_result_writer *writer, int *out_status)
{
    RP_SCRATCH(scratch);
    const json_t *results = json_object_get(writer->document, "results");
    rp_score score = rp_score_results(results, writer->text.policy);
    *out_status = score.exit_status;
    sum_up(writer->document);
    rp_reproducibility_print(writer->text.out, writer->document);
    rp_text_report_summary(&writer->text, results, &score);
    return write_reports(writer, assess(scratch, writer));
}

rp_error *rp_result_writer_write_changes(rp_result_writer *writer, const rp_result_changes *changes)
{
    RP_SCRATCH(scratch);
    sum_up(writer->document);
    const json_t *results = json_object_get(writer->document, "results");
    return write_reports(writer, rp_assess_changes(scratch, results, changes, writer->text.policy));
}
