#include "cli/commands/commands.h"

#include "base/file.h"
#include "base/text.h"
#include "bisect/bisect.h"
#include "bisect/reduce/reproducer.h"
#include "bisect/stack/stacks.h"
#include "cli/output.h"
#include "diff/series.h"
#include "report/finding.h"
#include "report/terminal.h"

#include <string.h>

/* The options that were given and are in the list, as words for another command. */
#define RANK_OPTIONS "mpi-launcher work-dir "
#define RUN_OPTIONS "repeat timeout no-cache "
#define CAPTURE_OPTIONS "launches kernels max-size force "

static rp_strings given_of(rp_arena *arena, const rp_arguments *arguments, const char *list)
{
    rp_strings words = {0};
    RP_EACH (option, arguments->given)
        if (rp_is_listed(option->name, list))
            *RP_PUSH(arena, words) =
                rp_format(arena, "--%s%s%s", option->name, option->value ? "=" : "",
                          option->value ? option->value : "");
    return words;
}

static rp_error *refuse_others(const rp_arguments *arguments, const char *form, const char *list)
{
    RP_EACH (option, arguments->given)
        if (!rp_is_listed(option->name, list) &&
            !rp_is_listed(option->name, "json junit html target"))
            return rp_fail(RP_INVALID, "%s does not take --%s", form, option->name);
    return NULL;
}

/* For each archive, where its reproducer goes, or NULL. */
static rp_error *plan_reproducers(rp_arena *arena, const char *output, rp_strings archives,
                                  const char ***out_paths)
{
    const char **paths = *out_paths = RP_NEW(arena, const char *, archives.count);
    if (!output) return NULL;
    bool is_folder = rp_is_folder(output) || rp_ends_with(output, "/");
    if (archives.count > 1 && !is_folder && rp_has_archive_suffix(output))
        return rp_fail(RP_INVALID, "there are %zu archives, so -o needs a folder, not %s",
                       archives.count, output);
    for (size_t i = 0; i < archives.count; i++) {
        paths[i] = !is_folder && archives.count == 1
                       ? output
                       : rp_path_join(arena, output,
                                      rp_format(arena, "%s-small" RP_ARCHIVE_SUFFIX,
                                                rp_path_stem(arena, archives.items[i])));
        for (size_t j = 0; j < archives.count; j++) {
            if (rp_same_file(paths[i], archives.items[j]))
                return rp_fail(RP_INVALID, "-o would replace %s, which is being bisected",
                               paths[i]);
            if (j < i && rp_same_text(paths[i], paths[j]))
                return rp_fail(RP_INVALID, "%s and %s would share the reproducer %s",
                               archives.items[j], archives.items[i], paths[i]);
        }
        RP_TRY(rp_check_reproducer_path(paths[i]));
    }
    return NULL;
}

/* Of a name that is given twice, the later value holds. */
static rp_pairs good_environment(rp_arena *arena, rp_strings assignments)
{
    rp_pairs variables = {0};
    RP_EACH (text, assignments) {
        const char *equals = strchrnul(*text, '=');
        *RP_PUSH(arena, variables) =
            (rp_pair){.name = rp_copy(arena, *text, (size_t)(equals - *text)),
                      .value = *equals ? equals + 1 : NULL};
    }
    return variables;
}

static rp_error *plan_against(rp_arena *arena, const rp_arguments *arguments,
                              rp_planned_cases *out_cases, rp_strings *out_archives)
{
    RP_TRY(rp_plan_against(arena, arguments, out_cases));
    const char *place = arguments->against;
    *out_archives = (rp_strings){0};
    RP_EACH (planned, *out_cases)
        *RP_PUSH(arena, *out_archives) =
            rp_is_folder(place) ? rp_archive_in(arena, place, planned->name) : place;
    return NULL;
}

static rp_error *bisect_steps(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    RP_TRY(
        refuse_others(arguments, arguments->against ? "bisect --against" : "bisect ARCHIVE",
                      rp_format(arena,
                                "output good-env filter exclude repeat timeout max-slowdown exact "
                                "strict skip-broken no-cache trace " RANK_OPTIONS "%s",
                                arguments->against ? "against size" : "")));
    RP_EACH (text, arguments->bisect.good_environment)
        if (**text == '=') return rp_fail(RP_INVALID, "--good-env '%s' names no variable", *text);
    RP_EACH (path, arguments->operands)
        if (!arguments->against && (rp_ends_with(*path, ".yaml") || rp_ends_with(*path, ".yml")))
            return rp_fail(
                RP_INVALID,
                "%s: a program file needs --against ARCHIVE, and a stacks file goes after --stacks",
                *path);
    rp_planned_cases cases = {0};
    rp_strings archives;
    const char **reproducers;
    rp_result_writer writer;
    RP_TRY(arguments->against
               ? plan_against(arena, arguments, &cases, &archives)
               : rp_plan_archives(arena, arguments->operands, arguments->selection, &archives));
    RP_TRY(plan_reproducers(arena, arguments->output, archives, &reproducers));
    RP_TRY(rp_result_writer_open(arena, arguments, &writer));
    rp_engine *engine = rp_engine_new(arena, arguments->engine);
    for (size_t i = 0; i < archives.count; i++) {
        RP_SCRATCH(scratch);
        rp_derive_from(scratch, archives.items[i]);
        rp_step_plan plan = {archives.items[i], cases.count ? &cases.items[i] : NULL,
                             good_environment(scratch, arguments->bisect.good_environment),
                             reproducers[i]};
        rp_result_writer_add(&writer, rp_bisect_steps(scratch, engine, plan));
    }
    return rp_result_writer_close(&writer, out_status);
}

static rp_error *bisect_series(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    rp_strings archives;
    rp_result_writer writer;
    RP_TRY(refuse_others(arguments, "bisect --series",
                         "series filter exclude rule exact strict skip-broken"));
    RP_TRY(rp_series_plan(arena, arguments->operands, arguments->selection, &archives));
    RP_TRY(rp_result_writer_open(arena, arguments, &writer));
    rp_result_writer_add(&writer, rp_bisect_series(arena, rp_engine_new(arena, arguments->engine),
                                                   archives, arguments->policy.exact));
    return rp_result_writer_close(&writer, out_status);
}

static void print_attempt(const char *archive, const char *stack, rp_verdict verdict,
                          const char *note)
{
    rp_print_line(stderr, "under %s: %s%s%s%s%s", stack, archive ? archive : "",
                  archive ? ": " : "", rp_verdict_name(verdict), note ? ": " : "",
                  note ? note : "");
}

static rp_error *open_stacks(rp_arena *arena, const rp_arguments *arguments,
                             rp_stack_search *out_search)
{
    rp_strings command = arguments->capture.command, targets = arguments->engine.targets;
    *out_search = (rp_stack_search){
        .target = targets.count ? targets.items[0] : NULL,
        .command = command,
        .captures = command.count ? arguments->output : NULL,
        .options.replay = given_of(
            arena, arguments, RUN_OPTIONS RANK_OPTIONS "max-slowdown exact strict skip-broken"),
        .options.record = given_of(arena, arguments, RUN_OPTIONS CAPTURE_OPTIONS),
        .options.diff = given_of(arena, arguments, "rule exact strict"),
        .options.check = given_of(arena, arguments, "timeout no-cache exact strict"),
        .options.bisect = given_of(arena, arguments, RUN_OPTIONS RANK_OPTIONS "max-slowdown exact"),
        .has_rules = arguments->engine.rules.count,
        .all = arguments->bisect.all,
        .report = print_attempt,
    };
    RP_TRY(rp_stacks_read(arena, arguments->bisect.stacks, &out_search->stacks));
    rp_strings identity =
        given_of(arena, arguments,
                 RUN_OPTIONS RANK_OPTIONS CAPTURE_OPTIONS
                 "stacks target output rule max-slowdown exact strict skip-broken");
    rp_strings_extend(arena, &identity, arguments->operands);
    rp_strings_extend(arena, &identity, command);
    return rp_stack_search_open(arena, identity, out_search);
}

static rp_error *bisect_stacks(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    bool captures = arguments->capture.command.count;
    RP_TRY(refuse_others(
        arguments, captures ? "bisect -- COMMAND" : "bisect PATH --stacks",
        captures ? RUN_OPTIONS CAPTURE_OPTIONS "stacks all output exact strict rule"
                 : RUN_OPTIONS RANK_OPTIONS "stacks all output exact strict skip-broken filter "
                                            "exclude max-slowdown"));
    rp_strings archives = {0};
    const char **reproducers;
    if (captures)
        *RP_PUSH(arena, archives) = NULL;
    else
        RP_TRY(rp_plan_archives(arena, arguments->operands, arguments->selection, &archives));
    RP_TRY(plan_reproducers(arena, captures ? NULL : arguments->output, archives, &reproducers));
    rp_result_writer writer;
    rp_stack_search search;
    RP_TRY(rp_result_writer_open(arena, arguments, &writer));
    RP_TRY(open_stacks(arena, arguments, &search));
    for (size_t i = 0; i < archives.count; i++) {
        rp_outcome outcome = {0};
        RP_TRY(rp_bisect_stacks(&search, archives.items[i], reproducers[i], &outcome.result));
        outcome.result->command = NULL;
        rp_result_writer_add(&writer, (rp_outcomes){&outcome, 1, 1});
    }
    if (arguments->bisect.all) rp_print_stack_matrix(writer.text.out, writer.file.results);
    rp_print_culprits(writer.text.out, writer.file.results);
    RP_TRY(rp_result_writer_close(&writer, out_status));
    if (!search.waiting) rp_journal_discard(&search.journal);
    return NULL;
}

rp_error *rp_command_bisect(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    if (arguments->engine.targets.count > 1)
        return rp_fail(RP_INVALID, "bisect takes one target at a time");
    if (arguments->capture.command.count &&
        (!arguments->bisect.stacks || arguments->operands.count))
        return rp_fail(RP_INVALID, "a command after -- needs --stacks, and goes without paths");
    if (arguments->bisect.series) return bisect_series(arena, arguments, out_status);
    if (arguments->bisect.stacks) return bisect_stacks(arena, arguments, out_status);
    return bisect_steps(arena, arguments, out_status);
}
