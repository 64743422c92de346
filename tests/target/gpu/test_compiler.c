/* The real hiprtc and NVRTC, which need no device, and what reprise reads from code objects. */
#include "base/text.h"
#include "exec/build.h"
#include "generate/draw.h"
#include "hunt/programs.h"
#include "ops/device.h"
#include "ops/fft/callbacks.h"
#include "ops/ops.h"
#include "ops/token.h"
#include "program/load.h"
#include "support/check.h"
#include "target/gpu/compiler.h"
#include "target/gpu/image.h"
#include "target/gpu/library.h"
#include "target/gpu/symbols.h"

#include <glob.h>
#include <string.h>

/* The first argument replaces it. */
static const char *amd_architecture = "gfx90a";

typedef struct {
    rp_target target;
    rp_gpu_compiler *compiler;
} compiling_target;

static rp_error *compile(rp_target *target, rp_arena *arena, const rp_unit *unit,
                         rp_binary *out_binary)
{
    return rp_gpu_compile(((compiling_target *)target)->compiler, arena, unit, out_binary);
}

static compiling_target *open_compiler(rp_arena *arena, rp_vendor vendor, const char *architecture)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* it would only test the compiler for leaks */
#endif
    static const rp_target_calls calls = {.build = compile};
    compiling_target *self = RP_NEW(arena, compiling_target, 1);
    self->target = (rp_target){.calls = &calls, .family = rp_vendor_name(vendor)};
    assert_ok(rp_gpu_compiler_open(arena, &self->target, vendor, architecture, &self->compiler));
    return self;
}

static compiling_target *open_hiprtc(rp_arena *arena)
{
    return open_compiler(arena, RP_HIP, amd_architecture);
}

static rp_build *load_program(rp_arena *arena, compiling_target *gpu, const char *path)
{
    rp_program_file *file;
    rp_program *program = RP_NEW(arena, rp_program, 1);
    rp_build *build = RP_NEW(arena, rp_build, 1);
    *build = (rp_build){&gpu->target, program, .progress = RP_NEW(arena, rp_progress, 1)};
    assert_ok(rp_program_file_open(arena, path, (rp_sizes){0}, &file));
    rp_program_file_allow_operators(file, &rp_ops_rules);
    assert_ok(
        rp_program_file_load(arena, file, 0, (rp_sizes){0}, UINT64_MAX, program, &build->store));
    return build;
}

static const rp_build *build_program(rp_arena *arena, compiling_target *gpu, const char *path)
{
    rp_build *build = load_program(arena, gpu, path);
    assert_ok(rp_wrap(rp_build_modules(arena, build, NULL), "%s", path));
    return build;
}

/* 604 for HIP 6.4. */
static int hip_release(rp_arena *arena)
{
    rp_library runtime;
    int (*get_version)(int *), version = 0;
    assert_ok(rp_library_open_hip_runtime(arena, &runtime));
    assert_ok(rp_library_bind(&runtime, "hipRuntimeGetVersion", &get_version));
    assert_int_equal(get_version(&version), 0);
    return version / 100000;
}

/* As docs/language.md lists them. A program's own `skip` does not excuse it. */
static bool needs_what_amd_lacks(rp_arena *arena, const char *name)
{
    return rp_same_text(name, "rounding_cuda.yaml") ||
           (rp_same_text(name, "rounding.yaml") && hip_release(arena) < 604) ||
           (rp_same_text(name, "narrow_intrinsics.yaml") && hip_release(arena) < 600) ||
           (rp_same_text(name, "collectives.yaml") && rp_starts_with(amd_architecture, "gfx1"));
}

static void every_corpus_kernel_compiles_for_amd(void **state)
{
    compiling_target *hip = open_hiprtc(*state);
    glob_t found;
    assert_int_equal(glob("corpus/kernels/*.yaml", 0, NULL, &found), 0);
    assert_int_equal(glob("corpus/conformance/*.yaml", GLOB_APPEND, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        RP_SCRATCH(scratch);
        const char *path = found.gl_pathv[i];
        if (needs_what_amd_lacks(scratch, basename(path))) {
            assert_fails(rp_build_modules(scratch, load_program(scratch, hip, path), NULL),
                         RP_DECLINED, "");
            continue;
        }
        const rp_build *build = build_program(scratch, hip, path);
        assert_memory_equal(build->modules[0].binary.image.data, "\177ELF", 4);
    }
    globfree(&found);
}

static void prepare_first_step(rp_arena *arena, rp_target *target, const rp_program *program)
{
    rp_ops *ops;
    assert_ok(rp_ops_new(arena, program, NULL, target, &ops));
    assert_ok(rp_ops_prepare(ops, 0, NULL, NULL));
    assert_non_null(rp_ops_call(ops, 0)->module);
}

/* One case for each module that operators compile. */
static void compile_operator_kernels(rp_arena *arena, compiling_target *gpu)
{
    static const char *const math[] = {"f16", "f32", "f64"};
    static const char *const tensors[] = {"specials-f32", "specials-f64", "i64"};
    rp_program program;
    rp_store *store;
    for (size_t i = 0; i < RP_COUNT(math); i++) {
        assert_ok(rp_token_load(arena, rp_format(arena, "math_sin_%s_random_1", math[i]),
                                UINT64_MAX, &program, &store));
        prepare_first_step(arena, &gpu->target, &program);
    }
    for (size_t i = 0; i < RP_COUNT(tensors); i++) {
        const char *path =
            rp_format(arena, "corpus/operators/tensors/arithmetic-%s.yaml", tensors[i]);
        prepare_first_step(arena, &gpu->target, build_program(arena, gpu, path)->program);
    }
    build_program(arena, gpu, "corpus/operators/tensors/own-softmax.yaml");
    build_program(arena, gpu, "corpus/operators/tensors/gather-past-2g-u8.yaml");
}

/* A compiler is given only what the unit names, so each must hold its own function and no other. */
static void each_fft_callback_compiles_by_itself(void **state)
{
    static const char *const options[] = {"-DBITS=16 -DIN_PARTS=1 -DOUT_PARTS=2",
                                          "-DBITS=32 -DIN_PARTS=2 -DOUT_PARTS=1",
                                          "-DBITS=64 -DIN_PARTS=2 -DOUT_PARTS=2"};
    rp_op_call *call = rp_op_call_alone(*state, &open_hiprtc(*state)->target);
    for (size_t i = 0; i < 2 * RP_COUNT(options); i++) {
        assert_ok(rp_op_compile_variables(call, "fft_callbacks.hip", options[i / 2],
                                          i % 2 ? "store_address" : "load_address"));
        rp_bytes code = rp_op_compiled(call);
        for (size_t is_store = 0; is_store < 2; is_store++) {
            const char *name = RP_FFT_CALLBACK_NAME(is_store);
            assert_int_equal(memmem(code.data, code.size, name, strlen(name)) != NULL,
                             is_store == i % 2);
        }
    }
}

static void every_operator_kernel_compiles_for_amd(void **state)
{
    compile_operator_kernels(*state, open_hiprtc(*state));
}

static void every_operator_kernel_compiles_for_sm_90(void **state)
{
    rp_library nvrtc;
    rp_error *absent = rp_library_open(*state, RP_CUDA, RP_NVRTC_SONAMES, &nvrtc);
    bool missing = absent;
    rp_error_free(absent);
    if (missing) skip(); /* `make setup` does not install CUDA */
    compile_operator_kernels(*state, open_compiler(*state, RP_CUDA, "sm_90"));
    rp_gpu_compiler *compiler = open_compiler(*state, RP_CUDA, "sm_90")->compiler;
    assert_ok(rp_gpu_compile_embedded(compiler, *state, "fingerprint.h", &(rp_binary){0}));
    assert_ok(rp_gpu_compile_embedded(compiler, *state, "gather.h", &(rp_binary){0}));
    assert_ok(rp_gpu_compile_embedded(compiler, *state, "sha256.h", &(rp_binary){0}));
}

static void the_hashing_kernels_compile(void **state)
{
    static const struct {
        const char *files, *name;
        size_t parameters;
    } kernels[] = {{"fingerprint.h", "reprise_fingerprint", 2},
                   {"fingerprint.h page_check.h", "reprise_check_pages", 1},
                   {"gather.h", "reprise_gather", 2},
                   {"sha256.h", "reprise_sha256", 2}};
    for (size_t i = 0; i < RP_COUNT(kernels); i++) {
        rp_binary binary;
        assert_ok(rp_gpu_compile_embedded(open_hiprtc(*state)->compiler, *state, kernels[i].files,
                                          &binary));
        assert_int_equal(rp_image_amd_signature(*state, binary.image, kernels[i].name).count,
                         kernels[i].parameters);
    }
}

/* HIP 5 lacks directed rounding, which a hunt learns from the refusal. */
static void generated_kernels_compile_for_amd(void **state)
{
    compiling_target *hip = open_hiprtc(*state);
    bool has_directions = hip_release(*state) >= 604;
    rp_gen_kernels kernels = {0};
    for (uint64_t number = 0; number < (has_directions ? 1000 : 150); number++) {
        rp_gen_kernel kernel = rp_gen_draw(*state, 1, number);
        bool is_directed = false;
        RP_EACH (it, kernel.statements)
            is_directed |= it->use.rounding != RP_GEN_RN;
        if (has_directions || !is_directed) *RP_PUSH(*state, kernels) = kernel;
    }
    rp_store *store = rp_memory_store_new(*state);
    rp_program program =
        rp_batch_program(*state, kernels, store, RP_NEW(*state, uint64_t, kernels.count));
    rp_build build = {&hip->target, &program, store, RP_NEW(*state, rp_progress, 1),
                      .is_generated = true};
    assert_ok(rp_build_modules(*state, &build, NULL));
    RP_EACH (step, program.steps)
        assert_int_equal(
            rp_image_amd_signature(*state, build.modules->binary.image, step->launch->kernel).count,
            step->launch->arguments.count);
}

static void a_code_object_gives_names_signatures_and_its_architecture(void **state)
{
    const rp_build *build =
        build_program(*state, open_hiprtc(*state), "corpus/kernels/matmul.yaml");
    rp_binary binary = build->modules[0].binary;
    const char *linked;
    assert_ok(rp_image_find_symbol(*state, binary.image, "matmul<double,8>", &linked));
    assert_string_equal(linked, rp_pairs_find(binary.names, "matmul<double, 8>"));

    rp_signature signature = rp_image_amd_signature(*state, binary.image, linked);
    assert_int_equal(signature.count, 6);
    assert_int_equal(signature.parameters[2].kind, RP_CLASS_POINTER);
    assert_int_equal(signature.parameters[3].size, 4);
    assert_false(rp_image_amd_signature(*state, binary.image, "another").known);

    assert_false(rp_image_lacks_amd_architecture(binary.image,
                                                 rp_format(*state, "%s:xnack-", amd_architecture)));
    assert_true(rp_image_lacks_amd_architecture(binary.image, "gfx908"));
}

static void the_runtime_judges_bundles_whose_targets_cannot_be_read(void **state)
{
    (void)state;
    static const char *const bundles[] = {"CCOB amdgcn-amd-amdhsa--gfx900",
                                          "amdgcn-amd-amdhsa--gfx900 amdhsa--amdgcnspirv"};
    for (size_t i = 0; i < RP_COUNT(bundles); i++)
        assert_false(rp_image_lacks_amd_architecture(
            (rp_bytes){(const uint8_t *)bundles[i], strlen(bundles[i])}, "gfx942"));
}

static rp_error *compile_text(rp_arena *arena, compiling_target *gpu, const char *text,
                              rp_binary *out_binary)
{
    rp_module module = {0};
    rp_unit unit = {.module = &module,
                    .store = rp_memory_store_new(arena),
                    .kernels = rp_split(arena, "k", " ")};
    *RP_PUSH(arena, module.files) = (rp_file){
        .name = "k.hip",
        .blob = rp_memory_store_add(unit.store, (rp_bytes){(const uint8_t *)text, strlen(text)})};
    return rp_gpu_compile(gpu->compiler, arena, &unit, out_binary);
}

static void source_sees_the_version_of_the_runtime(void **state)
{
    compiling_target *hip = open_hiprtc(*state);
    const char *text = rp_format(*state,
                                 "static_assert(HIP_VERSION / 100000 == %d);\n"
                                 "__global__ void k() {}\n",
                                 hip_release(*state));
    assert_ok(compile_text(*state, hip, text, &(rp_binary){0}));
}

static void the_cache_keeps_names_and_notices_flags_and_the_architecture(void **state)
{
    const char *text = "#if defined(REFUSED) || defined(__gfx908__)\n#error refused\n#endif\n"
                       "__global__ void k() {}\n";
    setenv("XDG_CACHE_HOME", temporary_folder(*state), 1);
    compiling_target *hip = open_hiprtc(*state);
    rp_binary first, second;
    assert_ok(compile_text(*state, hip, text, &first));
    assert_ok(compile_text(*state, hip, text, &second));
    assert_int_equal(second.image.size, first.image.size);
    assert_int_equal(second.names.count, first.names.count);
    RP_EACH (name, first.names)
        assert_string_equal(rp_pairs_find(second.names, name->name), name->value);

    assert_fails(compile_text(*state, open_compiler(*state, RP_HIP, "gfx908"), text, &second),
                 RP_COMPILE, "refused");
    setenv("REPRISE_GPUFLAGS", "-DREFUSED", 1);
    rp_error *error = compile_text(*state, hip, text, &second);
    unsetenv("REPRISE_GPUFLAGS");
    assert_fails(error, RP_COMPILE, "refused");
}

int main(int argc, char **argv)
{
    if (argc > 1) amd_architecture = argv[1];
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_corpus_kernel_compiles_for_amd),
        ARENA_TEST(every_operator_kernel_compiles_for_amd),
        ARENA_TEST(every_operator_kernel_compiles_for_sm_90),
        ARENA_TEST(each_fft_callback_compiles_by_itself),
        ARENA_TEST(the_hashing_kernels_compile),
        ARENA_TEST(generated_kernels_compile_for_amd),
        ARENA_TEST(a_code_object_gives_names_signatures_and_its_architecture),
        ARENA_TEST(the_runtime_judges_bundles_whose_targets_cannot_be_read),
        ARENA_TEST(source_sees_the_version_of_the_runtime),
        ARENA_TEST(the_cache_keeps_names_and_notices_flags_and_the_architecture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
