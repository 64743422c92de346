#include "report/text.h"

#include "base/text.h"
#include "report/finding.h"
#include "report/terminal.h"

#include <inttypes.h>

#define INDENT "    "

enum { MOST_OUTPUTS_SHOWN = 8, MOST_DETAIL_LINES = 12 };

static const char *text_or(const json_t *object, const char *key, const char *fallback)
{
    const char *text = rp_json_get_text(object, key);
    return text ? text : fallback;
}

static void print_difference(FILE *out, const char *label, const json_t *difference)
{
    rp_print_line(out, INDENT "  %s [%" PRIu64 "]: expected %s (%s), actual %s (%s)", label,
                  rp_json_get_count(difference, "index"), text_or(difference, "expected", "?"),
                  text_or(difference, "expected_bits", "?"), text_or(difference, "actual", "?"),
                  text_or(difference, "actual_bits", "?"));
}

static void print_outputs(FILE *out, const json_t *result)
{
    size_t failed = 0;
    RP_JSON_EACH (output, json_object_get(result, "outputs")) {
        if (!rp_verdict_fails(rp_result_verdict(output.value)) || failed++ >= MOST_OUTPUTS_SHOWN)
            continue;
        rp_print_line(out, INDENT "%s: %s", text_or(output.value, "name", "?"),
                      text_or(output.value, "reason", ""));
        const json_t *first = json_object_get(output.value, "first");
        if (!first) continue;
        print_difference(out, "first", first);
        print_difference(out, "worst", json_object_get(output.value, "worst"));
    }
    if (failed > MOST_OUTPUTS_SHOWN)
        rp_print_line(out, INDENT "and %zu more outputs", failed - MOST_OUTPUTS_SHOWN);
}

static void print_stack_changes(rp_text_report *report, const json_t *changes)
{
    FILE *out = report->out;
    if (!json_array_size(changes)) {
        rp_print_line(out, INDENT "the stack is the same as the golden's");
        return;
    }
    if (json_equal(changes, report->last_stack_changes)) {
        rp_print_line(out, INDENT "the stack differs from the golden's as above");
        return;
    }
    report->last_stack_changes = changes;
    rp_print_line(out, INDENT "the stack differs from the golden's:");
    RP_JSON_EACH (change, changes) {
        rp_print_line(out, INDENT "  %s was: %s", text_or(change.value, "what", "?"),
                      text_or(change.value, "before", "(none)"));
        rp_print_line(out, INDENT "  %s now: %s", text_or(change.value, "what", "?"),
                      text_or(change.value, "after", "(none)"));
    }
}

void rp_text_report_explanation(rp_text_report *report, const json_t *result)
{
    RP_SCRATCH(scratch);
    rp_verdict verdict = rp_result_verdict(result);
    rp_strings details = rp_split(scratch, rp_json_get_text(result, "details"), "\r\n");
    for (size_t i = 0; i < RP_MIN(details.count, MOST_DETAIL_LINES); i++)
        rp_print_line(report->out, INDENT "%s", details.items[i]);
    print_outputs(report->out, result);
    rp_strings findings = rp_finding_lines(scratch, result);
    RP_EACH (line, findings)
        rp_print_line(report->out, INDENT "%s", *line);
    const json_t *changes = json_object_get(result, "stack_changes");
    bool asked = json_array_size(changes) && json_object_get(result, "baseline");
    if (changes && (asked || rp_verdict_fails(verdict) || verdict == RP_VERDICT_DRIFT))
        print_stack_changes(report, changes);
    RP_JSON_EACH (warning, json_object_get(result, "warnings"))
        rp_print_line(report->out, INDENT "warning: %s", json_string_value(warning.value));
}

void rp_text_report_result(rp_text_report *report, const json_t *result)
{
    RP_SCRATCH(scratch);
    rp_verdict verdict = rp_result_verdict(result);
    const char *reason = text_or(result, "reason", "");
    bool repeated = rp_same_text(reason, rp_json_get_text(report->previous, "reason"));
    report->previous = result;
    if (verdict == RP_VERDICT_INVALID) {
        if (!repeated) rp_print_line(stderr, "%-9s  %s", rp_verdict_name(verdict), reason);
        return;
    }

    rp_strings words = {0};
    const char *target = rp_json_get_text(result, "target");
    if (target) *RP_PUSH(scratch, words) = rp_format(scratch, "%-4s", target);
    *RP_PUSH(scratch, words) = text_or(result, "archive", text_or(result, "name", "?"));
    if (rp_json_get_flag(result, "stored")) *RP_PUSH(scratch, words) = "(golden stored)";
    if (*reason) *RP_PUSH(scratch, words) = reason;
    rp_print_line(report->out, "%-9s  %s", rp_verdict_name(verdict), rp_join(scratch, words, "  "));
    rp_text_report_explanation(report, result);
    fflush(report->out);
}

void rp_text_report_summary(const rp_text_report *report, const rp_score *score)
{
    RP_SCRATCH(scratch);
    rp_strings counts = {0};
    for (rp_verdict verdict = 0; verdict < RP_VERDICT_COUNT; verdict++)
        if (score->of_verdict[verdict])
            *RP_PUSH(scratch, counts) =
                rp_format(scratch, "%zu %s", score->of_verdict[verdict], rp_verdict_name(verdict));
    rp_print_line(report->out, "%s: %s", rp_score_outcome(scratch, score),
                  rp_join(scratch, counts, ", "));
}

void rp_print_stack(FILE *out, const json_t *stack, const char *indent)
{
    RP_JSON_EACH (fact, stack)
        rp_print_line(out, "%s%s: %s", indent, text_or(fact.value, "what", "?"),
                      text_or(fact.value, "value", ""));
}
