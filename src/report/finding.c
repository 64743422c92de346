#include "report/finding.h"

#include "base/text.h"
#include "report/terminal.h"

#include <string.h>

enum { MOST_KERNELS_SHOWN = 12 };

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = rp_json_get_text(object, key);
    return text ? text : "?";
}

static void add_kernel_changes(rp_arena *arena, const json_t *changes, rp_strings *lines)
{
    size_t count = json_array_size(changes);
    if (count) *RP_PUSH(arena, *lines) = "kernels that changed:";
    RP_JSON_EACH (change, changes)
        if (change.at < MOST_KERNELS_SHOWN)
            *RP_PUSH(arena, *lines) = rp_format(arena, "  %-8s %s", text_of(change.value, "change"),
                                                text_of(change.value, "kernel"));
    if (count > MOST_KERNELS_SHOWN)
        *RP_PUSH(arena, *lines) = rp_format(arena, "  and %zu more", count - MOST_KERNELS_SHOWN);
}

static const char *culprit_of(rp_arena *arena, const json_t *result)
{
    rp_strings range = {0};
    RP_JSON_EACH (name, json_object_get(result, "stack_range"))
        if (json_is_string(name.value)) *RP_PUSH(arena, range) = json_string_value(name.value);
    return range.count ? rp_format(arena, "one of %s", rp_join(arena, range, ", "))
                       : rp_json_get_text(result, "first_bad_stack");
}

static void add_line(rp_arena *arena, const char *format, const char *text, rp_strings *lines)
{
    if (text) *RP_PUSH(arena, *lines) = rp_format(arena, format, text);
}

rp_strings rp_finding_lines(rp_arena *arena, const json_t *result)
{
    static const struct {
        const char *key, *format;
    } rows[] = {
        {"last_good_stack", "last good stack: %s"},
        {"next_stack", "to go on, bring this machine to stack %s and run the same command again"},
        {"departs", "first to depart: %s"},
        {"previous", "the one before it: %s"},
        {"finding", "%s"},
        {"shape", "shape: %s"},
        {"cause", "cause: %s"},
    };
    rp_strings lines = {0};
    add_line(arena, "first bad stack: %s", culprit_of(arena, result), &lines);
    for (size_t i = 0; i < RP_COUNT(rows); i++)
        add_line(arena, rows[i].format, rp_json_get_text(result, rows[i].key), &lines);
    RP_JSON_EACH (line, json_object_get(result, "evidence"))
        add_line(arena, "  - %s", json_string_value(line.value), &lines);
    if (json_is_false(json_object_get(result, "confirmed")))
        *RP_PUSH(arena, lines) = "not confirmed: the step did not fail again in an ordinary run";
    add_line(arena, "reproducer: %s", rp_json_get_text(result, "reproducer"), &lines);
    add_kernel_changes(arena, json_object_get(result, "kernel_changes"), &lines);
    return lines;
}

static const char *case_of(const json_t *result)
{
    return text_of(result, rp_json_get_text(result, "archive") ? "archive" : "name");
}

void rp_print_culprits(FILE *out, const json_t *results)
{
    RP_SCRATCH(scratch);
    json_t *groups = rp_json_own(scratch, json_object());
    RP_JSON_EACH (result, results) {
        const char *culprit = culprit_of(scratch, result.value);
        if (culprit) rp_json_append(groups, culprit, json_incref(result.value));
    }
    for (void *at = json_object_iter(groups); at; at = json_object_iter_next(groups, at)) {
        rp_print_line(out, "culprit: %s", json_object_iter_key(at));
        RP_JSON_EACH (result, json_object_iter_value(at))
            rp_print_line(out, "    %-9s  %s", text_of(result.value, "verdict"),
                          case_of(result.value));
    }
}

static void print_row(FILE *out, int width, const char *label, const json_t *stacks,
                      const char *key)
{
    enum { LONGEST_VERDICT = 9 };
    RP_SCRATCH(scratch);
    rp_strings cells = {0};
    *RP_PUSH(scratch, cells) = rp_format(scratch, "%-*s", width, label);
    RP_JSON_EACH (stack, stacks) {
        int room = RP_MAX((int)strlen(text_of(stack.value, "name")), LONGEST_VERDICT);
        *RP_PUSH(scratch, cells) =
            rp_format(scratch, "%-*s", stack.at + 1 < json_array_size(stacks) ? room : 0,
                      text_of(stack.value, key));
    }
    rp_print_line(out, "%s", rp_join(scratch, cells, "  "));
}

void rp_print_stack_matrix(FILE *out, const json_t *results)
{
    int width = 0;
    RP_JSON_EACH (result, results)
        width = RP_MAX(width, (int)strlen(case_of(result.value)));
    bool has_heading = false;
    RP_JSON_EACH (result, results) {
        const json_t *stacks = json_object_get(result.value, "stacks");
        if (!stacks) continue;
        if (!has_heading) print_row(out, width, "", stacks, "name");
        has_heading = true;
        print_row(out, width, case_of(result.value), stacks, "verdict");
    }
}
