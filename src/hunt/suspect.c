#include "hunt/suspect.h"

#include "generate/shrink.h"
#include "hunt/programs.h"
#include "reprise/version.h"

#include <inttypes.h>

static void take(rp_suspect *self, const rp_gen_kernel *kernel, rp_observation seen)
{
    self->kernel = rp_gen_copy(self->arena, kernel);
    self->seen = seen;
    if (seen.reason) self->seen.reason = rp_format(self->arena, "%s", seen.reason);
}

rp_suspect *rp_suspect_new(const rp_gen_kernel *kernel, rp_observation seen, uint64_t seed,
                           uint64_t number)
{
    rp_arena *arena = rp_arena_new();
    rp_suspect *self = RP_NEW(arena, rp_suspect, 1);
    *self = (rp_suspect){arena, .seed = seed, .number = number};
    take(self, kernel, seen);
    return self;
}

bool rp_suspect_repeats(rp_tester *tester, rp_suspect *suspect)
{
    RP_SCRATCH(scratch);
    return rp_batch_test_one(scratch, tester, &suspect->kernel).symptom == suspect->seen.symptom;
}

typedef rp_gen_kernels smaller_kernels(rp_arena *arena, const rp_gen_kernel *kernel,
                                       unsigned thread);

static bool take_smaller(rp_tester *tester, rp_suspect *self, smaller_kernels *list)
{
    RP_SCRATCH(scratch);
    rp_observation seen;
    const rp_gen_kernel *smaller =
        rp_batch_find_first(scratch, tester, list(scratch, &self->kernel, self->seen.thread),
                            self->seen.symptom, &seen);
    if (smaller) take(self, smaller, seen);
    return smaller;
}

void rp_suspect_reduce(rp_tester *tester, rp_suspect *suspect)
{
    while (take_smaller(tester, suspect, rp_gen_shrink))
        ;
}

void rp_suspect_reduce_inputs(rp_tester *tester, rp_suspect *suspect)
{
    take_smaller(tester, suspect, rp_gen_fewer_threads);
}

void rp_suspect_try_levels(rp_tester *tester, rp_suspect *suspect)
{
    RP_SCRATCH(scratch);
    const char *family = rp_engine_devices(tester->engine).items->identity->family;
    for (tester->level = RP_LEVEL_2; tester->level < RP_LEVEL_COUNT && !suspect->goes_away_at;
         tester->level++) {
        const char *flag = rp_optimisation_flag(family, tester->level);
        if (flag && rp_batch_test_one(scratch, tester, &suspect->kernel).symptom == RP_RIGHT)
            suspect->goes_away_at = flag;
    }
    tester->level = RP_USUAL_LEVEL;
}

rp_error *rp_suspect_write(const rp_suspect *suspect, const char *name, const char *folder)
{
    RP_SCRATCH(scratch);
    const char *heading = rp_format(
        scratch, "// From kernel %" PRIu64 " of `reprise hunt --seed %" PRIu64 "`, release %s.\n",
        suspect->number, suspect->seed, REPRISE_VERSION);
    if (suspect->goes_away_at)
        heading =
            rp_format(scratch, "%s// The fault goes away at %s.\n", heading, suspect->goes_away_at);
    return rp_find_program_write(folder, name, heading, &suspect->kernel);
}
