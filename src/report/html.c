/* Fills page/page.html with the results, from which its scripts draw everything. */
#include "report/html.h"

#include "base/text.h"
#include "collect/results.h"
#include "report/finding.h"
#include "report/format.h"
#include "reprise/version.h"
#include "target/embedded.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PAGE_FOLDER "src/report/page/"

enum { MOST_OUTPUTS = 16 };

/* A cluster's results say the same things many times, so each value is kept once. */
typedef struct {
    json_t *values, *index_of;
} pool;

static json_t *intern(pool *self, const json_t *value)
{
    char *key = json_dumps(value ? value : json_null(), JSON_COMPACT | JSON_ENCODE_ANY);
    if (!key) rp_out_of_memory();
    if (!json_object_get(self->index_of, key)) {
        rp_json_set_count(self->index_of, key, json_array_size(self->values));
        json_array_append(self->values, value ? (json_t *)value : json_null());
    }
    json_t *index = json_incref(json_object_get(self->index_of, key));
    free(key);
    return index;
}

/* Moves the keys from a result into an object of their own. */
static json_t *split_off(rp_arena *arena, json_t *result, const char *keys)
{
    json_t *part = rp_json_own(arena, json_object());
    rp_strings names = rp_split(arena, keys, " ");
    RP_EACH (key, names) {
        json_object_set(part, *key, json_object_get(result, *key));
        json_object_del(result, *key);
    }
    return part;
}

/* Keeps those with something to say, the failing ones first. */
static void trim_outputs(json_t *result)
{
    json_t *kept = json_array();
    size_t left_out = 0;
    for (int failing = 1; failing >= 0; failing--) {
        RP_JSON_EACH (output, json_object_get(result, "outputs")) {
            rp_verdict verdict = rp_result_verdict(output.value);
            if (verdict == RP_VERDICT_IDENTICAL || rp_verdict_fails(verdict) != failing) continue;
            if (json_array_size(kept) < MOST_OUTPUTS)
                json_array_append(kept, output.value);
            else
                left_out++;
        }
    }
    json_object_set_new(result, "outputs", kept);
    rp_json_set_count(result, "outputs_left_out", left_out);
}

static json_t *microseconds(const json_t *seconds, const char *key)
{
    const json_t *value = json_object_get(seconds, key);
    if (!json_is_number(value)) return json_null();
    /* Rounded as in a file of results, so that `report` makes the same page of that. */
    char digits[32];
    snprintf(digits, sizeof digits, "%.*g", RP_RESULTS_DIGITS, json_number_value(value));
    return rp_json_count((uint64_t)fmin(fmax(round(strtod(digits, NULL) * 1e6), 0), 0x1p53));
}

/* readRun, in page/model.js, takes this apart. */
static json_t *pack_result(pool *values, const rp_assessed *assessed)
{
    RP_SCRATCH(scratch);
    json_t *result = assessed->result;
    json_t *rest = rp_json_own(scratch, json_copy(result));
    const json_t *it = split_off(scratch, rest, "archive name");
    const json_t *device = split_off(scratch, rest, "host rank target device");
    const json_t *seconds = json_object_get(result, "seconds");
    split_off(scratch, rest, "seconds stack_changes command kernel_changes case archive_id");
    trim_outputs(rest);
    rp_json_set_text(rest, "verdict", rp_verdict_name(rp_result_verdict(result)));
    rp_json_set_count(rest, "standing", assessed->standing);
    rp_strings findings = rp_finding_lines(scratch, result);
    if (assessed->note) *RP_PUSH(scratch, findings) = assessed->note;
    rp_json_set_text(rest, "finding", rp_join(scratch, findings, "\n"));
    return json_pack("[oooooooo]", intern(values, it), intern(values, device), intern(values, rest),
                     intern(values, json_object_get(result, "stack_changes")),
                     intern(values, json_object_get(result, "command")),
                     microseconds(seconds, "setup"), microseconds(seconds, "run"),
                     microseconds(seconds, "golden"));
}

static json_t *page_data(rp_arena *arena, const rp_assessment *assessment)
{
    rp_policy policy = assessment->policy;
    pool values = {json_array(), rp_json_own(arena, json_object())};
    json_t *packed = json_array(), *verdicts = json_array();
    RP_EACH (assessed, assessment->list)
        json_array_append_new(packed, pack_result(&values, assessed));
    for (rp_verdict verdict = 0; verdict < RP_VERDICT_COUNT; verdict++)
        json_array_append_new(verdicts, json_string(rp_verdict_name(verdict)));
    return rp_json_own(arena, json_pack("{ss si so sb sb so so so}", "release", REPRISE_VERSION,
                                        "status", assessment->exit_status, "outcome",
                                        rp_json_text(assessment->outcome), "exact", policy.exact,
                                        "strict", policy.strict, "verdicts", verdicts, "values",
                                        values.values, "results", packed));
}

/* JSON has "<" only in strings; without any, nothing can end the script element that holds it. */
static int put_escaped(const char *text, size_t size, void *out)
{
    for (const char *at; (at = memchr(text, '<', size)); text = at + 1) {
        fwrite(text, 1, (size_t)(at - text), out);
        fputs("\\u003c", out);
        size -= (size_t)(at + 1 - text);
    }
    fwrite(text, 1, size, out);
    return 0;
}

void rp_html_write(FILE *out, const rp_assessment *assessment, const char *command)
{
    RP_SCRATCH(scratch);
    rp_strings lines = rp_split(scratch, rp_embedded_file(PAGE_FOLDER "page.html"), "\n");
    RP_EACH (line, lines) {
        if (rp_same_text(*line, "@results"))
            json_dump_callback(page_data(scratch, assessment), put_escaped, out,
                               JSON_COMPACT | JSON_ENSURE_ASCII |
                                   JSON_REAL_PRECISION(RP_RESULTS_DIGITS));
        else if (rp_same_text(*line, "@writer"))
            fprintf(out, RP_WRITER_COMMENT "%s -->\n", command);
        else if (**line == '@')
            fputs(rp_embedded_file(rp_format(scratch, PAGE_FOLDER "%s", *line + 1)), out);
        else
            fprintf(out, "%s\n", *line);
    }
}
