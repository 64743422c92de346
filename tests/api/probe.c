/* probe ARCHIVE: the library's edges, from a program that is built with sanitizers. */
#undef NDEBUG
#include <reprise/reprise.h>

#include <assert.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void expect(reprise_report *report, int status, const char *in_log)
{
    assert(reprise_status(report) == status);
    assert(strstr(reprise_log(report), in_log));
    reprise_free(report);
}

static void expect_text(reprise_report *report, const char *pointer, const char *text)
{
    const char *found = reprise_get(report, pointer);
    assert(text ? found && strcmp(found, text) == 0 : !found);
}

static void read_values(reprise_report *report)
{
    const char *kept = reprise_get(report, "/version");
    expect_text(report, "/results/0/verdict", "identical");
    expect_text(report, "/results/0/outputs/0/varies", "false");
    expect_text(report, "/version", "1");
    assert(strcmp(kept, "1") == 0 && *reprise_get(report, "") == '{');
    const char *absent[] = {
        "/results/0/outputs/0/first_bad", "/results/1", "/results/00", "/results/-1", "/results/",
        "/results/18446744073709551616",  "/version/0", "results",     "/~",          NULL};
    for (size_t i = 0; i < sizeof absent / sizeof *absent; i++)
        expect_text(report, absent[i], NULL);
    assert(reprise_count(report, "/results") == 1 && reprise_count(report, "/version") == 0);
    expect(report, REPRISE_PASSED, "1 identical");
}

int main(int argc, char **argv)
{
    assert(argc == 2);
    const char *archive = argv[1], *const on_ref[] = {"--target", "ref", NULL};
    read_values(reprise_replay(archive, on_ref));

    expect(reprise_open("-missing", NULL), REPRISE_BAD_INPUT, "./-missing");
    expect(reprise_replay(NULL, NULL), REPRISE_BAD_INPUT, "needs PATH");
    expect(reprise_record("p.yaml", NULL, NULL), REPRISE_BAD_INPUT, "needs -o");
    expect(reprise_replay(archive, (const char *[]){"--json=x", NULL}), REPRISE_BAD_INPUT,
           "--json");
    expect(reprise_replay(archive, (const char *[]){"--help", NULL}), REPRISE_FAILED, "no results");
    expect(reprise_record(NULL, "none.reprise", (const char *[]){"--", "true", "--json", NULL}),
           REPRISE_FAILED, "nothing was captured");
    expect(NULL, REPRISE_FAILED, "memory");
    expect_text(NULL, "", NULL);

    /* A program may have moved, closed its streams, or given up its children. */
    assert(chdir("/") == 0);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    read_values(reprise_replay(archive, on_ref));
    signal(SIGCHLD, SIG_IGN);
    expect(reprise_replay(archive, on_ref), REPRISE_FAILED, "SIGCHLD");
    signal(SIGCHLD, SIG_DFL);
    return 0;
}
