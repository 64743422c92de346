/* Flags, names and the search for hardware: what the GPU targets decide with no driver. */
#include "base/text.h"
#include "support/check.h"
#include "target/gpu/flags.h"
#include "target/gpu/hardware.h"
#include "target/gpu/image.h"
#include "target/open.h"

static const char *flags_for(rp_arena *arena, rp_vendor vendor, const char *options)
{
    return rp_join(
        arena, rp_gpu_flags(arena, vendor, "A", rp_split(arena, options, " "), rp_gpu_user_flags()),
        " ");
}

static void options_take_each_compilers_spelling(void **state)
{
    unsetenv("REPRISE_GPUFLAGS");
    const char *options = "-DN=4 -O2 -ffp-contract=off --ftz=true -std=c++20";
    assert_string_equal(flags_for(*state, RP_CUDA, options),
                        "-arch=A -default-device -DN=4 --fmad=false --ftz=true -std=c++20");
    assert_string_equal(flags_for(*state, RP_HIP, options),
                        "--offload-arch=A -O3 -DN=4 -O2 -ffp-contract=off "
                        "-fgpu-flush-denormals-to-zero -std=c++20");
}

static void the_environments_flags_have_the_last_word(void **state)
{
    setenv("REPRISE_GPUFLAGS", " --fmad=true\t-ffast-math ", 1);
    assert_string_equal(flags_for(*state, RP_CUDA, "-ffp-contract=off"),
                        "-arch=A -std=c++17 -default-device --fmad=true --use_fast_math");
    unsetenv("REPRISE_GPUFLAGS");
}

static void a_switch_outranks_every_flag(void **state)
{
    setenv("REPRISE_GPUFLAGS", "-fmad=false --ftz=true --use_fast_math", 1);
    rp_switches switches = {.contraction = RP_ON, .flush_to_zero = RP_OFF, .fast_math = RP_OFF};
    rp_strings flags = rp_gpu_flags(*state, RP_CUDA, "A", (rp_strings){0}, rp_gpu_user_flags());
    assert_string_equal(
        rp_join(*state, rp_gpu_switch_flags(*state, RP_CUDA, flags, &switches), " "),
        "-arch=A -std=c++17 -default-device --fmad=true --ftz=false");
    flags = rp_gpu_flags(*state, RP_HIP, "A", (rp_strings){0}, rp_gpu_user_flags());
    assert_contains(
        rp_join(*state, rp_gpu_switch_flags(*state, RP_HIP, flags, &switches), " "),
        "-ffast-math -fno-fast-math -ffp-contract=fast -fno-gpu-flush-denormals-to-zero");
    unsetenv("REPRISE_GPUFLAGS");
}

static void overloads_in_a_binary_are_listed(void **state)
{
    static const char ptx[] =
        ".entry _Z1kPf(.param _Z1kPf_param_0) .entry _Z1kPd() _ZN2ns1fILj4EEEvv";
    rp_bytes image = {(const uint8_t *)ptx, sizeof ptx - 1};
    const char *linked;
    assert_fails(rp_image_find_symbol(*state, image, "k", &linked), RP_FAILED, "_Z1kPf, _Z1kPd");
    assert_ok(rp_image_find_symbol(*state, image, "ns::f<4>", &linked));
    assert_string_equal(linked, "_ZN2ns1fILj4EEEvv");
    assert_ok(rp_image_find_symbol(*state, image, "plain", &linked));
    assert_string_equal(linked, "plain");
}

static void add_card(rp_arena *arena, const char *bus, const char *address, const char *vendor,
                     const char *class)
{
    write_text(arena, bus, rp_format(arena, "%s/vendor", address), vendor);
    write_text(arena, bus, rp_format(arena, "%s/class", address), class);
}

static void a_compute_gpu_is_found_on_the_bus_unless_hidden(void **state)
{
    unsetenv("CUDA_VISIBLE_DEVICES");
    const char *bus = temporary_folder(*state);
    add_card(*state, bus, "graphics", "0x1002\n", "0x030000\n");
    add_card(*state, bus, "audio", "0x10de\n", "0x040300\n");
    assert_null(rp_hardware_find(*state, bus, RP_HIP));
    assert_null(rp_hardware_find(*state, bus, RP_CUDA));

    add_card(*state, bus, "hopper", "0x10de\n", "0x030200\n");
    assert_string_equal(rp_hardware_find(*state, bus, RP_CUDA), "hopper");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    assert_null(rp_hardware_find(*state, bus, RP_CUDA));
}

static void target_names(void **state)
{
    rp_strings good = rp_split(*state, "ref cpu hip cuda hip:0 cuda:15", " ");
    rp_strings bad = rp_split(*state, "gpu cpu:0 hip: hip:-1 cuda:1x cudas CUDA default", " ");
    RP_EACH (name, good)
        assert_ok(rp_target_check_name(*name));
    RP_EACH (name, bad)
        assert_fails(rp_target_check_name(*name), RP_INVALID, *name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(options_take_each_compilers_spelling),
        ARENA_TEST(the_environments_flags_have_the_last_word),
        ARENA_TEST(a_switch_outranks_every_flag),
        ARENA_TEST(overloads_in_a_binary_are_listed),
        ARENA_TEST(a_compute_gpu_is_found_on_the_bus_unless_hidden),
        ARENA_TEST(target_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
