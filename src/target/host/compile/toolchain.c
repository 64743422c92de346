#include "target/host/compile/toolchain.h"

#include "base/file.h"
#include "base/process.h"
#include "target/cache.h"
#include "target/stack.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *absolute(rp_arena *arena, const char *path)
{
    if (*path == '/') return path;
    char *here = get_current_dir_name();
    rp_arena_defer(arena, free, here);
    return here ? rp_format(arena, "%s/%s", here, path) : path;
}

rp_error *rp_private_folder(rp_arena *arena, const char **out_folder)
{
    return rp_scratch_folder(arena, absolute(arena, rp_temporary_root()), out_folder);
}

static bool is_file(const char *path, int permission)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, permission) == 0;
}

/* NULL if there is none. */
static const char *find_program(rp_arena *arena, const char *name)
{
    if (strchr(name, '/')) return is_file(name, X_OK) ? absolute(arena, name) : NULL;
    const char *search = getenv("PATH");
    rp_strings folders = rp_split(arena, search ? search : "/usr/bin:/bin", ":");
    RP_EACH (folder, folders) {
        const char *path = rp_format(arena, "%s/%s", *folder, name);
        if (is_file(path, X_OK)) return absolute(arena, path);
    }
    return NULL;
}

static rp_error *failure(const char *program, int status, const char *log)
{
    if (WIFSIGNALED(status))
        return rp_fail(RP_COMPILE, "%s died: %s\n%s", program, strsignal(WTERMSIG(status)), log);
    if (!*log)
        return rp_fail(RP_COMPILE, "%s gave status %d and no message", program,
                       WEXITSTATUS(status));
    const char *first = strstr(log, "undefined reference");
    if (!first) first = strcasestr(log, "error: ");
    const char *line = first ? memrchr(log, '\n', (size_t)(first - log)) : NULL;
    return rp_fail(RP_COMPILE, "%s", line ? line + 1 : log);
}

static rp_error *run(rp_arena *arena, const rp_toolchain *toolchain, const char *folder,
                     rp_strings arguments, rp_pairs variables, const char **out_log)
{
    rp_strings words = {0};
    rp_strings_extend(arena, &words, toolchain->command);
    rp_strings_extend(arena, &words, arguments);
    rp_pairs_add(arena, &variables, "TMPDIR", folder);
    rp_pairs_add(arena, &variables, "LC_ALL", "C");
    const char *log_path = rp_format(arena, "%s/log", folder), *program = words.items[0];
    int out = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600), status;
    if (out < 0) return rp_fail_errno(RP_FAILED, "running %s", program);
    rp_arena_own_fd(arena, out);

    rp_process compiler = {words, .variables = variables, .folder = folder,
                           .descriptors = {RP_NO_INPUT, out, out}, .descriptor_count = 3};
    pid_t child;
    errno = rp_process_start(&compiler, &child);
    if (errno || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return rp_fail_errno(RP_FAILED, "running %s", program);

    rp_bytes log;
    RP_TRY(rp_file_read(arena, log_path, &log));
    *out_log = (const char *)log.data;
    return status ? failure(program, status, *out_log) : NULL;
}

rp_error *rp_toolchain_run(const rp_toolchain *toolchain, const char *folder, rp_strings arguments)
{
    RP_SCRATCH(scratch);
    const char *log;
    return run(scratch, toolchain, folder, arguments, (rp_pairs){0}, &log);
}

rp_error *rp_toolchain_macros(const rp_toolchain *toolchain, rp_arena *arena, rp_strings flags,
                              const char **out_text)
{
    RP_SCRATCH(scratch);
    const char *folder = NULL;
    rp_bytes text;
    rp_strings arguments = rp_split(scratch, "-dM -E empty.cpp -o macros", " ");
    rp_strings_extend(scratch, &arguments, flags);
    RP_TRY(rp_private_folder(scratch, &folder));
    RP_TRY(rp_file_write(rp_format(scratch, "%s/empty.cpp", folder), "\n", 1));
    RP_TRY(rp_toolchain_run(toolchain, folder, arguments));
    RP_TRY(rp_file_read(arena, rp_format(scratch, "%s/macros", folder), &text));
    *out_text = (const char *)text.data;
    return NULL;
}

static void add_program(rp_toolchain *self, const char *name)
{
    const char *path = find_program(self->arena, name);
    if (path) rp_strings_intern(self->arena, &self->programs, path);
}

/* With -v the compiler prints each command and include folder after a space, and with -t the
 * linker prints each input. */
static void read_verbose_log(rp_toolchain *self, const char *log, const char *folder)
{
    rp_arena *arena = self->arena;
    rp_hasher *hasher = rp_hasher_begin();
    rp_strings lines = rp_split(arena, log, "\n");
    RP_EACH (item, lines) {
        const char *line = *item, *name = strrchr(folder, '/');
        rp_strings words = rp_split(arena, line[0] == ' ' ? line : NULL, " ");
        RP_EACH (word, words)
            if (!strstr(*word, name)) rp_hasher_add_text(hasher, *word);

        if (!self->version && (strstr(line, "clang version") || strstr(line, "gcc version"))) {
            self->version = rp_join(arena, rp_split(arena, line, " "), " ");
            self->is_clang = strstr(line, "clang") != NULL;
        }
        if (line[0] == ' ' && line[1] == '"')
            add_program(self, rp_copy(arena, line + 2, strcspn(line + 2, "\"")));
        else if (line[0] == ' ')
            add_program(self, rp_copy(arena, line + 1, strcspn(line + 1, " ")));
        else if (line[0] == '/' && !strstr(line, name) && is_file(line, R_OK))
            rp_strings_intern(arena, &self->inputs, line);
    }
    self->commands = rp_hasher_end(hasher);
}

/* The dynamic loader wrote a file for each process: those behind a wrapper, and plug-ins, too. */
static void read_loader_logs(rp_toolchain *self, const char *folder)
{
    static const char library[] = "calling init: ", program[] = "initialize program: ";
    RP_SCRATCH(scratch);
    glob_t found;
    if (glob(rp_format(scratch, "%s/loaded.*", folder), 0, NULL, &found)) return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        rp_bytes log = {0};
        rp_error_free(rp_file_read(scratch, found.gl_pathv[i], &log));
        rp_strings lines = rp_split(scratch, (const char *)log.data, "\n");
        RP_EACH (line, lines) {
            const char *at = strstr(*line, library);
            if (at)
                rp_strings_intern(self->arena, &self->libraries,
                                  rp_format(self->arena, "%s", at + strlen(library)));
            else if ((at = strstr(*line, program)))
                add_program(self, rp_format(self->arena, "%s", at + strlen(program)));
        }
    }
    globfree(&found);
}

static rp_digest identify(const rp_toolchain *self)
{
    rp_hasher *hasher = rp_hasher_begin();
    rp_hasher_add(hasher, &self->commands, sizeof self->commands);
    const rp_strings *lists[] = {&self->programs, &self->libraries, &self->inputs};
    for (size_t i = 0; i < RP_COUNT(lists); i++)
        RP_EACH (path, *lists[i])
            rp_cache_add_file(hasher, *path);
    return rp_hasher_end(hasher);
}

static void add_digest(rp_toolchain *self, const char *role, rp_digest digest)
{
    *RP_PUSH(self->arena, self->stack.components) = (rp_component){
        .role = role, .build = rp_format(self->arena, "%s", rp_digest_hex(&digest).text)};
}

static void describe(rp_toolchain *self)
{
    rp_arena *arena = self->arena;
    rp_strings roles = {0}, names = {0};
    RP_EACH (path, self->programs) {
        bool first = path == self->programs.items;
        const char *role =
            first ? "compiler" : rp_format(arena, "compiler's %s", strrchr(*path, '/') + 1);
        if (rp_strings_find(roles, role) < roles.count)
            role = rp_format(arena, "compiler's %s", *path);
        *RP_PUSH(arena, roles) = role;
        rp_stack_add(arena, &self->stack, role, *path, first ? self->version : NULL);
    }
    rp_stack libraries = {0};
    RP_EACH (path, self->libraries)
        rp_stack_add(arena, &libraries, "", *path, NULL);
    RP_EACH (library, libraries.components)
        if (library->build) *RP_PUSH(arena, names) = library->build;
    const char *builds = rp_join(arena, names, " ");
    add_digest(self, "compiler's libraries", rp_sha256(builds, strlen(builds)));
    add_digest(self, "compiler's commands", self->commands);
}

static rp_error *probe(rp_toolchain *self)
{
    static const char source[] = "int probe;\n";
    rp_arena *arena = self->arena;
    RP_SCRATCH(scratch);
    /* A path with spaces in it, or a command of several words. */
    self->command = rp_split(arena, self->chosen, is_file(self->chosen, X_OK) ? "" : " \t");
    self->flags = rp_split(arena, self->chosen_flags, " \t\n");
    if (self->command.count) add_program(self, self->command.items[0]);
    if (!self->programs.count)
        return rp_fail(RP_FAILED, "there is no C++ compiler '%s'", self->chosen);
    self->command.items[0] = self->programs.items[0];

    const char *folder = NULL, *log = NULL;
    RP_TRY(rp_private_folder(scratch, &folder));
    RP_TRY(rp_file_write(rp_format(scratch, "%s/probe.cpp", folder), source, strlen(source)));
    /* Kept temporary files have the same names every time. */
    rp_strings arguments = rp_split(
        scratch, "-v -save-temps -shared -fPIC -nodefaultlibs -Wl,-t probe.cpp -lgcc -o probe.so",
        " ");
    rp_strings_extend(scratch, &arguments, self->flags);
    rp_pairs variables = {0};
    rp_pairs_add(scratch, &variables, "LD_DEBUG", "libs");
    rp_pairs_add(scratch, &variables, "LD_DEBUG_OUTPUT", "loaded");
    RP_TRY(run(scratch, self, folder, arguments, variables, &log));
    read_verbose_log(self, log, folder);
    read_loader_logs(self, folder);
    rp_strings_sort((rp_strings){self->programs.items + 1, self->programs.count - 1, 0});
    rp_strings_sort(self->libraries);
    self->identity = identify(self);
    describe(self);
    return NULL;
}

void rp_toolchain_free(void *toolchain)
{
    rp_toolchain *self = toolchain;
    rp_arena_free(self->arena);
    *self = (rp_toolchain){0};
}

rp_error *rp_toolchain_refresh(rp_toolchain *toolchain, const char *command, const char *flags)
{
    if (rp_same_text(toolchain->chosen, command) && rp_same_text(toolchain->chosen_flags, flags)) {
        rp_digest now = identify(toolchain);
        if (rp_digest_equal(&now, &toolchain->identity)) return NULL;
    }
    rp_toolchain_free(toolchain);
    toolchain->arena = rp_arena_new();
    toolchain->chosen = rp_format(toolchain->arena, "%s", command);
    toolchain->chosen_flags = rp_format(toolchain->arena, "%s", flags);
    rp_error *error = probe(toolchain);
    if (error) rp_toolchain_free(toolchain);
    return error;
}
