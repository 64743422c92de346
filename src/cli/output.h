/* Where a command's text, JSON and reports go. */
#ifndef RP_CLI_OUTPUT_H
#define RP_CLI_OUTPUT_H

#include "base/file.h"
#include "cli/arguments.h"
#include "collect/changes.h"
#include "report/text.h"

typedef struct {
    FILE *stream;     /* standard output, a pipe or a device; or */
    const char *path; /* a file; or neither */
} rp_sink;

typedef struct {
    FILE *text; /* standard error while a sink has standard output */
    rp_sink sinks[RP_FORMAT_COUNT];
    const rp_arguments *arguments;
} rp_output_streams;

/* Fails now, not after the run, if a file cannot be written. */
rp_error *rp_streams_open(rp_arena *arena, const rp_arguments *arguments,
                          rp_output_streams *out_streams);
rp_error *rp_streams_write_json(const rp_output_streams *streams, const json_t *document);

bool rp_streams_have_files(const rp_output_streams *streams);

/* The results of a command that runs cases. */
typedef struct {
    const rp_arguments *arguments;
    rp_output_streams streams;
    rp_text_report text;
    json_t *document; /* with the results so far */
} rp_result_writer;

rp_error *rp_result_writer_open(rp_arena *arena, const rp_arguments *arguments,
                                rp_result_writer *out_writer);
void rp_result_writer_add(rp_result_writer *writer, rp_outcomes outcomes);
/* Brings the files up to date. A failure is left for the closing to report. */
void rp_result_writer_save(rp_result_writer *writer);
/* Prints the summary, and writes every report from the document. */
rp_error *rp_result_writer_close(rp_result_writer *writer, int *out_status);
/* Writes every report, with only what is new as failures. */
rp_error *rp_result_writer_write_changes(rp_result_writer *writer,
                                         const rp_result_changes *changes);

#endif
