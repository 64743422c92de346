#include "capture/application.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "inject/spool.h"
#include "target/cache.h"
#include "target/embedded.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

/* The libraries of src/inject/, which the Makefile embeds. One that was not built is empty. */
extern const uint8_t rp_inject_hip[], rp_inject_hip_end[], rp_inject_cuda[], rp_inject_cuda_end[],
    rp_inject_collectives[], rp_inject_collectives_end[], rp_inject_labels[],
    rp_inject_labels_end[];

static _Atomic pid_t child;
static _Atomic int unsent; /* a signal that came before the child was known */

bool rp_application_has_cuda(void)
{
    return (uintptr_t)rp_inject_cuda_end > (uintptr_t)rp_inject_cuda;
}

/* The loader splits LD_PRELOAD at spaces and colons. */
static bool can_preload_from(const char *folder)
{
    struct statvfs system;
    return !strpbrk(folder, " :") && statvfs(folder, &system) == 0 && !(system.f_flag & ST_NOEXEC);
}

static rp_error *unpack_libraries(rp_arena *arena, const char *folder, const char **out_folder)
{
    const char *temporary = can_preload_from(rp_temporary_root()) ? rp_temporary_root() : P_tmpdir;
    if (!can_preload_from(folder)) RP_TRY(rp_scratch_folder(arena, temporary, &folder));
    const struct {
        const char *name;
        const uint8_t *start, *end;
    } libraries[] = {{"hip", rp_inject_hip, rp_inject_hip_end},
                     {"cuda", rp_inject_cuda, rp_inject_cuda_end},
                     {"collectives", rp_inject_collectives, rp_inject_collectives_end},
                     {"labels", rp_inject_labels, rp_inject_labels_end}};
    for (size_t i = 0; i < RP_COUNT(libraries); i++)
        RP_TRY(rp_file_write(rp_format(arena, "%s/%s.so", folder, libraries[i].name),
                             libraries[i].start,
                             (uintptr_t)libraries[i].end - (uintptr_t)libraries[i].start));
    static const char *const for_python[] = {
        "src/inject/torch/sitecustomize.py", "src/inject/torch/reprise_torch.py",
        "src/inject/torch/operators.cpp", "src/inject/labels/labels.h"};
    RP_TRY(rp_make_folders(rp_format(arena, "%s/python", folder)));
    for (size_t i = 0; i < RP_COUNT(for_python); i++) {
        const char *text = rp_embedded_file(for_python[i]);
        RP_TRY(rp_file_write(rp_format(arena, "%s/python/%s", folder, basename(for_python[i])),
                             text, strlen(text)));
    }
    *out_folder = folder;
    return NULL;
}

static void set_number(rp_arena *arena, rp_pairs *variables, const char *name, uint64_t value)
{
    rp_pairs_add(arena, variables, name, rp_format(arena, "%" PRIu64, value));
}

static bool is_hooked(const char *library)
{
    return strstr(basename(library), "ccl.so") || rp_starts_with(basename(library), "libamdhip64");
}

/* After the user's, since a sanitizer must be first; but before an NCCL or a HIP among those. */
static const char *preloaded(rp_arena *arena, const char *libraries, bool with_labels)
{
    rp_strings given = rp_split(arena, getenv("LD_PRELOAD"), ": "), all = {0};
    size_t at = 0;
    for (; at < given.count && !is_hooked(given.items[at]); at++)
        *RP_PUSH(arena, all) = given.items[at];
    *RP_PUSH(arena, all) = rp_format(arena, "%s/hip.so:%s/collectives.so", libraries, libraries);
    if (with_labels) *RP_PUSH(arena, all) = rp_format(arena, "%s/labels.so", libraries);
    for (; at < given.count; at++)
        *RP_PUSH(arena, all) = given.items[at];
    return rp_join(arena, all, ":");
}

static void ask_for_labels(rp_arena *arena, const char *libraries, rp_pairs *list)
{
    const char *paths = getenv("PYTHONPATH"), *cache = rp_cache_folder(arena);
    bool has_paths = paths && *paths;
    rp_pairs_add(arena, list, "NVTX_INJECTION64_PATH", rp_format(arena, "%s/labels.so", libraries));
    rp_pairs_add(
        arena, list, "PYTHONPATH",
        rp_format(arena, "%s/python%s%s", libraries, has_paths ? ":" : "", has_paths ? paths : ""));
    if (cache) cache = rp_path_resolve(arena, cache);
    if (cache && can_preload_from(cache) && access(cache, W_OK) == 0)
        rp_pairs_add(arena, list, RP_SPOOL_CACHE_VARIABLE, cache);
}

static rp_pairs environment(rp_arena *arena, const rp_capture_options *options, const char *spools,
                            const char *libraries)
{
    rp_pairs list = {0};
    rp_pairs_add(arena, &list, "LD_PRELOAD", preloaded(arena, libraries, !options->without_calls));
    if (!options->without_calls) ask_for_labels(arena, libraries, &list);
    if (rp_application_has_cuda())
        rp_pairs_add(arena, &list, "CUDA_INJECTION64_PATH",
                     rp_format(arena, "%s/cuda.so", libraries));
    /* JAX would take most of the device at once, and so would every replay. */
    if (!getenv("XLA_PYTHON_CLIENT_PREALLOCATE"))
        rp_pairs_add(arena, &list, "XLA_PYTHON_CLIENT_PREALLOCATE", "false");
    /* Where HIP reports a large BAR, PyTorch reads scalars out of the device's memory with no call.
     */
    rp_pairs_add(arena, &list, "ROC_ENABLE_LARGE_BAR", "0");

    rp_pairs_add(arena, &list, RP_SPOOL_FOLDER_VARIABLE, spools);
    set_number(arena, &list, RP_SPOOL_RECORDER_VARIABLE, (uint64_t)getpid());
    if (options->kernels) rp_pairs_add(arena, &list, RP_SPOOL_KERNELS_VARIABLE, options->kernels);
    if (options->max_size) set_number(arena, &list, RP_SPOOL_QUOTA_VARIABLE, options->max_size);
    if (options->launches.given) {
        set_number(arena, &list, RP_SPOOL_FIRST_VARIABLE, options->launches.first);
        set_number(arena, &list, RP_SPOOL_END_VARIABLE, options->launches.end);
    }
    return list;
}

static void send_unsent(void)
{
    pid_t pid = child;
    int number = pid ? atomic_exchange(&unsent, 0) : 0;
    if (number) kill(pid, number);
}

/* The terminal signals the application itself. */
static void pass_on(int number, siginfo_t *information, void *context)
{
    (void)context;
    int saved = errno;
    if (information->si_code <= 0) unsent = number;
    send_unsent();
    errno = saved;
}

/* A request to stop is for the application; what it did until then is still kept. */
static rp_error *run(const rp_capture_options *options, rp_pairs variables, int *out_status)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction before[RP_COUNT(numbers)];
    struct sigaction passing = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < RP_COUNT(numbers); i++)
        if (!sigaction(numbers[i], NULL, &before[i]) && before[i].sa_handler != SIG_IGN)
            sigaction(numbers[i], &passing, NULL);

    rp_strings words = options->command;
    rp_process application = {
        words, .variables = variables,
        .descriptors = {RP_INHERITED, options->output_to_errors ? STDERR_FILENO : RP_INHERITED},
        .descriptor_count = 2};
    pid_t pid = 0;
    errno = rp_process_start(&application, &pid);
    rp_error *error = errno ? rp_fail_errno(RP_INVALID, "cannot run %s", words.items[0]) : NULL;
    child = pid;
    send_unsent();
    if (!error && waitpid(pid, out_status, 0) < 0)
        error = rp_fail_errno(RP_FAILED, "waiting for %s", words.items[0]);
    child = 0;
    for (size_t i = 0; i < RP_COUNT(numbers); i++)
        sigaction(numbers[i], &before[i], NULL);
    return error;
}

rp_error *rp_application_run(const rp_capture_options *options, rp_capture_folder *folder)
{
    RP_SCRATCH(scratch);
    /* The application may change its working folder. */
    const char *spools = rp_path_resolve(scratch, folder->path), *libraries;
    RP_TRY(unpack_libraries(scratch, spools, &libraries));

    rp_application_exit exit = {true, .seconds = -rp_now()};
    RP_TRY(run(options, environment(scratch, options, spools, libraries), &exit.status));
    exit.seconds += rp_now();
    rp_capture_folder_note_exit(folder, exit);
    return NULL;
}

const char *rp_application_failure(rp_arena *arena, rp_application_exit exit)
{
    int status = exit.status;
    if (!exit.known) return "record was stopped, and it is not known how the application ended";
    if (WIFSIGNALED(status))
        return rp_format(arena, "the application ended with signal %d (%s)", WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    if (!WEXITSTATUS(status)) return NULL;
    return rp_format(arena, "the application exited with status %d", WEXITSTATUS(status));
}
