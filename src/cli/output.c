#include "cli/output.h"

#include "base/text.h"
#include "cli/destination.h"
#include "cli/reproduce.h"
#include "collect/reproducibility_totals.h"
#include "report/change_list.h"
#include "report/html.h"
#include "report/junit.h"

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

static bool put_json(FILE *out, json_t *document, const char *command)
{
    RP_SCRATCH(scratch);
    json_t *whole = rp_json_own(scratch, json_pack("{si}", "version", 1));
    json_object_update(whole, document);
    rp_json_set_text(whole, RP_WRITER_KEY, command);
    return !json_dumpf(whole, out, JSON_INDENT(1) | JSON_REAL_PRECISION(RP_RESULTS_DIGITS)) &&
           fputc('\n', out) != EOF;
}

/* JSON is written from the document, and the others from the assessment. */
static rp_error *write_format(const rp_output_streams *streams, rp_report_format format,
                              json_t *document, const rp_assessment *assessment)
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
    return text ? rp_file_write(sink->path, text, builder.size) : NULL;
}

rp_error *rp_streams_write_json(const rp_output_streams *streams, json_t *document,
                                const char *archive)
{
    RP_SCRATCH(scratch);
    rp_derive_from(scratch, archive);
    return write_format(streams, RP_FORMAT_JSON, rp_json_own(scratch, document), NULL);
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
    out_writer->arena = arena;
    out_writer->file = (rp_result_file){.shard.count = 1, .policy = arguments->policy};
    return NULL;
}

void rp_result_writer_add(rp_result_writer *writer, rp_outcomes outcomes)
{
    RP_EACH (outcome, outcomes) {
        rp_result *result = rp_result_copy(writer->arena, outcome->result);
        rp_reproduce_archive(writer->arguments, result);

        *RP_PUSH(writer->arena, writer->file.results) = result;
        rp_text_report_result(&writer->text, result);
    }
}

static rp_error *write_reports(const rp_result_writer *writer, rp_result_file file, bool files_only)
{
    RP_SCRATCH(scratch);
    file.planned = file.results.count;
    file.reproducibility = rp_reproducibility_totals(scratch, file.results);
    rp_assessment assessment =
        file.changes ? rp_assess_changes(scratch, file.results, file.changes, file.policy)
                     : rp_assess_results(scratch, file.results, file.policy);
    if (rp_streams_have_files(&writer->streams))
        RP_EACH (it, file.results) {
            rp_derive_from(scratch, (*it)->archive);
            rp_derive_from(scratch, (*it)->finding.baseline);
        }
    rp_error *error = NULL;
    for (rp_report_format format = 0; format < RP_FORMAT_COUNT; format++) {
        rp_sink sink = writer->streams.sinks[format];
        if (!sink.path && (files_only || !sink.stream)) continue;
        json_t *document = format == RP_FORMAT_JSON ? rp_result_file_encode(&file) : NULL;
        error =
            rp_error_first(error, write_format(&writer->streams, format, document, &assessment));
        json_decref(document);
    }
    return error;
}

void rp_result_writer_save(const rp_result_writer *writer, rp_result_file file)
{
    rp_error_free(write_reports(writer, file, true));
}

rp_error *rp_result_writer_close(rp_result_writer *writer, int *out_status)
{
    RP_SCRATCH(scratch);
    const rp_result_file *file = &writer->file;
    if (file->changes) {
        *out_status = file->changes->exit_status;
        rp_changes_print(&writer->text, file->changes);
    } else {
        rp_score score = rp_score_results(file->results, file->policy);
        *out_status = score.exit_status;
        rp_print_reproducibility(writer->text.out,
                                 rp_reproducibility_totals(scratch, file->results));
        rp_text_report_summary(&writer->text, file->results, &score);
    }
    return write_reports(writer, *file, false);
}
