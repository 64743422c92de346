#include "report/junit.h"

#include "base/text.h"
#include "collect/pairing.h"
#include "program/names.h"
#include "report/format.h"
#include "report/text.h"

#include <string.h>

typedef enum { PASSED, SKIPPED, FAILURE, ERROR, STATE_COUNT } state;

typedef struct {
    size_t tests, of_state[STATE_COUNT];
    double seconds;
} totals;

/* What XML 1.0 cannot hold is spelled as on the terminal. Readers turn raw white space in an
 * attribute into blanks, and a raw carriage return anywhere into a line feed. */
static void put_text(FILE *out, const char *text, bool in_attribute)
{
    while (*text) {
        uint32_t code;
        size_t length = rp_utf8_decode(text, &code);
        bool blank = code == '\t' || code == '\n' || code == '\r';
        if (!length || (code < ' ' && !blank) || (code >= 0x7f && code < 0xa0))
            fprintf(out, "\\x%02x", length ? code : (unsigned char)*text);
        else if (code == 0xfffe || code == 0xffff)
            fprintf(out, "\\u%04x", code);
        else if (strchr(in_attribute ? "&<>\r\"\t\n" : "&<>\r", *text))
            fprintf(out, "&#%u;", code);
        else
            fwrite(text, 1, length, out);
        text += RP_MAX(length, 1);
    }
}

static void put_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    put_text(out, value ? value : "", true);
    fputc('"', out);
}

static state state_of(const rp_assessed *test)
{
    switch (test->grade) {
    case RP_PASSED: return PASSED;
    case RP_NEITHER:
    case RP_BROKEN: return SKIPPED;
    default: return test->result->verdict >= RP_VERDICT_ERROR ? ERROR : FAILURE;
    }
}

static double seconds_of(const rp_result *result)
{
    return result->seconds.setup + result->seconds.run;
}

static totals add_up(rp_assessed_list tests)
{
    totals sum = {.tests = tests.count};
    RP_EACH (test, tests) {
        sum.of_state[state_of(test)]++;
        sum.seconds += seconds_of(test->result);
    }
    return sum;
}

static void put_totals(FILE *out, const totals *sum)
{
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"", sum->tests,
            sum->of_state[FAILURE], sum->of_state[ERROR], sum->seconds);
}

static const char *explanation(rp_arena *arena, const rp_result *result)
{
    rp_text_builder builder;
    rp_text_report report = {.out = rp_text_begin(&builder)};
    rp_text_report_explanation(&report, result);
    if (result->device) fprintf(report.out, "on %s: %s\n", result->host, result->device);
    if (result->command) fprintf(report.out, "to reproduce: %s\n", result->command);
    return rp_text_end(arena, &builder);
}

static void put_case(FILE *out, const char *suite, const char *name, const rp_assessed *test)
{
    static const char *const TAGS[STATE_COUNT] = {"system-out", "skipped", "failure", "error"};
    RP_SCRATCH(scratch);
    const rp_result *result = test->result;
    fputs("    <testcase", out);
    put_attribute(out, "classname", suite);
    put_attribute(out, "name", name);
    fprintf(out, " time=\"%.3f\"", seconds_of(result));
    state outcome = state_of(test);
    const char *verdict = rp_verdict_name(result->verdict);
    const char *reason = result->reason;
    const char *message = *reason ? rp_format(scratch, "%s: %s", verdict, reason) : verdict;
    if (test->note) message = rp_format(scratch, "%s: %s", test->note, message);
    if (outcome == PASSED && !test->note && result->verdict == RP_VERDICT_IDENTICAL) {
        fputs("/>\n", out);
        return;
    }
    fprintf(out, ">\n      <%s", TAGS[outcome]);
    if (outcome >= FAILURE) put_attribute(out, "type", verdict);
    if (outcome != PASSED) put_attribute(out, "message", message);
    fputc('>', out);
    put_text(out, rp_format(scratch, "%s\n%s", message, explanation(scratch, result)), false);
    fprintf(out, "</%s>\n    </testcase>\n", TAGS[outcome]);
}

/* CI systems keep one test of each name, which could hide a failure behind a pass. */
static const char *unique_name(rp_arena *arena, rp_names *taken, const char *name)
{
    const char *unique = name;
    for (size_t *uses = rp_names_find(taken, name); rp_names_find(taken, unique);)
        unique = rp_format(arena, "%s (%zu)", name, ++*uses);
    rp_names_set(taken, unique, rp_copy(arena, &(size_t){1}, sizeof(size_t)));
    return unique;
}

static void put_suite(FILE *out, const char *name, rp_assessed_list tests)
{
    RP_SCRATCH(scratch);
    totals sum = add_up(tests);
    rp_names *taken = rp_names_new(scratch);
    fputs("  <testsuite", out);
    put_attribute(out, "name", name);
    put_totals(out, &sum);
    fprintf(out, " skipped=\"%zu\">\n", sum.of_state[SKIPPED]);
    RP_EACH (test, tests)
        put_case(out, name, unique_name(scratch, taken, rp_result_case(test->result)), test);
    fputs("  </testsuite>\n", out);
}

/* A test keeps its history only while it keeps its name, so that has a host only where several
 * ran the same cases. */
static const char *suite_name(rp_arena *arena, const rp_result *result, bool with_host)
{
    if (!result->target) return "reprise";
    if (result->pool || !with_host || !*result->host)
        return rp_format(arena, "reprise.%s", result->pool ? result->pool : result->target);
    return rp_format(arena, "reprise.%s", rp_result_place(arena, result));
}

/* A run can fall short with no result at fault, and must not look green then. */
static rp_assessed shortfall(rp_arena *arena, const char *outcome)
{
    rp_result *result = rp_result_new(arena);
    result->name = "the run as a whole";
    rp_result_raise(result, RP_VERDICT_ERROR, outcome);
    return (rp_assessed){result, RP_FAILURE, NULL};
}

static void put_suites(FILE *out, rp_assessed_list tests, bool with_host)
{
    RP_SCRATCH(scratch);
    rp_strings names = {0};
    rp_names *suites = rp_names_new(scratch);
    RP_EACH (test, tests) {
        const char *name = suite_name(scratch, test->result, with_host);
        rp_assessed_list *suite = rp_names_find(suites, name);
        if (!suite) {
            rp_names_set(suites, name, suite = RP_NEW(scratch, rp_assessed_list, 1));
            *RP_PUSH(scratch, names) = name;
        }
        *RP_PUSH(scratch, *suite) = *test;
    }
    RP_EACH (name, names)
        put_suite(out, *name, *(const rp_assessed_list *)rp_names_find(suites, *name));
}

void rp_junit_write(FILE *out, const rp_assessment *assessment, const char *command)
{
    RP_SCRATCH(scratch);
    rp_assessed_list tests = {0};
    RP_EXTEND(scratch, tests, assessment->list);
    if (assessment->exit_status == RP_EXIT_UNTESTED)
        *RP_PUSH(scratch, tests) = shortfall(scratch, assessment->outcome);

    totals sum = add_up(tests);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    fprintf(out, RP_WRITER_COMMENT "%s -->\n<testsuites name=\"reprise\"", command);
    put_totals(out, &sum);
    fputs(">\n", out);
    put_suites(out, tests, assessment->spans_hosts);
    fputs("</testsuites>\n", out);
}
