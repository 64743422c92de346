#include "base/interrupt.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/batch/launcher.h"
#include "cli/commands/commands.h"
#include "cli/destination.h"
#include "cli/manual.h"
#include "ops/fft/ranks/rank.h"
#include "report/terminal.h"
#include "reprise/version.h"
#include "worker/worker.h"

#include <signal.h>

#define SELECTING "filter exclude json junit html "
#define SHARING SELECTING "jobs shard launcher work-dir only-failed "
#define RUNNING                                                                                    \
    SHARING "mpi-launcher target repeat timeout exact strict skip-broken no-cache trace "

static const rp_command COMMANDS[] = {
    {RP_COMMAND_INIT, "init", "SOURCE",
     "List a source file's kernels, and write a first program for one of them",
     "reprise init saxpy.cu && reprise check saxpy.yaml",
     "output kernel list include define undefine json", 1, 1, rp_command_init},
    {RP_COMMAND_RECORD, "record", "PROGRAM.yaml|TOKEN... | -- COMMAND...",
     "Run programs, or capture an application, and store the goldens",
     "reprise record saxpy.yaml -o saxpy.reprise",
     RUNNING "output size rule force launches kernels max-size no-calls", 1, SIZE_MAX,
     rp_command_record},
    {RP_COMMAND_CHECK, "check", "PROGRAM.yaml|TOKEN... | PATH... | -- COMMAND...",
     "Compare programs, or a capture's calls with oracles or an earlier capture; store nothing",
     "reprise check saxpy.yaml --against saxpy.reprise",
     RUNNING "against size max-slowdown launches kernels max-size", 1, SIZE_MAX, rp_command_check},
    {RP_COMMAND_REPLAY, "replay", "PATH...",
     "Run archives, or folders of them, and compare with their goldens",
     "reprise replay corpus --target ref,cuda --json result.json",
     RUNNING "stored-binary max-slowdown memory every-device resume for", 1, SIZE_MAX,
     rp_command_replay},
    {RP_COMMAND_ACCEPT, "accept", "PATH...",
     "Add this device's passing results to archives as goldens; complete a stopped capture",
     "reprise accept corpus --target hip", RUNNING "rule force memory stored-binary", 1, SIZE_MAX,
     rp_command_accept},
    {RP_COMMAND_VERIFY, "verify", "PATH...", "Check every byte of archives, and run no code",
     "reprise verify corpus", SHARING "skip-broken", 1, SIZE_MAX, rp_command_verify},
    {RP_COMMAND_INSPECT, "inspect", "ARCHIVE",
     "Show an archive's program, goldens, stacks and sizes, or its calls",
     "reprise inspect saxpy.reprise --json -", "calls json", 1, 1, rp_command_inspect},
    {RP_COMMAND_EXTRACT, "extract", "ARCHIVE",
     "Write out an archive's program, sources, inputs and goldens, or its calls",
     "reprise extract saxpy.reprise -o saxpy", "output call calls target timeout json", 1, 1,
     rp_command_extract},
    {RP_COMMAND_DIFF, "diff", "A B",
     "Compare two recordings, or two folders of them, and run no code",
     "reprise diff old.reprise new.reprise", SELECTING "target rule exact strict skip-broken", 2, 2,
     rp_command_diff},
    {RP_COMMAND_BISECT, "bisect", "PATH... | -- COMMAND...",
     "Find the first bad step, stack or recording, and the cause",
     "reprise bisect model.reprise --stacks rocm.yaml -o small.reprise",
     SELECTING
     "output against size stacks all series good-env rule target mpi-launcher work-dir repeat "
     "timeout max-slowdown exact strict skip-broken no-cache trace launches kernels max-size force",
     1, SIZE_MAX, rp_command_bisect},
    {RP_COMMAND_HUNT, "hunt", "",
     "Test the compiler on generated kernels, and keep each kind of fault, reduced",
     "reprise hunt --for 10m -o finds/",
     "output for seed count target jobs launcher work-dir timeout trace json junit html", 0, 0,
     rp_command_hunt},
    {RP_COMMAND_REPORT, "report", "RESULT.json...",
     "Merge results, or list what newly fails since earlier ones",
     "reprise report shard-*.json --against old.json --json new.json",
     "against json junit html exact strict skip-broken", 1, SIZE_MAX, rp_command_report},
    {RP_COMMAND_TARGETS, "targets", "",
     "List the devices and stacks found, and why the others are missing", "reprise targets",
     "json timeout trace", 0, 0, rp_command_targets},
};

static void print_help(FILE *out)
{
    fputs("usage: reprise COMMAND [options] ...\n\n"
          "Records GPU programs, replays them, and tells whether their results changed.\n\n",
          out);
    for (size_t i = 0; i < RP_COUNT(COMMANDS); i++)
        fprintf(out, "  %-8s %s\n", COMMANDS[i].name, COMMANDS[i].summary);
    fputs("\n`reprise COMMAND --help` gives its options, and `reprise --version` the version.\n"
          "Exit status: 1 if anything failed, else 2 for bad input, else 125 if a target passed\n"
          "nothing, else 0.\n",
          out);
}

static rp_error *dispatch(rp_arena *arena, rp_strings words, const char *rank_folder,
                          int *out_status)
{
    if (words.count == 2 && rp_same_text(words.items[0], "help")) {
        words.items[0] = words.items[1];
        words.items[1] = "--help";
    }
    char **argv = (char **)words.items;
    for (const rp_command *command = COMMANDS; command < COMMANDS + RP_COUNT(COMMANDS); command++) {
        if (!rp_same_text(argv[0], command->name)) continue;
        rp_arguments arguments;
        RP_TRY(rp_arguments_parse(arena, command, (int)words.count, argv, &arguments));
        arguments.rank_folder = rank_folder;
        if (arguments.help) {
            rp_command_print_help(stdout, command);
            return NULL;
        }
        /* Ranks write no report. */
        if (!rank_folder) RP_TRY(rp_check_destinations(&arguments));
        return command->run(arena, &arguments, out_status);
    }
    if (words.count == 2 && rp_same_text(argv[0], RP_MANUAL_ARGUMENT))
        return rp_manual_print(stdout, argv[1], (rp_commands){COMMANDS, RP_COUNT(COMMANDS)});
    if (rp_same_text(argv[0], "--version"))
        printf("reprise %s (archive format %d)\n", REPRISE_VERSION, REPRISE_FORMAT_VERSION);
    else if (rp_same_text(argv[0], "--help") || rp_same_text(argv[0], "-h") ||
             rp_same_text(argv[0], "help"))
        print_help(stdout);
    else
        return rp_fail(RP_INVALID, "unknown command '%s'; `reprise --help` lists them", argv[0]);
    return NULL;
}

static int run(int argc, char **argv)
{
    RP_SCRATCH(arena);
    int status = RP_EXIT_PASSED;
    rp_strings words = {(const char **)argv + 1, (size_t)argc - 1, (size_t)argc - 1};
    rp_error *error = argc == 3 && rp_same_text(argv[1], RP_RANK_ARGUMENT)
                          ? rp_launcher_join(arena, argv[2], dispatch)
                          : dispatch(arena, words, NULL, &status);
    if (!error && (fflush(stdout) || ferror(stdout)))
        error = rp_fail_errno(RP_FAILED, "writing to standard output");
    if (!error) return status;
    rp_print_line(stderr, "reprise: %s", error->text);
    status = error->code == RP_INVALID ? RP_EXIT_BAD_INPUT : RP_EXIT_FAILED;
    rp_error_free(error);
    return status;
}

int main(int argc, char **argv)
{
    rp_json_never_fail();
    signal(SIGCHLD, SIG_DFL); /* if ignored, no child's status could be had */
    if (argc >= 3 && rp_same_text(argv[1], RP_WORKER_ARGUMENT))
        return rp_worker_main((rp_strings){(const char **)argv + 2, (size_t)argc - 2, 0});
    if (argc == 3 && rp_same_text(argv[1], RP_FFT_RANK_ARGUMENT)) return rp_fft_rank_main(argv[2]);
    if (argc < 2) {
        print_help(stderr);
        return RP_EXIT_BAD_INPUT;
    }
    int status = run(argc, argv);
    rp_interrupt_pass_on();
    return status;
}
