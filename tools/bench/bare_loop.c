/* bare_loop ARCHIVE TARGET SECONDS: the baselines of a soak. It runs the archive once, then makes
 * its launches again and again, with nothing put back or compared. It prints the runs a second with
 * the application's fills and copies between the launches, and then without. The launches need
 * those to be right: cuBLAS clears its kernels' counters so. */
#include "archive/reader.h"
#include "exec/run.h"
#include "target/open.h"

#include <stdlib.h>

static rp_error *loop(rp_run *run, const rp_program *program, rp_step_kind least, double seconds)
{
    double started = rp_now(), runs = 0;
    for (; rp_now() - started < seconds; runs++) {
        bool has_launched = false;
        for (uint64_t step = 0; step < program->steps.count; step++) {
            rp_step_kind kind = program->steps.items[step].kind;
            has_launched |= kind == RP_STEP_LAUNCH;
            if (has_launched && kind >= least) RP_TRY(rp_run_step(run, step, NULL));
        }
    }
    RP_TRY(rp_queue_drain(rp_run_queue(run)));
    printf("%f\n", runs / (rp_now() - started));
    return NULL;
}

static rp_error *measure(const char *path, const char *target_name, double seconds)
{
    RP_SCRATCH(arena);
    rp_archive *archive;
    rp_progress progress = {.must_run = true};
    rp_build build = {.progress = &progress};
    rp_run *run;
    RP_TRY(rp_archive_open(arena, path, &archive));
    RP_TRY(rp_target_open(arena, target_name, (rp_target_options){0}, &build.target));
    build.program = &archive->recording.program;
    build.store = archive->store;
    build.golden =
        rp_recording_find_golden(&archive->recording, build.target->kind, build.target->model);
    RP_TRY(rp_build_modules(arena, &build, NULL));
    RP_TRY(rp_run_begin(arena, &build, NULL, false, &run));
    for (uint64_t step = 0; step < build.program->steps.count; step++)
        if (build.program->steps.items[step].kind != RP_STEP_FREE)
            RP_TRY(rp_run_step(run, step, NULL));
    RP_TRY(rp_queue_drain(rp_run_queue(run)));
    RP_TRY(loop(run, build.program, RP_STEP_COPY, seconds));
    return loop(run, build.program, RP_STEP_LAUNCH, seconds);
}

int main(int argc, char **argv)
{
    rp_error *error = argc == 4 ? measure(argv[1], argv[2], strtod(argv[3], NULL))
                                : rp_fail(RP_INVALID, "usage: bare_loop ARCHIVE TARGET SECONDS");
    if (!error) return 0;
    fprintf(stderr, "bare_loop: %s\n", error->text);
    rp_error_free(error);
    return 1;
}
