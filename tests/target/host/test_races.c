/* What `ref` stops a launch for, with both compilers. Each kernel must pass as it is, and fail with
 * its bug. */
#include "support/kernel.h"

#include "base/text.h"

#include <string.h>
#include <unistd.h>

enum { DATA_SIZE = 1 << 20 };

static bool is_clang;

typedef struct {
    const char *kernel;
    uint64_t blocks, threads;
    const char *message;
} planted;

static const planted PLAIN[] = {
    {"mirror", 2, 64,
     "a race on shared variable tile, at offset 128: block (0, 0, 0), thread (31, 0, 0) reads it "
     "(races.cu:13) and block (0, 0, 0), thread (32, 0, 0) writes it (races.cu:11)"},
    {"neighbour_lane", 2, 64, "thread (1, 0, 0) writes it (races.cu:19)"},
    {"half_waves", 1, 64, "thread (16, 0, 0) writes it"},
    {"read_between_meetings", 1, 32, "thread (5, 0, 0) reads it"},
    {"tile_of_two_waves", 1, 128, "thread (64, 0, 0) writes it"},
    {"shift_in_place", 1, 64, "a race on buffer data, at offset 4"},
    {"narrow_stores", 1, 64, "a race on buffer data, at offset 0"},
    {"struct_copies", 2, 64, "a race on shared variable first"},
    {"one_value", 2000, 64, "block (781, 0, 0), thread (16, 0, 0) writes it"},
    {"guarded_read", 1, 32, "thread (1, 0, 0) reads it"},
    {"counter_set_late", 1, 32, "thread (1, 0, 0) writes it with an atomic"},
    {"narrow_scope", 2, 32, "with an atomic of block scope"},
    {"maximum_by_swaps", 3, 32, "reads it (races.cu:127)"},
    {"last_block_done", 1500, 64, "a race on buffer data"},
    {"counter_reset", 3, 32, "thread (3, 0, 0) writes it"},
    {"spin_lock", 3, 40, "a race on buffer data, at offset 4"},
    {"lock_of_block", 2, 40, "a race on shared variable total"},
    {"chain_of_flags", 4, 1, "a race on buffer data, at offset 12"},
    {"across_the_grid", 4, 64, "a race on buffer data"},
    {"copy_then_wait", 1, 64, "a race on shared variable tile"},
    {"read_of_common_value", 2, 64, "thread (8, 0, 0) reads it"},
    {"own_element_then_another", 512, 256, "a race on buffer data, at offset 1200"},
    {"own_element_at_two_offsets", 512, 256, "a race on buffer data, at offset 204796"},
    {"own_element_past_the_end", 1025, 256, "outside buffer data, at offset 1048576"},
    {"wide_loads", 1, 32, "a misaligned access to buffer data: offset 8 is not a multiple of 16"},
    {"local_index", 1, 1, "index 4 is outside local array taps, which has 4 elements (races.cu:"},
    {"index_of_row", 1, 1, "index 4 is outside local array rows[], which has 4 elements"},
    {"index_of_member", 1, 1, "index 2 is outside local array both.first, which has 2"},
    {"index_of_table", 1, 1, "index 3 is outside local array primes, which has 3"},
    {"vector_in_local_array", 1, 1, "16 bytes at index 4 reach outside local array values"},
    {"barriers_by_wave", 1, 64, "thread (16, 0, 0): deadlock"},
    {"block_leaves_grid", 3, 32, "it waits for the grid, but only 2 of 3 blocks do"},
    /* Last, since only g++ finds it. */
    {"local_by_pointer", 1, 1, "outside the local variable that it is meant for (races.cu:"},
};

/* The first three are sound only in lockstep. */
enum { NEED_LOCKSTEP = 3 };
static const planted VOLATILE[] = {
    {"wave_reduction", 1, 256, "a race on shared variable sums"},
    {"one_store_of_many_lanes", 1, 32, "a race on shared variable winner"},
    {"read_before_shuffle", 1, 64, "a race on shared variable tile"},
    {"flag_and_data", 2, 1, "a race on buffer data, at offset 4"},
    {"volatile_sum", 2, 1, "a race on buffer data, at offset 0"},
    {"early_exit", 3, 1, "a race on buffer data, at offset 0"},
    {"volatile_results", 3, 1, "a race on buffer data, at offset 4"},
    {"data_in_a_loop", 1, 128, "a race on shared variable values"},
    {"ways_to_wait", 1, 64, "a race on shared variable flags, at offset 16"},
    {"struct_by_value", 1, 64, "a race on buffer data"},
};

static test_module *load(rp_arena *arena, test_module module, const planted *cases, size_t count)
{
    module.kernels = "";
    for (size_t i = 0; i < count; i++)
        module.kernels = rp_format(arena, "%s %s", module.kernels, cases[i].kernel);
    rp_target *target = open_host(arena, true);
    target->switches.finds_faults = true;
    return load_file(arena, target, module);
}

/* Twice, as in a check: the first run shows which buffers are both read and written. */
static rp_error *run(const test_module *loaded, const planted *it, bool has_bug)
{
    for (int runs = 0; runs < 2; runs++) {
        RP_SCRATCH(scratch);
        test_module module = *loaded;
        module.arena = scratch;
        int *bug = device_memory(&module, "bug", sizeof *bug);
        *bug = has_bug;
        RP_TRY(launch_kernel(&module, it->kernel, (geometry){{it->blocks}, .block = {it->threads}},
                             device_memory(&module, "data", DATA_SIZE), bug));
    }
    return NULL;
}

static void expect_all(const test_module *module, const planted *cases, size_t count)
{
    size_t wrong = 0;
    for (const planted *it = cases; it < cases + count; it++)
        for (int has_bug = 0; has_bug < 2; has_bug++) {
            rp_error *error = run(module, it, has_bug);
            if (has_bug ? !error || !strstr(error->text, it->message) : error != NULL) {
                print_error("%s, bug %d: %s\n", it->kernel, has_bug,
                            error ? error->text : "no error");
                wrong++;
            }
            rp_error_free(error);
        }
    assert_int_equal(wrong, 0);
}

static void planted_bugs_are_found_and_sound_kernels_pass(void **state)
{
    (void)state;
    RP_SCRATCH(scratch);
    test_module *module = load(scratch, (test_module){.name = "races.cu"}, PLAIN, RP_COUNT(PLAIN));
    expect_all(module, PLAIN, RP_COUNT(PLAIN) - is_clang);
    module->target->switches.finds_faults = false;
    assert_ok(run(module, PLAIN, true));
}

static void lockstep_counts_only_where_it_is_guaranteed(void **state)
{
    (void)state;
    RP_SCRATCH(scratch);
    test_module source = {.name = "volatile_races.cu"};
    const test_module *cuda = load(scratch, source, VOLATILE, RP_COUNT(VOLATILE));
    expect_all(cuda, VOLATILE + NEED_LOCKSTEP, RP_COUNT(VOLATILE) - NEED_LOCKSTEP);
    for (size_t i = 0; i < NEED_LOCKSTEP; i++)
        assert_fails(run(cuda, &VOLATILE[i], false), RP_VIOLATION, VOLATILE[i].message);
    source.wave = 64;
    expect_all(load(scratch, source, VOLATILE, NEED_LOCKSTEP), VOLATILE, NEED_LOCKSTEP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_bugs_are_found_and_sound_kernels_pass),
        cmocka_unit_test(lockstep_counts_only_where_it_is_guaranteed),
    };
    RP_SCRATCH(scratch);
    alarm(300); /* for a kernel that never ends */
    int failures = cmocka_run_group_tests_name("g++", tests, NULL, NULL);
    use_clang(scratch);
    is_clang = true;
    return failures + cmocka_run_group_tests_name("clang++", tests, NULL, NULL) != 0;
}
