#include "support/kernel.h"

#include "base/file.h"
#include "base/text.h"
#include "target/host/host.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

rp_target *open_host(rp_arena *arena, bool strict)
{
    rp_target *target = NULL;
    assert_ok(rp_host_open(arena, strict, (rp_target_options){0}, &target));
    return target;
}

void use_clang(rp_arena *arena)
{
    const char *folder = temporary_folder(arena);
    assert_int_equal(symlink("/usr/bin/clang++", rp_format(arena, "%s/c++", folder)), 0);
    setenv("PATH", rp_format(arena, "%s:%s", folder, getenv("PATH")), 1);
}

rp_error *build_module(rp_arena *arena, rp_target *target, test_module *module)
{
    rp_store *store = rp_memory_store_new(arena);
    rp_module *files = RP_NEW(arena, rp_module, 1);
    rp_bytes text = {(const uint8_t *)module->source, strlen(module->source)};
    *RP_PUSH(arena, files->files) = (rp_file){.name = module->name ? module->name : "test.hip",
                                              .blob = rp_memory_store_add(store, text)};
    files->options = rp_split(arena, module->options, " ");
    module->arena = arena;
    module->target = target;
    module->unit = (rp_unit){.module = files,
                             .store = store,
                             .kernels = rp_split(arena, module->kernels, " "),
                             .variables = rp_split(arena, module->variables, " "),
                             .wave = module->wave ? module->wave : 32};
    return target->calls->build(target, arena, &module->unit, &module->binary);
}

test_module *load_module(rp_arena *arena, rp_target *target, test_module module)
{
    test_module *kept = rp_copy(arena, &module, sizeof module);
    assert_ok(build_module(arena, target, kept));
    assert_ok(target->calls->load(target, arena, &kept->unit, &kept->binary, &kept->loaded));
    return kept;
}

test_module *load_file(rp_arena *arena, rp_target *target, test_module module)
{
    rp_bytes text;
    assert_ok(rp_file_read(arena, rp_format(arena, "tests/target/host/%s", module.name), &text));
    module.source = (const char *)text.data;
    return load_module(arena, target, module);
}

void *device_memory(test_module *module, const char *name, size_t size)
{
    rp_allocation allocation;
    assert_ok(
        module->target->calls->allocate(module->target, module->arena, name, size, &allocation));
    return (void *)allocation.address;
}

rp_error *launch_kernel(test_module *module, const char *name, geometry sizes, void *first,
                        void *second)
{
    rp_target *target = module->target;
    rp_kernel kernel;
    RP_TRY(target->calls->find_kernel(target, module->arena, module->loaded, name, &kernel));
    rp_launch launch = {.kernel = name, .shared = sizes.shared};
    for (int axis = 0; axis < 3; axis++) {
        launch.grid[axis] = RP_MAX(sizes.grid[axis], 1);
        launch.block[axis] = RP_MAX(sizes.block[axis], 1);
    }
    double seconds;
    return target->calls->launch(target, &kernel, &launch, (void *[]){&first, &second}, &seconds);
}
