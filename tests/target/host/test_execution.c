/* The execution model, on `cpu` and `ref`, with both compilers and both ways to switch fibers. */
#include "support/kernel.h"

#include "base/text.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static rp_arena *arena;
static test_module *plain, *lockstep;

static int *run(test_module *module, const char *kernel, geometry sizes, size_t count)
{
    int *out = device_memory(module, "out", count * sizeof *out);
    assert_ok(launch_kernel(module, kernel, sizes, out, NULL));
    return out;
}

static rp_error *run_with(const char *kernel, geometry sizes, int value)
{
    int *second = device_memory(plain, "second", sizeof *second);
    *second = value;
    return launch_kernel(plain, kernel, sizes, device_memory(plain, "out", 400), second);
}

static void every_thread_runs_once(void **state)
{
    (void)state;
    int *out = run(plain, "number", (geometry){{300, 3, 2}, .block = {5, 4, 3}}, 108000);
    for (int i = 0; i < 108000; i++)
        assert_int_equal(out[i], i + 1);
}

static void returned_threads_count_as_arrived(void **state)
{
    (void)state;
    int *out = run(plain, "mirror", (geometry){{3, 2}, {4, 16, 16}, 4096}, 6144);
    for (int i = 0; i < 6144; i++)
        assert_int_equal(out[i], i % 1024 < 7 ? 0 : 1030 - i % 1024 + 509000);
}

static void one_wave_shuffles_while_the_others_wait(void **state)
{
    (void)state;
    int *out = run(plain, "waves", (geometry){.block = {100}}, 100);
    for (int i = 0; i < 100; i++)
        assert_int_equal(out[i], 496);
}

static void atomics_happen_in_order(void **state)
{
    (void)state;
    int *out = run(plain, "tickets", (geometry){{2000}, .block = {64}}, 128001);
    for (int i = 0; i < 128000; i++)
        assert_int_equal(out[1 + i], i);
}

static void spin_waits_end(void **state)
{
    (void)state;
    assert_int_equal(run(plain, "wait_for_last_thread", (geometry){{3}, .block = {70}}, 3)[2], 1);
    int *out = run(plain, "wait_for_all_blocks", (geometry){{20}, .block = {4}}, 21);
    for (int i = 1; i <= 20; i++)
        assert_int_equal(out[i], 1);
    assert_int_equal(run(lockstep, "lock", (geometry){{2}, .block = {64}}, 2)[1], 128);
    assert_int_equal(run(lockstep, "relay", (geometry){{5}, .block = {2}}, 6)[0], 5);
}

static void large_local_arrays_work_and_overflow_is_fatal(void **state)
{
    (void)state;
    assert_int_equal(run(plain, "local_array<131072>", (geometry){.block = {4}}, 9)[3], 131074);
    pid_t child = fork();
    if (!child) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGSEGV, SIG_DFL);
        run(plain, "local_array<400000>", (geometry){.block = {4}}, 9);
        _exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGSEGV);
}

static void each_load_has_fresh_variables(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        RP_SCRATCH(scratch);
        test_module again = *plain;
        again.arena = scratch;
        assert_ok(again.target->calls->load(again.target, scratch, &again.unit, &again.binary,
                                            &again.loaded));
        assert_int_equal(*run(&again, "count", (geometry){0}, 1), 141);
        assert_int_equal(*run(&again, "count", (geometry){0}, 1), 242);
    }
}

static void failures_name_the_first_block_and_thread(void **state)
{
    (void)state;
    int *waits = device_memory(plain, "waits", sizeof *waits);
    for (*waits = 0; *waits < 2; ++*waits)
        assert_fails(
            launch_kernel(plain, "give_up", (geometry){{4000}, .block = {32}}, waits, NULL),
            RP_FAULT, "block (700, 0, 0), thread (5, 0, 0)");
    assert_fails(
        run_with("half_a_shuffle", (geometry){.block = {32}}, 0), RP_STUCK,
        "thread (0, 0, 0): deadlock: it waits for the lanes of mask 0xffffffff, but thread 16");
    assert_fails(run_with("number", (geometry){.block = {33, 32}}, 0), RP_FAILED,
                 "33 x 32 x 1 threads");
    assert_fails(run_with("number", (geometry){.shared = 1 << 20}, 0), RP_FAILED, "shared memory");
}

static void lanes_stay_in_step(void **state)
{
    (void)state;
    for (int reverse = 1; reverse >= 0; reverse--) {
        lockstep->target->switches.reverse_threads = reverse;
        int *sums = run(lockstep, "reduce", (geometry){.block = {128}}, 128);
        int *scan = run(lockstep, "scan", (geometry){.block = {32}}, 32);
        int *seen = run(lockstep, "diverge", (geometry){{2}, .block = {32}}, 32);
        int *aligned = run(lockstep, "aligned_frame", (geometry){.block = {32}}, 32);
        assert_int_equal(*run(lockstep, "tally", (geometry){.block = {32}}, 1), 1032);
        for (int i = 0; i < 128; i++) {
            assert_int_equal(sums[i], 496 + i / 32 * 1024);
            assert_int_equal(scan[i % 32], 32 - i % 32);
            assert_int_equal(seen[i % 32], 3232);
            assert_int_equal(aligned[i % 32], 32);
        }
    }
}

static void switches_change_the_fill_and_the_order(void **state)
{
    (void)state;
    rp_switches *switches = &plain->target->switches;
    assert_int_equal(*run(plain, "unwritten", (geometry){0}, 1), 0);
    assert_int_equal(*run(plain, "last_wins", (geometry){.block = {8}}, 1), 7);
    *switches = (rp_switches){.fill = 2};
    assert_int_equal(*run(plain, "unwritten", (geometry){0}, 1), 0x7b7b7b7b);
    *switches = (rp_switches){.reverse_threads = true};
    assert_int_equal(*run(plain, "last_wins", (geometry){.block = {8}}, 1), 0);
    *switches = (rp_switches){.reverse_blocks = true};
    assert_int_equal(run(plain, "tickets", (geometry){{50}, .block = {2}}, 101)[1], 98);
    *switches = (rp_switches){0};
}

static void ref_stops_what_is_undefined(void **state)
{
    (void)state;
    if (!rp_same_text(plain->target->family, "ref")) skip();
    geometry some = {{4}, .block = {32}};
    assert_ok(run_with("gather", some, 99));
    assert_fails(run_with("gather", some, 100), RP_VIOLATION,
                 "block (2, 0, 0), thread (9, 0, 0): reads 4 bytes outside buffer out, at offset "
                 "400 of its 400");
    assert_fails(run_with("gather", some, -1), RP_VIOLATION, "buffer out, at offset -4");
    assert_fails(run_with("gather", some, 1 << 29), RP_VIOLATION, "reads 4 bytes outside");
    assert_ok(run_with("scatter_shared", some, 992));
    assert_fails(run_with("scatter_shared", some, 993), RP_VIOLATION,
                 "thread (31, 0, 0): writes 4 bytes outside shared variable first, at offset 4096");
    assert_fails(run_with("scatter_shared", some, -1), RP_VIOLATION, "first, at offset -4");
    assert_fails(run_with("mirror", (geometry){.block = {20}, .shared = 76}, 0), RP_VIOLATION,
                 "thread (19, 0, 0): writes 4 bytes outside dynamic shared memory");
    assert_fails(run_with("copy_bytes", some, 401), RP_VIOLATION,
                 "writes 401 bytes outside buffer out");
    assert_fails(run_with("two_barriers", some, 0), RP_STUCK, "thread (16, 0, 0): deadlock");
    int *short_buffer = device_memory(lockstep, "short", 31 * sizeof(int));
    assert_fails(launch_kernel(lockstep, "scan", (geometry){.block = {32}}, short_buffer, NULL),
                 RP_VIOLATION, "thread (31, 0, 0): writes 4 bytes outside buffer short");
}

static int run_suite(const char *name, bool strict)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_thread_runs_once),
        cmocka_unit_test(returned_threads_count_as_arrived),
        cmocka_unit_test(one_wave_shuffles_while_the_others_wait),
        cmocka_unit_test(atomics_happen_in_order),
        cmocka_unit_test(spin_waits_end),
        cmocka_unit_test(large_local_arrays_work_and_overflow_is_fatal),
        cmocka_unit_test(each_load_has_fresh_variables),
        cmocka_unit_test(failures_name_the_first_block_and_thread),
        cmocka_unit_test(lanes_stay_in_step),
        cmocka_unit_test(switches_change_the_fill_and_the_order),
        cmocka_unit_test(ref_stops_what_is_undefined),
    };
    alarm(300); /* for a kernel that never ends */
    rp_target *target = open_host(arena, strict);
    plain = load_file(
        arena, target,
        (test_module){
            .name = "execution.hip",
            .kernels =
                "number mirror waves tickets wait_for_last_thread wait_for_all_blocks "
                "local_array<131072> local_array<400000> count give_up half_a_shuffle unwritten "
                "last_wins gather scatter_shared copy_bytes two_barriers"});
    lockstep =
        load_file(arena, target,
                  (test_module){.name = "lockstep.hip",
                                .kernels = "reduce scan diverge aligned_frame lock relay tally"});
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

int main(void)
{
    arena = rp_arena_new();
    int failures = run_suite("cpu", false) + run_suite("ref", true);
    setenv("REPRISE_CXXFLAGS", "-O0 -DRP_PORTABLE_SWITCH", 1);
    failures += run_suite("cpu unoptimised, with ucontext", false);
    unsetenv("REPRISE_CXXFLAGS");

    use_clang(arena);
    failures += run_suite("cpu with clang++", false) + run_suite("ref with clang++", true);
    rp_arena_free(arena);
    return failures != 0;
}
