/* Compiling for the host: options, switches, errors, and what the cache notices. */
#include "support/kernel.h"

#include "base/file.h"
#include "base/text.h"
#include "target/stack.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char ARITHMETIC[] = "__global__ void k(float *out, const float *x) {\n"
                                 "    out[0] = x[0] * x[0] - x[1]; out[1] = x[2] * x[3]; out[2] = "
                                 "sinf(x[4]); out[3] = warpSize;\n"
                                 "}\n";

typedef struct {
    bool contracted, flushed, hasty;
    unsigned wave;
} arithmetic;

static void expect(rp_arena *arena, rp_target *target, const char *options, arithmetic wanted)
{
    test_module *module = load_module(
        arena, target, (test_module){ARITHMETIC, "k", .options = options, .wave = wanted.wave});
    const float inputs[] = {1 + 0x1p-12F, 1 + 0x1p-11F, 0x1p-126F, 0.5F, 10000};
    float *x = device_memory(module, "x", sizeof inputs), *out = device_memory(module, "out", 16);
    memcpy(x, inputs, sizeof inputs);
    assert_ok(launch_kernel(module, "k", (geometry){0}, out, x));
    assert_true(out[0] == (wanted.contracted ? 0x1p-24F : 0));
    assert_true(out[1] == (wanted.flushed ? 0 : 0x1p-127F));
    assert_int_equal(fabs(out[2] - sin(10000)) > 1e-6, wanted.hasty);
    assert_int_equal(out[3], wanted.wave);
    assert_true(x[2] * x[3] > 0);
}

static void options_apply_on_cpu_alone(void **state)
{
    const char *all = "-ffp-contract=fast --ftz=true -ffast-math";
    rp_target *cpu = open_host(*state, false);
    expect(*state, cpu, "", (arithmetic){false, false, false, 32});
    expect(*state, cpu, "-ffp-contract=fast", (arithmetic){true, false, false, 64});
    expect(*state, cpu, all, (arithmetic){true, true, true, 32});
    expect(*state, open_host(*state, true), all, (arithmetic){false, false, false, 64});
    cpu->switches =
        (rp_switches){.contraction = RP_OFF, .flush_to_zero = RP_OFF, .fast_math = RP_OFF};
    expect(*state, cpu, all, (arithmetic){false, false, false, 64});
}

static void each_switch_has_its_own_effect(void **state)
{
    rp_target *ref = open_host(*state, true);
    ref->switches = (rp_switches){.contraction = RP_ON};
    expect(*state, ref, "", (arithmetic){true, false, false, 32});
    ref->switches = (rp_switches){.flush_to_zero = RP_ON};
    expect(*state, ref, "", (arithmetic){false, true, false, 32});
    ref->switches = (rp_switches){.fast_math = RP_ON};
    expect(*state, ref, "", (arithmetic){false, false, true, 32});
}

static void errors_come_first_and_leave_no_files(void **state)
{
    const char *folder = temporary_folder(*state);
    setenv("TMPDIR", folder, 1);
    test_module broken = {"\n__global__ void k() { nonsense(); }", .kernels = "k"};
    rp_error *error = build_module(*state, open_host(*state, false), &broken);
    unsetenv("TMPDIR");
    assert_true(error && rp_starts_with(error->text, "test.hip:2:"));
    assert_fails(error, RP_COMPILE, "nonsense");
    assert_int_equal(rmdir(folder), 0);

    setenv("REPRISE_CXX", "/no/such/compiler", 1);
    assert_fails(build_module(*state, open_host(*state, false), &broken), RP_FAILED,
                 "/no/such/compiler");
    unsetenv("REPRISE_CXX");
}

static int answer_of(rp_arena *arena, rp_target *target, const char *source)
{
    test_module *module = load_module(arena, target, (test_module){source, .kernels = "k"});
    int *out = device_memory(module, "out", sizeof *out);
    assert_ok(launch_kernel(module, "k", (geometry){0}, out, NULL));
    return *out;
}

static int answer(rp_arena *arena, rp_target *target)
{
    return answer_of(arena, target, "__global__ void k(int *out) { *out = ANSWER; }");
}

static const char *write_script(rp_arena *arena, const char *folder, const char *name,
                                const char *line)
{
    const char *path = write_text(arena, folder, name, rp_format(arena, "#!/bin/sh\n%s\n", line));
    assert_int_equal(chmod(path, 0700), 0);
    return path;
}

static void the_cache_notices_a_changed_compiler(void **state)
{
    rp_arena *arena = *state;
    const char *folder = rp_format(arena, "%s/a b", temporary_folder(arena));
    const char *runs = write_text(arena, folder, "runs", "");
    const char *outer = rp_format(arena, "echo >> '%s'; exec '%s/inner' \"$@\"", runs, folder);
    setenv("XDG_CACHE_HOME", folder, 1);
    setenv("REPRISE_CXX", write_script(arena, folder, "outer", outer), 1);
    write_script(arena, folder, "inner",
                 rp_format(arena, "exec g++ -include '%s/h' \"$@\"", folder));
    write_text(arena, folder, "h", "#define ANSWER 1\n");

    rp_target *cpu = open_host(arena, false);
    rp_bytes before, after;
    assert_int_equal(answer(arena, cpu), 1);
    assert_ok(rp_file_read(arena, runs, &before));
    assert_int_equal(answer(arena, cpu), 1);
    assert_ok(rp_file_read(arena, runs, &after));
    assert_int_equal(before.size, after.size);

    write_text(arena, folder, "h", "#define ANSWER 2\n");
    assert_int_equal(answer(arena, cpu), 2);

    rp_stack old = cpu->calls->describe(cpu, arena);
    write_script(arena, folder, "inner", "exec g++ -DANSWER=3 \"$@\"");
    cpu = open_host(arena, false);
    assert_int_equal(answer(arena, cpu), 3);
    rp_stack new = cpu->calls->describe(cpu, arena);
    assert_int_equal(rp_stack_compare(arena, &old, &new).count, 1);

    write_script(arena, folder, "outer", "exec g++ -DANSWER=4 \"$@\"");
    assert_int_equal(answer(arena, cpu), 4);
    new = cpu->calls->describe(cpu, arena);
    assert_string_equal(rp_stack_compare(arena, &old, &new).items[0].what, "compiler");
    assert_non_null(rp_pairs_find(rp_stack_facts(arena, &new), "compiler's cc1plus"));
    assert_non_null(rp_pairs_find(rp_stack_facts(arena, &new), "compiler's ld"));
    unsetenv("REPRISE_CXX");
}

#define CHOOSING(condition)                                                                        \
    "__global__ void k(int *out) { *out =\n#if " condition "\n1\n#else\n2\n#endif\n; }"

static void a_condition_follows_the_compilers_macros(void **state)
{
    rp_arena *arena = *state;
    const char *folder = temporary_folder(arena);
    setenv("XDG_CACHE_HOME", folder, 1);
    rp_target *cpu = open_host(arena, false);
    assert_int_equal(answer_of(arena, cpu, CHOOSING("FIRST")), 2);
    setenv("REPRISE_CXXFLAGS", "-DFIRST", 1);
    assert_int_equal(answer_of(arena, cpu, CHOOSING("FIRST")), 1);

    const char *header = write_text(arena, folder, "h", "#define FIRST 1\n");
    setenv("REPRISE_CXXFLAGS", rp_format(arena, "-include %s", header), 1);
    assert_int_equal(answer_of(arena, cpu, CHOOSING("FIRST")), 1);
    write_text(arena, folder, "h", "#define SECOND 1\n");
    /* This is prepared to the text that the other was, and so makes that entry valid again. */
    assert_int_equal(answer_of(arena, cpu, CHOOSING("SECOND")), 1);
    assert_int_equal(answer_of(arena, cpu, CHOOSING("FIRST")), 2);
    unsetenv("REPRISE_CXXFLAGS");
}

static void cached_code_does_not_excuse_a_source_from_vetting(void **state)
{
    rp_target *cpu = open_host(*state, false);
    test_module module = {"#include <params.h>\n" CHOOSING("FIRST"), .kernels = "k"};
    assert_ok(build_module(*state, cpu, &module));
    module.unit.vetted = true;
    assert_fails(cpu->calls->build(cpu, *state, &module.unit, &module.binary), RP_COMPILE,
                 "params.h may define");
}

static void lockstep_is_declined_if_a_wrapper_optimises_it(void **state)
{
    const char *folder = temporary_folder(*state);
    test_module module = {"__global__ void k(volatile int *x) { x[0] = x[1]; }", .kernels = "k"};
    setenv("REPRISE_CXX", write_script(*state, folder, "after", "exec g++ \"$@\" -O3"), 1);
    assert_fails(build_module(*state, open_host(*state, false), &module), RP_DECLINED,
                 "lanes must move together");
    setenv("REPRISE_CXX", write_script(*state, folder, "before", "exec g++ -O3 \"$@\""), 1);
    assert_ok(build_module(*state, open_host(*state, false), &module));
    unsetenv("REPRISE_CXX");
}

static void memory_is_aligned_guarded_and_finite(void **state)
{
    rp_target *cpu = open_host(*state, false);
    rp_allocation it;
    assert_fails(cpu->calls->allocate(cpu, *state, "vast", 1ULL << 60, &it), RP_NO_MEMORY, "vast");
    for (uint64_t size = 0; size < 3 * RP_CHUNK_SIZE; size += RP_CHUNK_SIZE + 2) {
        assert_ok(cpu->calls->allocate(cpu, *state, "x", size, &it));
        assert_int_equal(it.address % 256, 0);
        uint8_t *first = (uint8_t *)it.address - it.guard_before;
        uint64_t whole = it.guard_before + size + it.guard_after;
        assert_ok(
            cpu->calls->fill(cpu, (uintptr_t)first, whole, (rp_bytes){(const uint8_t *)"ab", 2}));
        assert_memory_equal(first, "ab", 2);
        assert_int_equal(memcmp(first, first + 2, whole - 2), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(options_apply_on_cpu_alone),
        ARENA_TEST(each_switch_has_its_own_effect),
        ARENA_TEST(errors_come_first_and_leave_no_files),
        ARENA_TEST(lockstep_is_declined_if_a_wrapper_optimises_it),
        ARENA_TEST(memory_is_aligned_guarded_and_finite),
        ARENA_TEST(the_cache_notices_a_changed_compiler),
        ARENA_TEST(a_condition_follows_the_compilers_macros),
        ARENA_TEST(cached_code_does_not_excuse_a_source_from_vetting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
