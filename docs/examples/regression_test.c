/* A test that records a program the first time, and replays it from then on.
 *
 *     cc regression_test.c $(pkg-config --cflags --libs reprise) -o regression_test
 *     ./regression_test saxpy.yaml saxpy.reprise --target cpu
 */
#include <reprise/reprise.h>

#include <stdio.h>
#include <unistd.h>

static const char *field(reprise_report *report, const char *list, size_t index, const char *key)
{
    char pointer[64];
    snprintf(pointer, sizeof pointer, "/%s/%zu/%s", list, index, key);
    const char *value = reprise_get(report, pointer);
    return value ? value : "none";
}

/* Prints two keys of each entry of a list, frees the report, and gives its status. */
static int finish(reprise_report *report, const char *list, const char *key, const char *other)
{
    char pointer[64];
    snprintf(pointer, sizeof pointer, "/%s", list);
    for (size_t i = 0; i < reprise_count(report, pointer); i++)
        printf("%s: %s\n", field(report, list, i, key), field(report, list, i, other));
    int status = reprise_status(report);
    if (status != REPRISE_PASSED) fputs(reprise_log(report), stderr);
    reprise_free(report);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: regression_test PROGRAM.yaml ARCHIVE [options]\n", stderr);
        return REPRISE_BAD_INPUT;
    }
    const char *program = argv[1], *archive = argv[2];
    const char *const *options = (const char *const *)argv + 3;

    if (access(archive, F_OK) != 0)
        return finish(reprise_record(program, archive, options), "results", "target", "verdict");
    int status = finish(reprise_open(archive, NULL), "goldens", "kind", "model");
    if (status != REPRISE_PASSED) return status;
    return finish(reprise_replay(archive, options), "results", "target", "verdict");
}
