#include "cli/commands/commands.h"

#include "base/text.h"
#include "cli/batch/coordinator.h"
#include "cli/capture_hint.h"
#include "cli/reproduce.h"
#include "ops/token.h"
#include "program/names.h"
#include "workflow/against.h"
#include "workflow/record.h"

const char *rp_archive_in(rp_arena *arena, const char *folder, const char *name)
{
    return rp_archive_spelling(
        arena, rp_path_join(arena, folder, rp_format(arena, "%s" RP_ARCHIVE_SUFFIX, name)));
}

typedef struct {
    rp_planned_cases cases;
    const rp_arguments *arguments;
} program_batch;

static rp_outcomes run_program(const void *context, rp_arena *arena, rp_engine *engine,
                               const rp_job *job)
{
    const program_batch *self = context;
    const rp_planned *planned = &self->cases.items[job->number];
    rp_outcomes outcomes = self->arguments->against
                               ? rp_check_against(arena, engine, planned, job->path)
                               : rp_record(arena, engine, planned, job->path);
    return rp_reproduce_program(self->arguments, planned, outcomes);
}

/* `place` is an archive, a folder of them, or NULL. */
static rp_error *run_programs(rp_arena *arena, const rp_arguments *arguments,
                              rp_planned_cases cases, const char *place, bool is_folder,
                              int *out_status)
{
    program_batch context = {cases, arguments};
    rp_batch batch = {.makes_goldens = arguments->output, .run = run_program, .context = &context};
    RP_EACH (planned, cases)
        *RP_PUSH(arena, batch.jobs) =
            (rp_job){.path = is_folder ? rp_archive_in(arena, place, planned->name) : place,
                     .name = planned->name,
                     .spans_devices = rp_token_spans_devices(planned->token)};
    return rp_batch_run(arena, arguments, batch, out_status);
}

static rp_error *check_names_differ(rp_arena *arena, rp_planned_cases cases)
{
    rp_names *firsts = rp_names_new(arena);
    RP_EACH (planned, cases) {
        const rp_planned *first = rp_names_find(firsts, planned->name);
        if (first && !planned->unreadable && !first->unreadable)
            return rp_fail(RP_INVALID, "%s and %s are both named %s, and would share an archive",
                           first->path, planned->path, planned->name);
        if (!first) rp_names_set(firsts, planned->name, planned);
    }
    return NULL;
}

static rp_error *check_destination(rp_arena *arena, const char *output, rp_planned_cases cases,
                                   bool *out_is_folder)
{
    *out_is_folder = rp_is_folder(output) || rp_ends_with(output, "/");
    if (cases.count > 1 && !*out_is_folder && rp_has_archive_suffix(output)) {
        if (cases.items->unreadable)
            return rp_fail(RP_INVALID, "%s (" RP_CAPTURE_HINT ")", cases.items->unreadable);
        return rp_fail(RP_INVALID, "there are %zu cases, so -o needs a folder, not %s", cases.count,
                       output);
    }
    *out_is_folder |= cases.count > 1;
    return check_names_differ(arena, cases);
}

static rp_error *refuse_capture_options(const rp_arguments *arguments)
{
    RP_EACH (option, arguments->given)
        if (rp_is_listed(option->name, "launches kernels max-size no-calls"))
            return rp_fail(RP_INVALID, "--%s needs a command after --", option->name);
    return NULL;
}

rp_error *rp_command_record(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    const char *output = arguments->output;
    if (!output)
        return rp_fail(RP_INVALID, "record needs -o OUT" RP_ARCHIVE_SUFFIX " or -o FOLDER");
    if (arguments->capture.command.count) return rp_command_capture(arena, arguments, out_status);
    RP_TRY(refuse_capture_options(arguments));
    rp_planned_cases cases;
    bool into_folder;
    RP_TRY(rp_plan_programs(arena, arguments->operands, arguments->sizes, arguments->selection,
                            &cases));
    RP_TRY(check_destination(arena, output, cases, &into_folder));
    return run_programs(arena, arguments, cases, output, into_folder, out_status);
}

/* Of a file with several cases, the archive stands for the one of its name. Any other file was
 * asked for, and must not pass by being left out. */
static rp_error *keep_archives_case(rp_arena *arena, const char *path, rp_planned_cases *cases)
{
    rp_case it;
    RP_TRY(rp_case_open(arena, path, &it));
    const char *file = NULL;
    RP_EACH (planned, *cases)
        if (rp_same_text(planned->name, it.name)) file = planned->path;
    size_t kept = 0;
    RP_EACH (planned, *cases)
        if (!rp_same_text(planned->path, file) || rp_same_text(planned->name, it.name))
            cases->items[kept++] = *planned;
    cases->count = kept;
    return NULL;
}

rp_error *rp_plan_against(rp_arena *arena, const rp_arguments *arguments,
                          rp_planned_cases *out_cases)
{
    const char *against = arguments->against;
    RP_TRY(rp_plan_programs(arena, arguments->operands, arguments->sizes, arguments->selection,
                            out_cases));
    if (!against || rp_is_folder(against) || out_cases->count < 2) return NULL;
    return keep_archives_case(arena, against, out_cases);
}

/* A folder with no archive may have the name of a token. */
static bool names_archives(const char *operand)
{
    RP_SCRATCH(scratch);
    rp_strings found = {0};
    if (!rp_is_folder(operand)) return rp_has_archive_suffix(operand);
    rp_error_free(
        rp_plan_archives(scratch, (rp_strings){&operand, 1, 1}, (rp_selection){0}, &found));
    return found.count;
}

static rp_error *check_calls(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    bool captures = arguments->capture.command.count;
    RP_EACH (option, arguments->given)
        if (rp_is_listed(option->name, "size max-slowdown") ||
            (!captures && rp_same_text(option->name, "repeat")))
            return rp_fail(RP_INVALID, "a check of calls goes without --%s", option->name);
    if (captures) return rp_command_check_application(arena, arguments, out_status);
    return (arguments->against ? rp_command_check_pairs
                               : rp_command_check_archives)(arena, arguments, out_status);
}

rp_error *rp_command_check(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    const char *against = arguments->against;
    if (arguments->capture.command.count) return check_calls(arena, arguments, out_status);
    RP_TRY(refuse_capture_options(arguments));
    size_t archives = 0;
    RP_EACH (operand, arguments->operands)
        archives += names_archives(*operand);
    if (archives == arguments->operands.count) return check_calls(arena, arguments, out_status);
    if (arguments->engine.max_slowdown > 0 && !against)
        return rp_fail(RP_INVALID, "--max-slowdown needs --against, for the times to compare with");
    bool in_folder = against && rp_is_folder(against);
    rp_planned_cases cases;
    RP_TRY(rp_plan_against(arena, arguments, &cases));
    return run_programs(arena, arguments, cases, against, in_folder, out_status);
}
