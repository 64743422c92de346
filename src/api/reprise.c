#include "reprise/reprise.h"

#include "api/command.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct reprise_report {
    int status;
    char *log;
    json_t *document;
    json_t *texts; /* by pointer, what reprise_get has made of values other than strings */
};

static reprise_report *new_report(int status, char *log, json_t *document)
{
    reprise_report *report = malloc(sizeof *report);
    if (!report) {
        free(log);
        json_decref(document);
        return NULL;
    }
    *report = (reprise_report){status, log, document, json_object()};
    return report;
}

static reprise_report *refuse(const char *log)
{
    return new_report(REPRISE_BAD_INPUT, strdup(log), NULL);
}

static reprise_report *run(const char *name, const char *operand, const char *output,
                           const char *const *options)
{
    for (const char *const *word = options; word && *word && strcmp(*word, "--") != 0; word++)
        if (strcmp(*word, "--json") == 0 || strncmp(*word, "--json=", strlen("--json=")) == 0)
            return refuse("reprise: the library needs --json; reprise_get(report, \"\") has it\n");

    const char *words[] = {name, "--json", "-", NULL, NULL, NULL, NULL}, **next = words + 3;
    char *path = NULL;
    if (operand && asprintf(&path, "%s%s", *operand == '-' ? "./" : "", operand) < 0) return NULL;
    if (path) *next++ = path;
    if (output) {
        next[0] = "-o";
        next[1] = output;
    }
    rp_command_run done = rp_run_command(words, options);
    json_t *document = json_loads(done.out, 0, NULL);
    free(path);
    free(done.out);
    if (done.status == REPRISE_PASSED && !document) {
        free(done.err);
        return new_report(REPRISE_FAILED, strdup("reprise: the command gave no results\n"), NULL);
    }
    bool known = done.status == REPRISE_PASSED || done.status == REPRISE_BAD_INPUT ||
                 done.status == REPRISE_UNTESTED;
    return new_report(known ? done.status : REPRISE_FAILED, done.err, document);
}

reprise_report *reprise_open(const char *archive, const char *const *options)
{
    return run("inspect", archive, NULL, options);
}

reprise_report *reprise_record(const char *program, const char *archive, const char *const *options)
{
    return run("record", program, archive, options);
}

reprise_report *reprise_replay(const char *path, const char *const *options)
{
    return run("replay", path, NULL, options);
}

int reprise_status(const reprise_report *report)
{
    return report ? report->status : REPRISE_FAILED;
}

const char *reprise_log(const reprise_report *report)
{
    return report && report->log ? report->log : "reprise: out of memory\n";
}

/* Undoes ~0 and ~1 in place. */
static const char *unescape(char *token)
{
    char *to = token;
    for (const char *from = token; *from; from++) {
        bool escape = from[0] == '~' && (from[1] == '0' || from[1] == '1');
        *to++ = *(escape ? &"~/"[*++from - '0'] : from);
    }
    *to = '\0';
    return token;
}

static json_t *child(const json_t *parent, char *token)
{
    if (!json_is_array(parent)) return json_object_get(parent, unescape(token));
    size_t digits = strspn(token, "0123456789");
    if (!digits || token[digits] || (digits > 1 && *token == '0')) return NULL;
    return json_array_get(parent, strtoull(token, NULL, 10));
}

static json_t *find(const reprise_report *report, const char *pointer)
{
    if (!report || !pointer || (*pointer && *pointer != '/')) return NULL;
    char *copy = strdup(pointer), *rest = copy;
    json_t *value = copy ? report->document : NULL;
    for (strsep(&rest, "/"); value && rest;)
        value = child(value, strsep(&rest, "/"));
    free(copy);
    return value;
}

const char *reprise_get(reprise_report *report, const char *pointer)
{
    const json_t *value = find(report, pointer);
    if (!value || json_is_null(value) || json_is_string(value)) return json_string_value(value);
    if (!json_object_get(report->texts, pointer)) {
        /* Into memory of ours, since the program may have given Jansson an allocator. */
        size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
        size_t size = json_dumpb(value, NULL, 0, flags);
        char *text = size ? malloc(size) : NULL;
        if (text && json_dumpb(value, text, size, flags) == size)
            json_object_set_new(report->texts, pointer, json_stringn(text, size));
        free(text);
    }
    return json_string_value(json_object_get(report->texts, pointer));
}

size_t reprise_count(const reprise_report *report, const char *pointer)
{
    return json_array_size(find(report, pointer));
}

void reprise_free(reprise_report *report)
{
    if (!report) return;
    json_decref(report->texts);
    json_decref(report->document);
    free(report->log);
    free(report);
}
