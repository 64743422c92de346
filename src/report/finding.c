#include "report/finding.h"

#include "base/text.h"
#include "collect/groups.h"
#include "collect/pairing.h"
#include "program/describe.h"
#include "report/soak.h"
#include "report/terminal.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_KERNELS_SHOWN = 12 };

static void add_kernel_changes(rp_arena *arena, rp_kernel_changes changes, rp_strings *lines)
{
    if (changes.count) *RP_PUSH(arena, *lines) = "kernels that changed:";
    for (size_t i = 0; i < RP_MIN(changes.count, MOST_KERNELS_SHOWN); i++)
        *RP_PUSH(arena, *lines) =
            rp_format(arena, "  %-8s %s", RP_KERNEL_CHANGE_NAMES[changes.items[i].kind],
                      rp_demangle(arena, changes.items[i].kernel));
    if (changes.count > MOST_KERNELS_SHOWN)
        *RP_PUSH(arena, *lines) =
            rp_format(arena, "  and %zu more", changes.count - MOST_KERNELS_SHOWN);
}

static const char *culprit_of(rp_arena *arena, const rp_finding *finding)
{
    if (!finding->stack_range.count) return finding->first_bad_stack;
    return rp_format(arena, "one of %s", rp_join(arena, finding->stack_range, ", "));
}

static void add_line(rp_arena *arena, const char *format, const char *text, rp_strings *lines)
{
    if (text) *RP_PUSH(arena, *lines) = rp_format(arena, format, text);
}

static void add_find(rp_arena *arena, const rp_find *find, rp_strings *lines)
{
    static const char *const states[] = {NULL, "a new kind", "an earlier find, which remains",
                                         "an earlier find, which is mended"};
    add_line(arena, "%s", states[find->state], lines);
    add_line(arena, "`reprise check` takes its program: %s", find->program, lines);
    if (!find->source) return;
    add_line(arena, find->goes_away_at ? "it goes away at %s" : "%s",
             find->goes_away_at ? find->goes_away_at : "it stays at every level of optimisation",
             lines);
    rp_strings source = rp_split(arena, find->source, "\n");
    RP_EACH (line, source)
        add_line(arena, "  %s", *line, lines);
}

void rp_print_finds(FILE *out, rp_results results)
{
    RP_EACH (it, results) {
        const rp_find *find = (*it)->find;
        if (find)
            rp_print_line(out, "%-11s %6" PRIu64 " kernel%s  %s", RP_FIND_STATE_NAMES[find->state],
                          find->kernels, find->kernels == 1 ? " " : "s", rp_result_case(*it));
    }
}

rp_strings rp_finding_lines(rp_arena *arena, const rp_result *result)
{
    const rp_finding *finding = &result->finding;
    rp_strings lines = {0};
    add_line(arena, "first bad stack: %s", culprit_of(arena, finding), &lines);
    add_line(arena, "last good stack: %s", finding->last_good_stack, &lines);
    add_line(arena, "mended in stack: %s", finding->mended_stack, &lines);
    add_line(arena, "to go on, bring this machine to stack %s and run the same command again",
             finding->next_stack, &lines);
    add_line(arena, "first to depart: %s", finding->departs, &lines);
    add_line(arena, "the one before it: %s", finding->previous, &lines);
    add_line(arena, "%s", finding->summary, &lines);
    add_line(arena, "shape: %s", finding->error_pattern, &lines);
    add_line(arena, "cause: %s", RP_DIAGNOSIS_NAMES[finding->diagnosis], &lines);
    RP_EACH (line, finding->evidence)
        add_line(arena, "  - %s", *line, &lines);
    if (finding->rerun && !finding->confirmed)
        *RP_PUSH(arena, lines) = "not confirmed: the step did not fail again in an ordinary run";
    add_line(arena, "reproducer: %s", finding->reproducer, &lines);
    add_line(arena, "its call: %s", finding->call_folder, &lines);
    add_kernel_changes(arena, finding->kernel_changes, &lines);
    rp_soak_lines(arena, result->soak, &lines);
    if (result->find) add_find(arena, result->find, &lines);
    return lines;
}

void rp_print_culprits(FILE *out, rp_results results)
{
    RP_SCRATCH(scratch);
    rp_groups culprits = {0};
    RP_EACH (it, results)
        rp_groups_add(scratch, &culprits, culprit_of(scratch, &(*it)->finding), *it);
    RP_EACH (culprit, culprits) {
        rp_print_line(out, "culprit: %s", culprit->key);
        RP_EACH (it, culprit->results)
            rp_print_line(out, "    %-9s  %s", rp_verdict_name((*it)->verdict),
                          rp_result_case(*it));
    }
}

static void print_row(FILE *out, int width, const rp_result *result, bool as_heading)
{
    enum { LONGEST_VERDICT = 9 };
    RP_SCRATCH(scratch);
    rp_strings cells = {0};
    *RP_PUSH(scratch, cells) =
        rp_format(scratch, "%-*s", width, as_heading ? "" : rp_result_case(result));
    RP_EACH (stack, result->finding.stacks) {
        bool is_last = cells.count == result->finding.stacks.count;
        int room = is_last ? 0 : RP_MAX((int)strlen(stack->name), LONGEST_VERDICT);
        *RP_PUSH(scratch, cells) = rp_format(
            scratch, "%-*s", room, as_heading ? stack->name : rp_verdict_name(stack->verdict));
    }
    rp_print_line(out, "%s", rp_join(scratch, cells, "  "));
}

void rp_print_stack_matrix(FILE *out, rp_results results)
{
    int width = 0;
    RP_EACH (it, results)
        width = RP_MAX(width, (int)strlen(rp_result_case(*it)));
    bool has_heading = false;
    RP_EACH (it, results) {
        if (!(*it)->finding.stacks.count) continue;
        if (!has_heading) print_row(out, width, *it, true);
        has_heading = true;
        print_row(out, width, *it, false);
    }
}
