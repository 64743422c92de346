/* The real hiprtc, which needs no device, and what reprise reads from its code objects. */
#include "base/text.h"
#include "engine/build.h"
#include "program/load.h"
#include "support/check.h"
#include "target/gpu/compiler.h"
#include "target/gpu/image.h"

#include <glob.h>

typedef struct {
    rp_target target;
    rp_gpu_compiler *compiler;
} compiling_target;

static rp_error *compile(rp_target *target, rp_arena *arena, const rp_unit *unit,
                         rp_binary *out_binary)
{
    return rp_gpu_compile(((compiling_target *)target)->compiler, arena, unit, out_binary);
}

static compiling_target *open_hiprtc(rp_arena *arena)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* it would only test hiprtc for leaks */
#endif
    static const rp_target_calls calls = {.build = compile};
    compiling_target *self = RP_NEW(arena, compiling_target, 1);
    self->target = (rp_target){.calls = &calls, .family = "hip"};
    assert_ok(rp_gpu_compiler_open(arena, &self->target, RP_HIP, "gfx90a", &self->compiler));
    return self;
}

/* NULL if the program asks to be skipped on hip. */
static const rp_build *build_program(rp_arena *arena, compiling_target *hip, const char *path)
{
    rp_program_file *file;
    rp_program *program = RP_NEW(arena, rp_program, 1);
    rp_build *build = RP_NEW(arena, rp_build, 1);
    *build = (rp_build){&hip->target, program, .progress = RP_NEW(arena, rp_progress, 1)};
    assert_ok(rp_program_file_open(arena, path, (rp_sizes){0}, &file));
    assert_ok(rp_program_file_load(arena, file, 0, (rp_sizes){0}, program, &build->store));
    if (rp_pairs_find(program->skips, "hip")) return NULL;
    assert_ok(rp_wrap(rp_build_modules(arena, build, NULL), "%s", path));
    return build;
}

static void every_corpus_kernel_compiles_for_gfx90a(void **state)
{
    compiling_target *hip = open_hiprtc(*state);
    glob_t found;
    assert_int_equal(glob("corpus/kernels/*.yaml", 0, NULL, &found), 0);
    assert_int_equal(glob("corpus/conformance/*.yaml", GLOB_APPEND, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        RP_SCRATCH(scratch);
        const rp_build *build = build_program(scratch, hip, found.gl_pathv[i]);
        if (!build) continue;
        assert_memory_equal(build->modules[0].binary.image.data, "\177ELF", 4);
    }
    globfree(&found);
}

static void the_fingerprint_kernel_compiles(void **state)
{
    rp_binary binary;
    assert_ok(
        rp_gpu_compile_embedded(open_hiprtc(*state)->compiler, *state, "fingerprint.h", &binary));
    assert_int_equal(rp_image_amd_signature(*state, binary.image, "reprise_fingerprint").count, 3);
}

static void a_code_object_gives_names_signatures_and_its_architecture(void **state)
{
    const rp_build *build =
        build_program(*state, open_hiprtc(*state), "corpus/kernels/matmul.yaml");
    assert_non_null(build);
    rp_binary binary = build->modules[0].binary;
    const char *linked;
    assert_ok(rp_image_find_symbol(*state, binary.image, "matmul<double,8>", &linked));
    assert_string_equal(linked, rp_pairs_find(binary.names, "matmul<double, 8>"));

    rp_signature signature = rp_image_amd_signature(*state, binary.image, linked);
    assert_int_equal(signature.count, 6);
    assert_int_equal(signature.parameters[2].kind, RP_CLASS_POINTER);
    assert_int_equal(signature.parameters[3].size, 4);
    assert_false(rp_image_amd_signature(*state, binary.image, "another").known);

    assert_false(rp_image_lacks_amd_architecture(binary.image, "gfx90a:xnack-"));
    assert_true(rp_image_lacks_amd_architecture(binary.image, "gfx942"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_corpus_kernel_compiles_for_gfx90a),
        ARENA_TEST(the_fingerprint_kernel_compiles),
        ARENA_TEST(a_code_object_gives_names_signatures_and_its_architecture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
