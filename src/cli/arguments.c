#include "cli/arguments.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/capture_hint.h"
#include "target/open.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

static const double DEFAULT_TIMEOUT = 300, HUNT_TIMEOUT = 60;

static rp_error *read_flag(rp_arena *arena, const char *text, void *field)
{
    (void)arena, (void)text;
    *(bool *)field = true;
    return NULL;
}

static rp_error *read_text(rp_arena *arena, const char *text, void *field)
{
    (void)arena;
    *(const char **)field = text;
    return *text ? NULL : rp_fail(RP_INVALID, "it is empty");
}

/* A reader of its own, so that shells offer files. */
static rp_error *read_path(rp_arena *arena, const char *text, void *field)
{
    return read_text(arena, text, field);
}

static rp_error *read_another(rp_arena *arena, const char *text, void *field)
{
    return read_text(arena, text, RP_PUSH(arena, *(rp_strings *)field));
}

static rp_error *read_whole_number(const char *text, uint64_t least, uint64_t *out_number)
{
    char *end;
    errno = 0;
    *out_number = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && *out_number >= least) return NULL;
    return rp_fail(RP_INVALID, "expected a whole number, %" PRIu64 " or more", least);
}

static rp_error *read_count(rp_arena *arena, const char *text, void *field)
{
    (void)arena;
    return read_whole_number(text, 1, field);
}

static rp_error *read_index(rp_arena *arena, const char *text, void *field)
{
    (void)arena;
    RP_TRY(read_whole_number(text, 0, field));
    return *(uint64_t *)field == RP_NONE ? rp_fail(RP_INVALID, "it is too large") : NULL;
}

static rp_error *read_positive(rp_arena *arena, const char *text, void *field)
{
    (void)arena;
    char *end;
    double number = *(double *)field = strtod(text, &end);
    if (!*end && number > 0 && isfinite(number)) return NULL;
    return rp_fail(RP_INVALID, "expected a number above 0");
}

static rp_error *read_ratio(rp_arena *arena, const char *text, void *field)
{
    rp_error *error = read_positive(arena, text, field);
    if (!error && *(double *)field >= 1) return NULL;
    rp_error_free(error);
    return rp_fail(RP_INVALID, "expected a ratio of 1 or more: 1.2 allows 20%% more time");
}

static rp_error *read_duration(rp_arena *arena, const char *text, void *field)
{
    static const char units[] = "smhd";
    static const double seconds[] = {1, 60, 3600, 86400};
    size_t digits = strspn(text, "0123456789.");
    const char *unit = text[digits] && !text[digits + 1] ? strchr(units, text[digits]) : NULL;
    rp_error *error = read_positive(arena, rp_copy(arena, text, digits), field);
    if (!error && unit) *(double *)field *= seconds[unit - units];
    if (!error && unit) return NULL;
    rp_error_free(error);
    return rp_fail(RP_INVALID, "expected a time with its unit, such as 90s, 10m, 1.5h or 2d");
}

/* JSON keeps no larger one. */
static rp_error *read_seed(rp_arena *arena, const char *text, void *field)
{
    RP_TRY(read_index(arena, text, field));
    return *(uint64_t *)field >> 53 ? rp_fail(RP_INVALID, "it must be below 2^53") : NULL;
}

static rp_error *read_bytes(rp_arena *arena, const char *text, void *field)
{
    static const char units[] = "KMGT";
    size_t digits = strspn(text, "0123456789");
    const char *unit = text[digits] ? strchr(units, toupper((unsigned char)text[digits])) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    uint64_t *bytes = field;
    rp_error *error = read_whole_number(rp_copy(arena, text, digits), 1, bytes);
    bool sound = !error && !text[digits + (unit != NULL)] && *bytes <= UINT64_MAX >> shift;
    rp_error_free(error);
    *bytes <<= shift;
    return sound ? NULL : rp_fail(RP_INVALID, "expected bytes, or a size such as 512M or 8G");
}

static rp_error *read_shard(rp_arena *arena, const char *text, void *field)
{
    (void)arena;
    return rp_shard_parse(text, field) ? NULL
                                       : rp_fail(RP_INVALID, "expected I/N, with I from 0 to N-1");
}

static rp_error *read_command(rp_arena *arena, const char *text, void *field)
{
    wordexp_t expansion;
    if (wordexp(text, &expansion, WRDE_NOCMD | WRDE_UNDEF))
        return rp_fail(RP_INVALID, "expected one command, quoted as in a shell, with no pipe, "
                                   "redirection, substituted command or unset variable");
    rp_strings *words = field;
    words->count = 0;
    for (size_t i = 0; i < expansion.we_wordc; i++)
        *RP_PUSH(arena, *words) = rp_format(arena, "%s", expansion.we_wordv[i]);
    wordfree(&expansion);
    return words->count ? NULL : rp_fail(RP_INVALID, "it is empty");
}

static rp_error *read_targets(rp_arena *arena, const char *text, void *field)
{
    rp_strings names = rp_split(arena, text, ", ");
    RP_EACH (name, names) {
        RP_TRY(rp_target_check_name(*name));
        rp_strings_intern(arena, field, *name);
    }
    return names.count ? NULL : rp_fail(RP_INVALID, "it names no target");
}

static rp_error *read_size(rp_arena *arena, const char *text, void *field)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text) return rp_fail(RP_INVALID, "expected NAME=N");
    rp_sizes *sizes = field;
    const char *name = rp_copy(arena, text, (size_t)(equals - text));
    RP_EACH (size, *sizes)
        if (rp_same_text(size->name, name)) return rp_fail(RP_INVALID, "%s is given twice", name);
    rp_size *size = RP_PUSH(arena, *sizes);
    size->name = name;
    return read_whole_number(equals + 1, 0, &size->value);
}

static rp_error *read_rule(rp_arena *arena, const char *text, void *field)
{
    return rp_rule_change_parse(arena, text, RP_PUSH(arena, *(rp_rule_changes *)field));
}

static rp_error *read_window(rp_arena *arena, const char *text, void *field)
{
    const char *colon = strchr(text, ':');
    if (!colon) return rp_fail(RP_INVALID, "expected A:B, for the launches from A and before B");
    rp_window *window = field;
    *window = (rp_window){.given = true, .end = UINT64_MAX};
    if (colon > text)
        RP_TRY(read_whole_number(rp_copy(arena, text, (size_t)(colon - text)), 0, &window->first));
    return colon[1] ? read_whole_number(colon + 1, RP_MAX(window->first + 1, window->first),
                                        &window->end)
                    : NULL;
}

static rp_error *read_folder(rp_arena *arena, const char *text, void *field)
{
    rp_strings names = {0};
    rp_error *error = rp_folder_names(arena, text, &names);
    if (error) error->code = RP_INVALID;
    RP_TRY(error);
    return read_another(arena, text, &((rp_option_reader *)field)->include_folders);
}

static rp_error *read_definition(rp_arena *arena, const char *text, void *field)
{
    return rp_option_read(arena, field, rp_format(arena, "-D%s", *text ? text : "="));
}

static rp_error *read_undefinition(rp_arena *arena, const char *text, void *field)
{
    return rp_option_read(arena, field, rp_format(arena, "-U%s", *text ? text : "="));
}

#define FIELD(member) offsetof(rp_arguments, member)

static const rp_option OPTIONS[] = {
    {"output", 'o', "PATH", read_path, FIELD(output), "where to write"},
    {"kernel", 0, "NAME", read_text, FIELD(init.kernel),
     "such as scale or 'reduce<float, 256>'; by default the first"},
    {"list", 0, NULL, read_flag, FIELD(init.only_lists), "list the kernels, and write nothing"},
    {"include", 'I', "FOLDER", read_folder, FIELD(init.options), "look for headers there too"},
    {"define", 'D', "MACRO", read_definition, FIELD(init.options), "NAME, or NAME=VALUE"},
    {"undefine", 'U', "NAME", read_undefinition, FIELD(init.options),
     "say that a macro is not defined"},
    {"against", 0, "PATH", read_path, FIELD(against),
     "the earlier archives, of programs or of captures; report: the earlier results"},
    {"target", 0, "LIST", read_targets, FIELD(engine.targets),
     "of ref, cpu, hip[:N], cuda[:N]; by default the first GPU, else cpu"},
    {"size", 0, "NAME=N", read_size, FIELD(sizes), "the value of one of the program's sizes"},
    {"rule", 0, "GLOB={...}", read_rule, FIELD(engine.rules), "a type and a tolerance for outputs"},
    {"force", 0, NULL, read_flag, FIELD(engine.force),
     "replace an archive whose goldens would be lost; admit what nothing vouches for"},
    {"launches", 0, "A:B", read_window, FIELD(capture.launches),
     "capture only the launches from A and before B, counted from 0"},
    {"kernels", 0, "GLOB", read_text, FIELD(capture.kernels),
     "capture only the kernels whose linked names match"},
    {"max-size", 0, "BYTES", read_bytes, FIELD(capture.max_size),
     "end a capture at this size before compression; takes K, M, G or T"},
    {"no-calls", 0, NULL, read_flag, FIELD(capture.without_calls),
     "capture the steps alone, without the calls that they lie in"},
    {"calls", 0, NULL, read_flag, FIELD(lists_calls),
     "show the tree of calls; or extract those of libraries"},
    {"call", 0, "N", read_index, FIELD(call), "run as far as this call, and write its tensors"},
    {"repeat", 0, "N", read_count, FIELD(engine.repeats), "runs of each case on each target"},
    {"for", 0, "TIME", read_duration, FIELD(duration),
     "go on for this long, such as 90s, 10m or 1h"},
    {"seed", 0, "N", read_seed, FIELD(hunt.seed), "picks the kernels; by default a new one"},
    {"count", 0, "N", read_count, FIELD(hunt.count), "stop after this many kernels"},
    {"timeout", 0, "SECONDS", read_positive, FIELD(engine.worker.timeout),
     "for one step; by default 300, and in a hunt 60"},
    {"max-slowdown", 0, "RATIO", read_ratio, FIELD(engine.max_slowdown),
     "fail a step that takes this many times its golden's time"},
    {"filter", 0, "GLOB", read_another, FIELD(selection.filters), "only the cases that match"},
    {"exclude", 0, "GLOB", read_another, FIELD(selection.excludes), "not the cases that match"},
    {"exact", 0, NULL, read_flag, FIELD(policy.exact), "drift and close fail"},
    {"strict", 0, NULL, read_flag, FIELD(policy.strict),
     "unchecked and skipped fail, unless the program asked"},
    {"skip-broken", 0, NULL, read_flag, FIELD(policy.skip_broken),
     "compile errors and invalid input exit with 125, for git bisect run"},
    {"stored-binary", 0, NULL, read_flag, FIELD(engine.stored_binary),
     "run the code that the golden ran; compile nothing, and call no library"},
    {"no-cache", 0, NULL, read_flag, FIELD(engine.worker.target.no_cache), "always compile"},
    {"trace", 0, NULL, read_flag, FIELD(engine.worker.target.trace),
     "print each driver call on standard error"},
    {"stacks", 0, "FILE", read_path, FIELD(bisect.stacks), "the stacks to search, oldest first"},
    {"all", 0, NULL, read_flag, FIELD(bisect.all), "run every stack, and print the matrix"},
    {"series", 0, NULL, read_flag, FIELD(bisect.series),
     "the paths are recordings of one program, oldest first"},
    {"good-env", 0, "NAME=VALUE", read_another, FIELD(bisect.good_environment),
     "a variable of a stack that still works; NAME alone unsets it"},
    {"jobs", 0, "N", read_count, FIELD(jobs), "the most cases at once, for each rank"},
    {"memory", 0, "SIZE", read_bytes, FIELD(memory),
     "of the host, for the cases that run at once; by default half of it"},
    {"shard", 0, "I/N", read_shard, FIELD(shard), "only part I of N, from 0; `report` merges them"},
    {"launcher", 0, "COMMAND", read_command, FIELD(launcher),
     "run on the ranks that this starts, such as 'srun -n 64'"},
    {"mpi-launcher", 0, "COMMAND", read_command, FIELD(engine.worker.ranks.words),
     "starts the ranks of a distributed FFT, such as 'mpirun -n 4'"},
    {"work-dir", 0, "FOLDER", read_path, FIELD(engine.worker.ranks.folder),
     "one that all ranks can write to; by default the current one"},
    {"every-device", 0, NULL, read_flag, FIELD(every_device),
     "run every case on every device, and name those that disagree"},
    {"resume", 0, "FILE", read_path, FIELD(resume),
     "keep the results in this JSON that still hold"},
    {"only-failed", 0, "FILE", read_path, FIELD(only_failed),
     "only the cases that failed in this JSON"},
    {"json", 0, "FILE", read_path, FIELD(reports[RP_FORMAT_JSON]),
     "write JSON there too; - is standard output"},
    {"junit", 0, "FILE", read_path, FIELD(reports[RP_FORMAT_JUNIT]),
     "write JUnit XML there, for a CI system"},
    {"html", 0, "FILE", read_path, FIELD(reports[RP_FORMAT_HTML]),
     "write a page there, for people"},
    {"help", 'h', NULL, read_flag, FIELD(help), "show this"},
};

enum { FIRST_CODE = 256 };

static bool takes(const rp_command *command, const rp_option *option)
{
    return option->letter == 'h' || rp_is_listed(option->name, command->options);
}

static const rp_option *find_option(int code)
{
    for (size_t i = 0; i < RP_COUNT(OPTIONS); i++)
        if (code == FIRST_CODE + (int)i || (code && code == OPTIONS[i].letter)) return &OPTIONS[i];
    return NULL;
}

static rp_error *read_option(rp_arena *arena, const rp_command *command, int code, const char *word,
                             rp_arguments *arguments)
{
    const rp_option *option = find_option(code);
    if (code == '?' && optopt >= FIRST_CODE)
        return rp_fail(RP_INVALID, "--%s takes no value", find_option(optopt)->name);
    if (code == ':') return rp_fail(RP_INVALID, "%s needs a value", word);
    /* A name cut short would stop working once another option begins the same way. */
    if (option && code >= FIRST_CODE && strcspn(word + 2, "=") != strlen(option->name))
        option = NULL;
    if (!option) return rp_fail(RP_INVALID, "unknown option %s", word);
    if (!takes(command, option))
        return rp_fail(RP_INVALID, "%s does not take --%s", command->name, option->name);
    *RP_PUSH(arena, arguments->given) =
        (rp_pair){.name = option->name, .value = option->value ? optarg : NULL};
    return rp_wrap(option->read(arena, optarg, (char *)arguments + option->field), "--%s '%s'",
                   option->name, optarg);
}

rp_error *rp_arguments_parse(rp_arena *arena, const rp_command *command, int argc, char **argv,
                             rp_arguments *out_arguments)
{
    struct option table[RP_COUNT(OPTIONS) + 1] = {{0}};
    for (size_t i = 0; i < RP_COUNT(OPTIONS); i++)
        table[i] =
            (struct option){OPTIONS[i].name, OPTIONS[i].value ? required_argument : no_argument,
                            NULL, FIRST_CODE + (int)i};
    rp_arguments arguments = {
        .kind = command->kind,
        .command = command->name,
        .words = {(const char **)argv, (size_t)argc, (size_t)argc},
        .call = RP_NONE,
        .shard.count = 1,
        .hunt.seed = RP_NONE,
        .engine.worker.timeout = command->kind == RP_COMMAND_HUNT ? HUNT_TIMEOUT : DEFAULT_TIMEOUT};
    /* The leading - keeps the arguments in order, and gives each operand the code 1. */
    for (int at = 1, code; (code = getopt_long(argc, argv, "-:ho:I:D:U:", table, NULL)) != -1;
         at = optind) {
        rp_error *error = NULL;
        if (code == 1)
            *RP_PUSH(arena, arguments.operands) = optarg;
        else
            error = read_option(arena, command, code, argv[at], &arguments);
        /* The words after an application are its own, so the hint cannot wait for the last. */
        size_t operands = arguments.operands.count;
        if (command->kind == RP_COMMAND_RECORD && (error ? operands : code == 1 && operands == 1))
            error = rp_hint_at_capture(arguments.operands.items[0], error);
        RP_TRY(error);
    }
    bool captures = rp_is_listed("launches", command->options);
    for (int i = optind; i < argc; i++)
        *RP_PUSH(arena, *(captures ? &arguments.capture.command : &arguments.operands)) = argv[i];

    size_t count = arguments.operands.count;
    if (!arguments.help && !arguments.capture.command.count && count < command->least_operands)
        return rp_fail(RP_INVALID, "%s needs %s", command->name, command->operands);
    if (!arguments.help && count > command->most_operands)
        return rp_fail(RP_INVALID, "%s: unexpected argument %s", command->name,
                       arguments.operands.items[command->most_operands]);
    if (arguments.launcher.count && arguments.engine.worker.ranks.words.count)
        return rp_fail(RP_INVALID, "--mpi-launcher goes without --launcher, whose ranks would each "
                                   "start more; divide the cases with --shard");
    arguments.engine.policy = arguments.policy;
    *out_arguments = arguments;
    return NULL;
}

rp_option_list rp_command_options(rp_arena *arena, const rp_command *command)
{
    rp_option_list options = {0};
    for (const rp_option *row = OPTIONS; row < OPTIONS + RP_COUNT(OPTIONS); row++)
        if (takes(command, row)) *RP_PUSH(arena, options) = *row;
    return options;
}

const char *rp_option_offer(const rp_option *option)
{
    return option->read == read_targets                               ? "targets"
           : option->read == read_path || option->read == read_folder ? "files"
                                                                      : "nothing";
}

void rp_command_print_help(FILE *out, const rp_command *command)
{
    RP_SCRATCH(scratch);
    fprintf(out, "usage: reprise %s [options] %s\n\n%s\n\n", command->name, command->operands,
            command->summary);
    rp_option_list options = rp_command_options(scratch, command);
    RP_EACH (option, options) {
        const char *letter = option->letter ? rp_format(scratch, "-%c, ", option->letter) : "";
        fprintf(out, "  %-22s %s\n",
                rp_format(scratch, "%s--%s %s", letter, option->name,
                          option->value ? option->value : ""),
                option->help);
    }
    fprintf(out, "\nexample: %s\n", command->example);
}

bool rp_arguments_test_one_target(const rp_arguments *arguments)
{
    rp_strings targets = arguments->engine.targets;
    return targets.count <= 1 && rp_strings_find(targets, "ref") == targets.count;
}
