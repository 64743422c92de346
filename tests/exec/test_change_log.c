/* The log of a capture is held to hashing all memory after every step. */
#include "exec/change_log.h"

#include "support/check.h"
#include "support/target_double.h"
#include "tensor/fingerprint.h"

#include <string.h>

#define MIB (UINT64_C(1) << 20)
enum { BUFFERS = 3, LAUNCHES = 24, MOST_WRITES = 2 };
/* They lie side by side, as pages of virtual memory do, and are too many to sweep at each step. */
static const uint64_t BASE = 1ULL << 40, SIZES[BUFFERS] = {2 * MIB, 70 * MIB, 2 * MIB + 3};

typedef struct {
    uint64_t pointer; /* from BASE, as all here */
    struct {
        uint64_t start, size;
        uint8_t value;
    } writes[MOST_WRITES];
} kernel_plan;

static const kernel_plan PLANS[LAUNCHES] = {
    [0] = {0, {{0, 100, 1}}},
    [1] = {3 * MIB, {{3 * MIB, 45 * MIB, 2}}}, /* past its first reach */
    [2] = {MIB, {{MIB, 3 * MIB, 3}}},          /* into the next buffer */
    [4] = {0, {{60 * MIB, 8, 4}}},             /* through a pointer in memory, */
    [5] = {60 * MIB, {{60 * MIB + 8, 8, 5}}},  /* and then within another's reach */
    [7] = {10 * MIB, {{20 * MIB, 8, 6}}},      /* far from its pointer, */
    [8] = {10 * MIB, {{20 * MIB, 8, 2}}},      /* and undone at once */
    [10] = {50 * MIB, {{5 * MIB, 1, 7}, {73 * MIB, MIB + 3, 8}}},
    [11] = {0, {{0, 100, 1}}},       /* the same values again */
    [14] = {0, {{66 * MIB, 64, 9}}}, /* a fill replaces this */
    [LAUNCHES - 1] = {0, {{40 * MIB, 4, 10}}},
};

static rp_error *follow_plan(const float *x, float *y, unsigned launch)
{
    (void)x;
    const kernel_plan *plan = &PLANS[launch % LAUNCHES];
    for (size_t i = 0; i < MOST_WRITES; i++)
        memset((char *)y - plan->pointer + plan->writes[i].start, plan->writes[i].value,
               plan->writes[i].size);
    return NULL;
}

static rp_range *range_at(rp_arena *arena, uint64_t offset, uint64_t size)
{
    rp_range range = {.offset = offset, .size = size};
    for (; range.buffer + 1 < BUFFERS && range.offset >= SIZES[range.buffer]; range.buffer++)
        range.offset -= SIZES[range.buffer];
    return rp_copy(arena, &range, sizeof range);
}

static rp_launch *launch_at(rp_arena *arena, uint64_t pointer)
{
    static const uint8_t zeros[8];
    const rp_range *place = range_at(arena, pointer, 0);
    rp_launch *launch = RP_NEW(arena, rp_launch, 1);
    *launch = (rp_launch){.kernel = "k", .grid = {1, 1, 1}, .block = {1, 1, 1}};
    for (int i = 0; i < 2; i++) {
        rp_argument *argument = RP_PUSH(arena, launch->arguments);
        argument->bytes = (rp_bytes){zeros, sizeof zeros};
        *RP_PUSH(arena, argument->relocations) =
            (rp_relocation){.buffer = place->buffer, .offset = place->offset};
    }
    return launch;
}

static rp_build build_capture(rp_arena *arena)
{
    rp_program *program = RP_NEW(arena, rp_program, 1);
    program->origin = RP_CAPTURED;
    RP_PUSH(arena, program->modules)->kind = RP_MODULE_CUDA;
    for (uint64_t i = 0, offset = 0; i < BUFFERS; offset += SIZES[i++]) {
        rp_buffer *buffer = RP_PUSH(arena, program->buffers);
        *buffer = (rp_buffer){.name = "memory", .allocated = true, .address = BASE + offset};
        *RP_PUSH(arena, buffer->shape) = SIZES[i];
        *RP_PUSH(arena, program->steps) =
            (rp_step){RP_STEP_ALLOCATE, .to = range_at(arena, offset, SIZES[i])};
    }
    for (size_t i = 0; i < LAUNCHES; i++) {
        *RP_PUSH(arena, program->steps) =
            (rp_step){RP_STEP_LAUNCH, .launch = launch_at(arena, PLANS[i].pointer)};
        if (i == 14)
            *RP_PUSH(arena, program->steps) =
                (rp_step){RP_STEP_FILL, .to = range_at(arena, 66 * MIB, 64),
                          .pattern = {(const uint8_t *)"", 1}};
    }
    rp_build build = {&new_target_double(arena, follow_plan)->target, program,
                      .progress = RP_NEW(arena, rp_progress, 1)};
    assert_ok(rp_build_modules(arena, &build, NULL));
    return build;
}

static rp_golden hash_everything(rp_arena *arena, const rp_build *build)
{
    RP_SCRATCH(memory);
    rp_golden golden = {0};
    uint64_t hashes[BUFFERS] = {0};
    rp_run *run;
    assert_ok(rp_run_begin(memory, build, NULL, false, &run));
    for (uint64_t step = 0; step < build->program->steps.count; step++) {
        assert_ok(rp_run_step(run, step, &(double){0}));
        for (uint64_t i = 0; i < BUFFERS && i <= step; i++) {
            uint64_t before = hashes[i];
            rp_contents contents = rp_run_contents(run, rp_buffer_view(build->program, i));
            assert_ok(rp_contents_fingerprint(&contents, &hashes[i]));
            if (step >= BUFFERS && hashes[i] != before)
                *RP_PUSH(arena, golden.changes) = (rp_change){step, i, .hash = hashes[i]};
        }
    }
    return golden;
}

static bool log_run(rp_arena *arena, const rp_build *build, rp_watch *watch, rp_golden *out_golden)
{
    RP_SCRATCH(memory);
    uint64_t steps = build->program->steps.count;
    rp_run *run;
    rp_change_log *log;
    assert_ok(rp_run_begin(memory, build, NULL, false, &run));
    assert_ok(rp_change_log_begin(memory, build, run, watch, 0, steps, &log));
    for (uint64_t step = 0; step < steps; step++) {
        assert_ok(rp_run_step(run, step, &(double){0}));
        assert_ok(rp_change_log_step(log, step));
    }
    *out_golden = (rp_golden){0};
    rp_change_log_merge(arena, log, true, out_golden);
    return rp_change_log_is_exact(log);
}

static void an_exact_run_gives_each_write_to_its_own_step(void **state)
{
    rp_build build = build_capture(*state);
    rp_golden expected = hash_everything(*state, &build), found;
    assert_int_equal(expected.changes.count, 13);

    rp_watch *watch = rp_watch_new(*state, build.program);
    unsigned inexact = 0;
    while (!log_run(*state, &build, watch, &found))
        assert_in_range(++inexact, 1, 3);
    assert_true(inexact);
    /* The second has only what was learnt to go by. */
    for (int run = 0; run < 2; run++) {
        if (run) assert_true(log_run(*state, &build, watch, &found));
        assert_int_equal(found.changes.count, expected.changes.count);
        for (size_t i = 0; i < expected.changes.count; i++) {
            assert_int_equal(found.changes.items[i].step, expected.changes.items[i].step);
            assert_int_equal(found.changes.items[i].buffer, expected.changes.items[i].buffer);
            assert_int_equal(found.changes.items[i].hash, expected.changes.items[i].hash);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(an_exact_run_gives_each_write_to_its_own_step)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
