/* Recording and replaying from a test of your own. Link with `pkg-config --cflags --libs reprise`.
 *
 * Each call runs the reprise command that was installed with this library, and waits for it, so
 * no driver and no kernel ever runs in your process. Calls may be made from several threads at
 * once; one report belongs to one thread at a time. */
#ifndef REPRISE_REPRISE_H
#define REPRISE_REPRISE_H

#include <reprise/version.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The command's exit statuses. */
#define REPRISE_PASSED 0
#define REPRISE_FAILED 1
#define REPRISE_BAD_INPUT 2
#define REPRISE_UNTESTED 125

/* What a call found. You own it, and free it with reprise_free. A call returns NULL only when
 * memory runs out, and every function takes NULL as a report that failed. */
typedef struct reprise_report reprise_report;

/* `options` is NULL, or words as on the command line, ending with NULL: {"--target", "hip", NULL}.
 * No shell reads them. --json is the library's own. */

/* Describes an archive, as `reprise inspect` does, and runs no code. */
reprise_report *reprise_open(const char *archive, const char *const *options);
/* Records a program file or a token. To capture an application, pass NULL for `program`, and end
 * the options with "--" and the application's words. */
reprise_report *reprise_record(const char *program, const char *archive,
                               const char *const *options);
/* Replays an archive, or a folder of them. */
reprise_report *reprise_replay(const char *path, const char *const *options);

/* REPRISE_PASSED only if the command ran to its end, gave its results and passed. */
int reprise_status(const reprise_report *report);

/* What the command printed for people, or why it could not run. Lives as long as the report. */
const char *reprise_log(const reprise_report *report);

/* These two read the command's JSON by a JSON Pointer (RFC 6901), such as "/results/0/verdict";
 * "" is the whole. */

/* A string as it is, in UTF-8, and any other value as JSON; NULL for null, or where there is
 * none. Lives as long as the report. */
const char *reprise_get(reprise_report *report, const char *pointer);
/* The length of a list; 0 where there is none. */
size_t reprise_count(const reprise_report *report, const char *pointer);

void reprise_free(reprise_report *report);

#ifdef __cplusplus
}
#endif

#endif
