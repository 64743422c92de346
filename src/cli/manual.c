/* Each template in manual/ has a line "@commands", for what the tables say. */
#include "cli/manual.h"

#include "base/text.h"
#include "reprise/version.h"
#include "target/embedded.h"

#include <string.h>

typedef void command_printer(FILE *out, rp_arena *arena, const rp_command *command);

static const char *roff(rp_arena *arena, const char *text)
{
    return rp_escape(arena, rp_escape(arena, text, "\\", "\\e"), "-", "\\-");
}

static void print_man(FILE *out, rp_arena *arena, const rp_command *command)
{
    fprintf(out, ".SS \"reprise %s \\fR[\\fIoptions\\fR] \\fI%s\\fR\"\n%s.\n", command->name,
            roff(arena, command->operands), roff(arena, command->summary));
    rp_option_list options = rp_command_options(arena, command);
    RP_EACH (option, options) {
        fputs(".TP\n", out);
        if (option->letter) fprintf(out, "\\fB\\-%c\\fR, ", option->letter);
        fprintf(out, "\\fB\\-\\-%s\\fR", roff(arena, option->name));
        if (option->value) fprintf(out, " \\fI%s\\fR", roff(arena, option->value));
        fprintf(out, "\n\\&%s\n", roff(arena, option->help));
    }
    fprintf(out, ".PP\nExample:\n.RS\n.EX\n\\&%s\n.EE\n.RE\n",
            rp_escape(arena, roff(arena, command->example), "'", "\\(aq"));
}

static void print_bash(FILE *out, rp_arena *arena, const rp_command *command)
{
    fprintf(out, "        [%s]='", command->name);
    rp_option_list options = rp_command_options(arena, command);
    RP_EACH (option, options) {
        const char *value = option->value ? rp_option_offer(option) : "";
        fprintf(out, " --%s:%s", option->name, value);
        if (option->letter) fprintf(out, " -%c:%s", option->letter, value);
    }
    fputs("'\n", out);
}

/* For the inside of single quotes, and of the brackets of _arguments. */
static const char *zsh(rp_arena *arena, const char *text)
{
    return rp_escape(arena, rp_escape(arena, text, "\\[]:", "\\%c"), "'", "'\\''");
}

static void print_zsh(FILE *out, rp_arena *arena, const rp_command *command)
{
    fprintf(out, "commands+=('%s:%s')\n[[ $words[2] == %s ]] && specs=(\n", command->name,
            rp_escape(arena, command->summary, "'", "'\\''"), command->name);
    rp_option_list options = rp_command_options(arena, command);
    RP_EACH (option, options) {
        const char *rest = rp_format(arena, "[%s]", zsh(arena, option->help));
        if (option->value)
            rest = rp_format(arena, "%s:%s:'$%s'", rest, zsh(arena, option->value),
                             rp_option_offer(option));
        fprintf(out, "    '*--%s%s%s'\n", option->name, option->value ? "=" : "", rest);
        if (option->letter)
            fprintf(out, "    '%s-%c%s'\n", strchr("IDU", option->letter) ? "*" : "",
                    option->letter, rest);
    }
    fputs(")\n", out);
}

rp_error *rp_manual_print(FILE *out, const char *form, rp_commands commands)
{
    RP_SCRATCH(scratch);
    const char *template = rp_embedded_file(rp_format(scratch, "src/cli/manual/reprise.%s", form));
    if (!template) return rp_fail(RP_INVALID, "expected man, bash or zsh");
    command_printer *print = rp_same_text(form, "man")    ? print_man
                             : rp_same_text(form, "bash") ? print_bash
                                                          : print_zsh;
    if (print == print_man)
        fputs(".TH REPRISE 1 \"\" \"reprise " REPRISE_VERSION "\" \"User Commands\"\n", out);
    rp_strings lines = rp_split(scratch, template, "\n");
    RP_EACH (line, lines) {
        if (!rp_same_text(*line, "@commands"))
            fprintf(out, "%s\n", *line);
        else
            RP_EACH (command, commands)
                print(out, scratch, command);
    }
    return NULL;
}
