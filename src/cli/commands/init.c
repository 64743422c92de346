#include "cli/commands/commands.h"

#include "base/file.h"
#include "report/terminal.h"
#include "workflow/init/init.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The path from a folder to what `path` names. One that is absolute stays so. */
static const char *path_from(rp_arena *arena, const char *folder, const char *path)
{
    if (*path == '/' || rp_same_file(folder, ".")) return path;
    rp_strings from = rp_split(arena, rp_path_resolve(arena, folder), "/");
    rp_strings to = rp_split(arena, rp_path_resolve(arena, "."), "/"),
               steps = rp_split(arena, path, "/");
    /* The source's own name stays, even if it is a link, since headers are looked for beside it. */
    size_t climbed = 0, common = 0;
    for (; climbed < steps.count && rp_is_listed(steps.items[climbed], ". .."); climbed++)
        to.count -= to.count && steps.items[climbed][1];
    for (size_t i = climbed; i < steps.count; i++)
        *RP_PUSH(arena, to) = steps.items[i];
    while (common < RP_MIN(from.count, to.count) &&
           rp_same_text(from.items[common], to.items[common]))
        common++;
    rp_strings parts = {0};
    for (size_t i = common; i < from.count; i++)
        *RP_PUSH(arena, parts) = "..";
    for (size_t i = common; i < to.count; i++)
        *RP_PUSH(arena, parts) = to.items[i];
    return parts.count ? rp_join(arena, parts, "/") : ".";
}

static rp_error *write_new_file(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST)
        return rp_fail(RP_INVALID,
                       "%s exists, and init replaces nothing; name another file with -o", path);
    if (fd < 0) return rp_fail_errno(RP_INVALID, "%s", path);
    rp_error *error = rp_write_at(fd, text, strlen(text), 0);
    if (close(fd) && !error) error = rp_fail_errno(RP_FAILED, "closing it");
    if (error) unlink(path);
    return rp_wrap(error, "%s", path);
}

static void print_kernels(FILE *out, const rp_kernel_list *list)
{
    int width = 0;
    RP_EACH (kernel, list->kernels)
        width = RP_MAX(width, (int)strlen(kernel->place));
    RP_EACH (kernel, list->kernels)
        rp_print_line(out, "%-*s  %s", width, kernel->place, kernel->description);
}

static const char *destination(rp_arena *arena, const rp_arguments *arguments,
                               const rp_kernel_list *list)
{
    const char *output = arguments->output;
    bool is_one_of_several = arguments->init.kernel && list->kernels.count > 1;
    const char *name =
        rp_format(arena, "%s.yaml",
                  is_one_of_several ? list->chosen->head.declaration->names.items[0]->text
                                    : rp_path_stem(arena, arguments->operands.items[0]));
    if (!output) return name;
    if (rp_ends_with(output, "/")) return rp_format(arena, "%s%s", output, name);
    return access(rp_format(arena, "%s/.", output), F_OK) == 0
               ? rp_format(arena, "%s/%s", output, name)
               : output;
}

static rp_error *write_program(rp_arena *arena, const rp_arguments *arguments,
                               const rp_kernel_list *list, const char *path)
{
    bool to_file = !rp_same_text(path, "-");
    const char *folder = to_file ? rp_path_folder(arena, path) : ".", *text;
    RP_TRY(rp_make_folders(folder));
    rp_strings options = {0};
    rp_strings_extend(arena, &options, arguments->init.options.options);
    RP_EACH (included, arguments->init.options.include_folders)
        *RP_PUSH(arena, options) = rp_format(arena, "-I%s", path_from(arena, folder, *included));
    RP_TRY(rp_first_program(arena, list, path_from(arena, folder, arguments->operands.items[0]),
                            options, &text));
    if (to_file) return write_new_file(path, text);
    fputs(text, stdout);
    return NULL;
}

typedef struct {
    rp_kernel_list list;
    const char *program, *kernel; /* NULL unless a file was written */
} summary;

// clang-format off
static const rp_json_table kernel_json = RP_JSON_TABLE(rp_listed_kernel,
    RP_JSON_VALUE(rp_listed_kernel, "name", name, RP_ALWAYS),
    RP_JSON_VALUE(rp_listed_kernel, "signature", description, RP_ALWAYS),
    RP_JSON_VALUE(rp_listed_kernel, "place", place, RP_ALWAYS));

static const rp_json_table summary_json = RP_JSON_TABLE(summary,
    RP_JSON_OBJECTS(summary, "kernels", list.kernels, kernel_json, RP_ALWAYS),
    RP_JSON_VALUE(summary, "program", program, RP_IF_SET),
    RP_JSON_VALUE(summary, "kernel", kernel, RP_IF_SET));
// clang-format on

rp_error *rp_command_init(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    const char *source = arguments->operands.items[0], *name = arguments->init.kernel;
    bool prints_program = rp_same_text(arguments->output, "-");
    rp_output_streams streams;
    RP_TRY(rp_streams_open(arena, arguments, &streams));
    if (prints_program && streams.text != stdout)
        return rp_fail(RP_INVALID, "-o and --json cannot both write to standard output");
    FILE *out = prints_program ? stderr : streams.text;
    summary done = {0};
    const rp_kernel_list *list = &done.list;
    RP_TRY(rp_list_kernels(arena, source, &arguments->init.options, name, &done.list));
    print_kernels(out, list);
    fflush(out);
    if (!list->chosen) return rp_fail(RP_INVALID, "%s has no kernel %s", source, name);
    const char *path = destination(arena, arguments, list);
    if (!arguments->init.only_lists) RP_TRY(write_program(arena, arguments, list, path));
    if (!arguments->init.only_lists && !prints_program) {
        done.program = path;
        done.kernel = list->chosen->name;
        rp_print_line(out, "wrote %s for %s, with its guesses marked; `reprise check` runs it%s",
                      path, done.kernel,
                      !name && list->kernels.count > 1 ? ", and --kernel chooses another" : "");
    }
    *out_status = RP_EXIT_PASSED;
    return rp_streams_write_json(&streams, rp_json_encode(&summary_json, &done), NULL);
}
