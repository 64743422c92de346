#include "support/check.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAIRS(...)                                                                                 \
    ((rp_pairs){(rp_pair[]){__VA_ARGS__}, sizeof((rp_pair[]){__VA_ARGS__}) / sizeof(rp_pair), 0})
#define SET(variable, text)                                                                        \
    {                                                                                              \
        .name = (variable), .value = (text)                                                        \
    }

static rp_process command(rp_arena *arena, const char *words)
{
    return (rp_process){.words = rp_split(arena, words, "|")};
}

static int status_of(pid_t pid)
{
    int status = -1;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    return status;
}

static int start_error(rp_process process)
{
    pid_t pid = 0;
    int error = rp_process_start(&process, &pid);
    assert_int_equal(pid, 0);
    assert_int_equal(waitpid(0, NULL, WNOHANG), -1); /* no child is left in this group */
    return error;
}

static const char *output_of(rp_arena *arena, rp_process process)
{
    const char *path = write_text(arena, temporary_folder(arena), "out", "");
    int out = open(path, O_WRONLY | O_CLOEXEC);
    rp_arena_own_fd(arena, out);
    process.descriptors[0] = RP_NO_INPUT;
    process.descriptors[1] = out;
    process.descriptor_count = 2;
    pid_t pid = 0;
    assert_int_equal(rp_process_start(&process, &pid), 0);
    assert_int_equal(status_of(pid), 0);
    rp_bytes text;
    assert_ok(rp_file_read(arena, path, &text));
    return (const char *)text.data;
}

static const char *write_program(rp_arena *arena, const char *text, mode_t mode)
{
    const char *folder = temporary_folder(arena);
    assert_int_equal(chmod(write_text(arena, folder, "tool", text), mode), 0);
    return folder;
}

static void variables_change_for_the_child_alone(void **state)
{
    setenv("RP_A", "1", 1);
    setenv("RP_AB", "2", 1);
    setenv("RP_C", "3", 1);
    rp_process process = command(*state, "sh|-c|echo ${RP_A-unset} $RP_AB $RP_C ${RP_D-unset}");
    process.variables = PAIRS(SET("RP_A", NULL), SET("RP_C", "4"), SET("RP_D", "5"),
                              SET("RP_C", "a=b"), SET("RP_D", NULL));
    assert_string_equal(output_of(*state, process), "unset 2 a=b unset\n");
    assert_string_equal(getenv("RP_A"), "1");
    assert_string_equal(getenv("RP_C"), "3");

    process = command(*state, "env");
    process.empty_environment = true;
    process.variables = PAIRS(SET("A", "1"), SET("A", ""));
    assert_string_equal(output_of(*state, process), "A=\n");
}

static void a_program_is_sought_in_the_childs_path(void **state)
{
    const char *good = write_program(*state, "#!/bin/sh\necho found\n", 0700);
    const char *closed = write_program(*state, "#!/bin/sh\n", 0600);
    rp_process process = command(*state, "tool");
    assert_int_equal(start_error(process), ENOENT);
    process.variables = PAIRS(SET("PATH", rp_format(*state, "/nowhere:%s:%s", closed, good)));
    assert_string_equal(output_of(*state, process), "found\n");
    process.variables = PAIRS(SET("PATH", rp_format(*state, "%s:/nowhere", closed)));
    assert_int_equal(start_error(process), EACCES);
    process.variables = PAIRS(SET("PATH", "/nowhere:"));
    process.folder = good;
    assert_string_equal(output_of(*state, process), "found\n");
    process.program = "sh";
    assert_int_equal(start_error(process), ENOENT);
}

static void a_bare_script_runs_only_if_that_is_allowed(void **state)
{
    rp_process process = command(*state, "./tool|word");
    process.folder = write_program(*state, "echo $0 $1\n", 0700);
    assert_int_equal(start_error(process), ENOEXEC);
    process.may_be_script = true;
    assert_string_equal(output_of(*state, process), "./tool word\n");
}

static void a_bad_folder_or_descriptor_is_an_error(void **state)
{
    rp_process process = command(*state, "true");
    process.folder = "/dev/null";
    assert_int_equal(start_error(process), ENOTDIR);
    process = (rp_process){process.words, .descriptors = {999}, .descriptor_count = 1};
    assert_int_equal(start_error(process), EBADF);
}

static void descriptors_may_trade_places(void **state)
{
    int ends[2], saved = dup(STDIN_FILENO);
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    dup3(ends[1], STDIN_FILENO, O_CLOEXEC);
    close(ends[1]);
    rp_process process = command(*state, "sh|-c|cat; echo one; echo three >&3");
    memcpy(process.descriptors, (int[]){RP_NO_INPUT, 0, RP_INHERITED, 0}, 4 * sizeof(int));
    process.descriptor_count = 4;
    pid_t pid = 0;
    assert_int_equal(rp_process_start(&process, &pid), 0);
    dup2(saved, STDIN_FILENO);
    close(saved);
    assert_int_equal(status_of(pid), 0);
    char text[32] = "";
    assert_int_equal(read(ends[0], text, sizeof text - 1), strlen("one\nthree\n"));
    assert_string_equal(text, "one\nthree\n");
    close(ends[0]);
}

static void a_group_or_session_exists_on_return(void **state)
{
    rp_process process = command(*state, "sleep|60");
    for (process.group = RP_SAME_GROUP; process.group <= RP_NEW_SESSION; process.group++) {
        pid_t pid = 0;
        assert_int_equal(rp_process_start(&process, &pid), 0);
        pid_t group = getpgid(pid), session = getsid(pid);
        kill(pid, SIGKILL);
        status_of(pid);
        assert_int_equal(group, process.group == RP_SAME_GROUP ? getpgid(0) : pid);
        assert_int_equal(session, process.group == RP_NEW_SESSION ? pid : getsid(0));
    }
}

/* Of two signals that are pending, the lower number comes first. */
static bool survives_usr1(rp_process process)
{
    pid_t pid = 0;
    assert_int_equal(rp_process_start(&process, &pid), 0);
    kill(pid, SIGUSR1);
    kill(pid, SIGUSR2);
    return WTERMSIG(status_of(pid)) == SIGUSR2;
}

static void do_nothing(int number)
{
    (void)number;
}

static void signals_are_inherited_unless_set(void **state)
{
    rp_strings words = command(*state, "sleep|60").words;
    sigset_t none, usr1, now;
    sigemptyset(&none);
    usr1 = none;
    sigaddset(&usr1, SIGUSR1);

    signal(SIGUSR1, SIG_IGN);
    assert_true(survives_usr1((rp_process){.words = words}));
    assert_false(survives_usr1((rp_process){words, .default_signals = true}));
    signal(SIGUSR1, do_nothing);
    assert_false(survives_usr1((rp_process){.words = words}));
    assert_true(survives_usr1((rp_process){words, .ignored_signal = SIGUSR1}));
    assert_true(survives_usr1((rp_process){words, .blocked = &usr1}));
    assert_true(signal(SIGUSR1, SIG_DFL) == do_nothing);

    pthread_sigmask(SIG_SETMASK, &usr1, NULL);
    assert_true(survives_usr1((rp_process){.words = words}));
    assert_false(survives_usr1((rp_process){words, .blocked = &none}));
    pthread_sigmask(SIG_SETMASK, &none, &now);
    assert_true(sigismember(&now, SIGUSR1) && !sigismember(&now, SIGTERM));
}

static void the_parents_death_sends_a_signal(void **state)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    /* It kills its parent, and says "orphan" unless it hears of that. */
    rp_process process = command(*state, "sh|-c|trap 'echo told; exit' USR1; kill -KILL $PPID;"
                                         "for i in $(seq 300); do sleep 0.1; done; echo orphan");
    process = (rp_process){process.words, .descriptors = {RP_NO_INPUT, ends[1]},
                           .descriptor_count = 2, .parent_death_signal = SIGUSR1};
    pid_t parent = fork();
    if (!parent) {
        if (!rp_process_start(&process, &(pid_t){0})) pause();
        _exit(1);
    }
    close(ends[1]);
    assert_int_equal(WTERMSIG(status_of(parent)), SIGKILL);
    char text[16] = "";
    assert_true(read(ends[0], text, sizeof text - 1) > 0);
    assert_string_equal(text, "told\n");
    close(ends[0]);
}

static rp_error *exit_with_index(void *context, size_t index)
{
    (void)context;
    RP_SCRATCH(scratch);
    rp_process process = command(scratch, "sh|-c|exit $N");
    process.variables = PAIRS(SET("N", rp_format(scratch, "%zu", index)));
    pid_t pid;
    int status;
    if (rp_process_start(&process, &pid) || waitpid(pid, &status, 0) < 0 ||
        (size_t)WEXITSTATUS(status) != index)
        return rp_fail(RP_FAILED, "child %zu", index);
    return NULL;
}

static void threads_may_start_programs_at_once(void **state)
{
    (void)state;
    assert_ok(rp_parallel_for(32, exit_with_index, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(variables_change_for_the_child_alone),
        ARENA_TEST(a_program_is_sought_in_the_childs_path),
        ARENA_TEST(a_bare_script_runs_only_if_that_is_allowed),
        ARENA_TEST(a_bad_folder_or_descriptor_is_an_error),
        ARENA_TEST(descriptors_may_trade_places),
        ARENA_TEST(a_group_or_session_exists_on_return),
        ARENA_TEST(signals_are_inherited_unless_set),
        ARENA_TEST(the_parents_death_sends_a_signal),
        ARENA_TEST(threads_may_start_programs_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
