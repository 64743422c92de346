#include "cli/reproduce.h"

#include "base/text.h"
#include "target/open.h"
#include "target/stack.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The options that bear on a verdict, other than the target and the sizes. */
#define CARRIED                                                                                    \
    "against rule repeat timeout max-slowdown exact strict stored-binary no-cache stacks "         \
    "good-env mpi-launcher work-dir"
/* With these, a target's number means the same device again. */
static const char *const DEVICE_VARIABLES[] = {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                               "ROCR_VISIBLE_DEVICES"};

typedef struct {
    rp_arena *arena;
    rp_command_kind kind;
    rp_strings words; /* quoted */
} command_line;

static const char *quote(rp_arena *arena, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    if (*word && *word != '=' && !word[strspn(word, plain)]) return word;
    return rp_format(arena, "'%s'", rp_escape(arena, word, "'", "'\\%c'"));
}

static void add(command_line *self, const char *word)
{
    *RP_PUSH(self->arena, self->words) = quote(self->arena, word);
}

static void add_path(command_line *self, const char *path)
{
    add(self, *path == '-' ? rp_format(self->arena, "./%s", path) : path);
}

static void add_option(command_line *self, const char *name, const char *value)
{
    add(self, rp_format(self->arena, "--%s", name));
    if (value) add(self, value);
}

static void add_filter(command_line *self, const char *name)
{
    add_option(self, "filter", rp_escape(self->arena, name, "*?[\\", "\\%c"));
}

static void add_variable(command_line *self, const char *name, const char *value)
{
    if (!value) return;
    *RP_PUSH(self->arena, self->words) =
        rp_format(self->arena, "%s=%s", name, quote(self->arena, value));
}

/* `kind` is the command that was given, or `check` or `replay` in its place. */
static command_line begin(rp_arena *arena, const rp_arguments *arguments, rp_command_kind kind,
                          const rp_result *result)
{
    command_line self = {arena, kind, {0}};
    if (result->target && kind != RP_COMMAND_DIFF) {
        rp_pairs variables = rp_stack_begin(arena, NULL).environment;
        RP_EACH (variable, variables)
            add_variable(&self, variable->name, variable->value);
        for (size_t i = 0; i < RP_COUNT(DEVICE_VARIABLES); i++)
            add_variable(&self, DEVICE_VARIABLES[i], getenv(DEVICE_VARIABLES[i]));
    }
    add(&self, "reprise");
    add(&self, kind == RP_COMMAND_CHECK    ? "check"
               : kind == RP_COMMAND_REPLAY ? "replay"
                                           : arguments->command);
    return self;
}

static void finish(command_line *self, const rp_arguments *arguments, rp_result *result)
{
    const char *target = result->target;
    if (target && !rp_same_text(target, RP_DEFAULT_TARGET)) add_option(self, "target", target);
    bool takes_rules = self->kind != RP_COMMAND_REPLAY;
    RP_EACH (option, arguments->given)
        if (rp_is_listed(option->name,
                         arguments->kind == RP_COMMAND_REPLAY ? CARRIED " for" : CARRIED) &&
            (takes_rules || !rp_same_text(option->name, "rule")))
            add_option(self, option->name, option->value);
    result->command = rp_join(result->arena, self->words, " ");
}

static bool needs_command(const rp_result *result)
{
    return (result->verdict != RP_VERDICT_IDENTICAL || result->finding.found) && !result->command;
}

/* Running it again should change no archive, but only the commands that store take --rule. */
static rp_command_kind harmless_command(const rp_arguments *arguments, rp_command_kind instead)
{
    bool stores = arguments->kind == RP_COMMAND_RECORD || arguments->kind == RP_COMMAND_ACCEPT;
    return stores && !arguments->engine.rules.count ? instead : arguments->kind;
}

rp_outcomes rp_reproduce_program(const rp_arguments *arguments, const rp_planned *planned,
                                 rp_outcomes outcomes)
{
    RP_EACH (outcome, outcomes) {
        if (!needs_command(outcome->result)) continue;
        RP_SCRATCH(scratch);
        rp_command_kind kind = harmless_command(arguments, RP_COMMAND_CHECK);
        command_line self = begin(scratch, arguments, kind, outcome->result);
        add_path(&self, planned->token ? planned->token : planned->path);
        if (planned->file && rp_program_file_case_count(planned->file) > 1)
            add_filter(&self, planned->name);
        RP_EACH (size, arguments->sizes)
            if (planned->file && rp_program_file_has_size(planned->file, size->name))
                add_option(&self, "size",
                           rp_format(scratch, "%s=%" PRIu64, size->name, size->value));
        if (kind == RP_COMMAND_RECORD) add_option(&self, "output", outcome->result->archive);
        finish(&self, arguments, outcome->result);
    }
    return outcomes;
}

/* A search through a series, today's programs or an application has no smaller form. */
static void repeat_search(const rp_arguments *arguments, rp_result *result)
{
    RP_SCRATCH(scratch);
    command_line self = begin(scratch, arguments, arguments->kind, result);
    RP_EACH (operand, arguments->operands)
        add_path(&self, *operand);
    RP_EACH (option, arguments->given)
        if (!rp_is_listed(option->name, "output json junit html"))
            add_option(&self, option->name, option->value);
    if (arguments->capture.command.count) add(&self, "--");
    RP_EACH (word, arguments->capture.command)
        add(&self, *word);
    result->command = rp_join(result->arena, self.words, " ");
}

static void add_diff_operands(command_line *self, rp_strings sides, const rp_result *result)
{
    add_path(self, sides.items[0]);
    add_path(self, sides.items[1]);
    if (rp_is_folder(sides.items[0]) && rp_is_folder(sides.items[1]))
        add_filter(self, result->name);
}

/* The result of an archive that the later folder lacks has the baseline's path. */
static void add_lacking(command_line *self, const char *later, const rp_result *result)
{
    add_path(self, later);
    if (rp_is_folder(later)) add_filter(self, result->name);
}

/* Only the application can bring the code that today's libraries and compilers would give it. */
static void offer_new_capture(rp_result *result)
{
    RP_EACH (untested, result->untested) {
        command_line self = {.arena = result->arena};
        if (untested->command || !result->archive) continue;
        add_path(&self, result->archive);
        untested->command =
            rp_format(result->arena, "reprise check --against %s -- COMMAND", *self.words.items);
    }
}

void rp_reproduce_archive(const rp_arguments *arguments, rp_result *result)
{
    rp_command_kind kind = arguments->kind;
    offer_new_capture(result);
    if (!needs_command(result)) return;
    if ((kind == RP_COMMAND_BISECT && (arguments->bisect.series || arguments->against)) ||
        (kind != RP_COMMAND_RECORD && arguments->capture.command.count)) {
        repeat_search(arguments, result);
        return;
    }
    if (!result->archive) return;
    RP_SCRATCH(scratch);
    /* A capture's rules are in its archive by now. */
    kind = kind == RP_COMMAND_RECORD || kind == RP_COMMAND_HUNT
               ? RP_COMMAND_REPLAY
               : harmless_command(arguments, RP_COMMAND_REPLAY);
    command_line self = begin(scratch, arguments, kind, result);
    if (kind == RP_COMMAND_DIFF)
        add_diff_operands(&self, arguments->operands, result);
    else if (kind == RP_COMMAND_CHECK && rp_same_text(result->archive, result->finding.baseline))
        add_lacking(&self, arguments->operands.items[0], result);
    else
        add_path(&self, result->archive);
    finish(&self, arguments, result);
}
