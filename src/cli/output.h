/* Where a command's text, JSON and reports go. */
#ifndef RP_CLI_OUTPUT_H
#define RP_CLI_OUTPUT_H

#include "base/file.h"
#include "cli/arguments.h"
#include "collect/result_file.h"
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
/* Adds the keys that all JSON reports have, and takes the reference. The file is closed to whoever
 * may not read `archive`, which may be NULL. */
rp_error *rp_streams_write_json(const rp_output_streams *streams, json_t *document,
                                const char *archive);

bool rp_streams_have_files(const rp_output_streams *streams);

/* The results of a command that runs cases. */
typedef struct {
    rp_arena *arena;
    const rp_arguments *arguments;
    rp_output_streams streams;
    rp_text_report text;
    rp_result_file file; /* with the results so far */
} rp_result_writer;

rp_error *rp_result_writer_open(rp_arena *arena, const rp_arguments *arguments,
                                rp_result_writer *out_writer);
/* Prints the results, and keeps copies. */
void rp_result_writer_add(rp_result_writer *writer, rp_outcomes outcomes);
/* Brings the files up to date with `file`. A failure is left for the closing to report. */
void rp_result_writer_save(const rp_result_writer *writer, rp_result_file file);
/* Prints the summary, and writes every report from the file. If that has `changes`, only what is
 * new fails. */
rp_error *rp_result_writer_close(rp_result_writer *writer, int *out_status);

#endif
