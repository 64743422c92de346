/* Compiling for GPUs where there is none. */
#ifndef RP_TESTS_TARGET_SOURCE_COMPILERS_H
#define RP_TESTS_TARGET_SOURCE_COMPILERS_H

#include "base/file.h"
#include "module.h"
#include "target/gpu/compiler.h"

/* Of a file in this folder. */
static inline const char *text_of(rp_arena *arena, const char *name)
{
    rp_bytes text = {0};
    assert_ok(rp_file_read(arena, rp_format(arena, "tests/target/source/%s", name), &text));
    return (const char *)text.data;
}

/* Skips the test if NVRTC is not installed. */
static inline rp_gpu_compiler *open_compiler(rp_arena *arena, rp_vendor vendor,
                                             const char *architecture)
{
    static rp_target target = {.options.no_cache = true};
    rp_gpu_compiler *compiler = NULL;
    rp_error *error = rp_gpu_compiler_open(arena, &target, vendor, architecture, &compiler);
    if (vendor == RP_CUDA && error && error->code == RP_ABSENT) {
        print_message("skipped: %s\n", error->text);
        rp_error_free(error);
        skip();
    }
    assert_ok(error);
    return compiler;
}

static inline rp_error *compile_sample(rp_arena *arena, rp_gpu_compiler *compiler, sample given)
{
    rp_unit unit = unit_of(arena, given);
    return rp_gpu_compile(compiler, arena, &unit, &(rp_binary){0});
}

#endif
