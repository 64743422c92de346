#include "cli/reproduce.h"

#include "base/text.h"
#include "target/open.h"
#include "target/stack.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The options that bear on a verdict, other than the target and the sizes. */
static const char CARRIED[] = "against rule repeat timeout max-slowdown exact strict stored-binary "
                              "no-cache stacks good-env";
/* With these, a target's number means the same device again. */
static const char *const DEVICE_VARIABLES[] = {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                               "ROCR_VISIBLE_DEVICES"};

typedef struct {
    rp_arena *arena;
    const char *command;
    rp_strings words; /* quoted */
} line;

static const char *quote(rp_arena *arena, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    if (*word && *word != '=' && !word[strspn(word, plain)]) return word;
    return rp_format(arena, "'%s'", rp_escape(arena, word, "'", "'\\%c'"));
}

static void add(line *self, const char *word)
{
    *RP_PUSH(self->arena, self->words) = quote(self->arena, word);
}

static void add_path(line *self, const char *path)
{
    add(self, *path == '-' ? rp_format(self->arena, "./%s", path) : path);
}

static void add_option(line *self, const char *name, const char *value)
{
    add(self, rp_format(self->arena, "--%s", name));
    if (value) add(self, value);
}

static void add_filter(line *self, const char *name)
{
    add_option(self, "filter", rp_escape(self->arena, name, "*?[\\", "\\%c"));
}

static void add_variable(line *self, const char *name, const char *value)
{
    if (!value) return;
    *RP_PUSH(self->arena, self->words) =
        rp_format(self->arena, "%s=%s", name, quote(self->arena, value));
}

static line begin(rp_arena *arena, const char *command, const json_t *result)
{
    line self = {arena, command, {0}};
    if (rp_json_get_text(result, "target") && !rp_same_text(command, "diff")) {
        rp_pairs variables = rp_stack_begin(arena, NULL).environment;
        RP_EACH (variable, variables)
            add_variable(&self, variable->name, variable->value);
        for (size_t i = 0; i < RP_COUNT(DEVICE_VARIABLES); i++)
            add_variable(&self, DEVICE_VARIABLES[i], getenv(DEVICE_VARIABLES[i]));
    }
    add(&self, "reprise");
    add(&self, command);
    return self;
}

static void finish(line *self, const rp_arguments *arguments, json_t *result)
{
    const char *target = rp_json_get_text(result, "target");
    if (target && !rp_same_text(target, RP_DEFAULT_TARGET)) add_option(self, "target", target);
    bool takes_rules = !rp_same_text(self->command, "replay");
    RP_EACH (option, arguments->given)
        if (rp_is_listed(option->name, CARRIED) &&
            (takes_rules || !rp_same_text(option->name, "rule")))
            add_option(self, option->name, option->value);
    rp_json_set_text(result, "command", rp_join(self->arena, self->words, " "));
}

static bool needs_command(const json_t *result)
{
    bool plain = rp_result_verdict(result) == RP_VERDICT_IDENTICAL;
    return (!plain || json_object_get(result, "found")) && !json_object_get(result, "command");
}

static bool was_given(const rp_arguments *arguments, const char *name)
{
    RP_EACH (option, arguments->given)
        if (rp_same_text(option->name, name)) return true;
    return false;
}

/* Running it again should change no archive, but only the commands that store take --rule. */
static const char *harmless_command(const rp_arguments *arguments, const char *instead)
{
    bool stores =
        rp_same_text(arguments->command, "record") || rp_same_text(arguments->command, "accept");
    return stores && !was_given(arguments, "rule") ? instead : arguments->command;
}

rp_outcomes rp_reproduce_program(const rp_arguments *arguments, const rp_planned *planned,
                                 rp_outcomes outcomes)
{
    RP_EACH (outcome, outcomes) {
        if (!needs_command(outcome->result)) continue;
        RP_SCRATCH(scratch);
        const char *command = harmless_command(arguments, "check");
        line self = begin(scratch, command, outcome->result);
        add_path(&self, planned->token ? planned->token : planned->path);
        if (planned->file && rp_program_file_case_count(planned->file) > 1)
            add_filter(&self, planned->name);
        RP_EACH (size, arguments->sizes)
            if (planned->file && rp_program_file_has_size(planned->file, size->name))
                add_option(&self, "size",
                           rp_format(scratch, "%s=%" PRIu64, size->name, size->value));
        if (rp_same_text(command, "record"))
            add_option(&self, "output", rp_json_get_text(outcome->result, "archive"));
        finish(&self, arguments, outcome->result);
    }
    return outcomes;
}

/* A search through a series, today's programs or an application has no smaller form. */
static void repeat_search(const rp_arguments *arguments, json_t *result)
{
    RP_SCRATCH(scratch);
    line self = begin(scratch, arguments->command, result);
    RP_EACH (operand, arguments->operands)
        add_path(&self, *operand);
    RP_EACH (option, arguments->given)
        if (!rp_is_listed(option->name, "output json junit html"))
            add_option(&self, option->name, option->value);
    if (arguments->capture.command.count) add(&self, "--");
    RP_EACH (word, arguments->capture.command)
        add(&self, *word);
    rp_json_set_text(result, "command", rp_join(scratch, self.words, " "));
}

static void add_diff_operands(line *self, rp_strings sides, const json_t *result)
{
    const char *name = rp_json_get_text(result, "name");
    add_path(self, sides.items[0]);
    add_path(self, sides.items[1]);
    if (name && rp_is_folder(sides.items[0]) && rp_is_folder(sides.items[1]))
        add_filter(self, name);
}

void rp_reproduce_archive(const rp_arguments *arguments, json_t *result)
{
    const char *archive = rp_json_get_text(result, "archive"), *command = arguments->command;
    if (!needs_command(result) || rp_same_text(command, "report")) return;
    if (rp_same_text(command, "bisect") &&
        (arguments->bisect.series || arguments->against || arguments->capture.command.count)) {
        repeat_search(arguments, result);
        return;
    }
    if (!archive) return;
    RP_SCRATCH(scratch);
    /* A capture's rules are in its archive by now. */
    command = rp_same_text(command, "record") ? "replay" : harmless_command(arguments, "replay");
    line self = begin(scratch, command, result);
    if (rp_same_text(command, "diff"))
        add_diff_operands(&self, arguments->operands, result);
    else
        add_path(&self, archive);
    finish(&self, arguments, result);
}
