#include "target/gpu/library.h"

#include "base/text.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name, *variable, *usual_root;
} VENDORS[] = {
    [RP_HIP] = {"hip", "ROCM_PATH", "/opt/rocm"},
    [RP_CUDA] = {"cuda", "CUDA_PATH", "/usr/local/cuda"},
};

const char *rp_vendor_name(rp_vendor vendor)
{
    return VENDORS[vendor].name;
}

const char *rp_toolkit_variable(rp_vendor vendor)
{
    return VENDORS[vendor].variable;
}

const char *rp_named_toolkit(rp_vendor vendor)
{
    const char *root = getenv(VENDORS[vendor].variable);
    return root && *root ? root : NULL;
}

rp_error *rp_library_open_system(rp_arena *arena, const char *soname, rp_library *out_library)
{
    /* The vendors' own caches could hide a new compiler behind an old one's code. */
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    setenv("AMD_COMGR_CACHE", "0", 1);

    void *handle = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    struct link_map *map = NULL;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map))
        return rp_fail(RP_ABSENT, "%s", dlerror());
    *out_library = (rp_library){handle, rp_format(arena, "%s", map->l_name)};
    return NULL;
}

static const char *find_in_toolkit(rp_arena *arena, const char *root, rp_strings sonames)
{
    static const char *const folders[] = {"lib", "lib64", "lib/x86_64-linux-gnu",
                                          "lib/aarch64-linux-gnu"};
    RP_EACH (soname, sonames)
        for (size_t i = 0; i < RP_COUNT(folders); i++) {
            const char *path = rp_format(arena, "%s/%s/%s", root, folders[i], *soname);
            if (access(path, F_OK) == 0) return path;
        }
    return NULL;
}

rp_error *rp_library_open(rp_arena *arena, rp_vendor vendor, const char *sonames,
                          rp_library *out_library)
{
    rp_strings names = rp_split(arena, sonames, " ");
    const char *variable = VENDORS[vendor].variable, *root = rp_named_toolkit(vendor);
    const char *wanted = rp_join(arena, names, " or ");
    if (root) {
        const char *path = find_in_toolkit(arena, root, names);
        if (!path) return rp_fail(RP_ABSENT, "no %s in %s (%s)", wanted, variable, root);
        return rp_library_open_system(arena, path, out_library);
    }

    RP_EACH (name, names) {
        rp_error *error = rp_library_open_system(arena, *name, out_library);
        /* The loader starts its message with the bare name only if it found no such file. */
        if (!error || !rp_starts_with(error->text, *name)) return error;
        rp_error_free(error);
    }
    const char *path = find_in_toolkit(arena, VENDORS[vendor].usual_root, names);
    if (path) return rp_library_open_system(arena, path, out_library);
    return rp_fail(RP_ABSENT, "no %s on the loader's path or in %s, and %s is not set", wanted,
                   VENDORS[vendor].usual_root, variable);
}

rp_error *rp_library_bind(const rp_library *library, const char *name, void *out_function)
{
    void *symbol = dlsym(library->handle, name);
    if (!symbol) return rp_fail(RP_FAILED, "%s has no %s", library->path, name);
    memcpy(out_function, &symbol, sizeof symbol);
    return NULL;
}

typedef struct {
    rp_arena *arena;
    rp_strings paths;
} collector;

static int collect(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    collector *found = context;
    if (strchr(object->dlpi_name, '/'))
        *RP_PUSH(found->arena, found->paths) = rp_format(found->arena, "%s", object->dlpi_name);
    return 0;
}

rp_strings rp_loaded_libraries(rp_arena *arena)
{
    collector found = {.arena = arena};
    dl_iterate_phdr(collect, &found);
    return found.paths;
}

const char *rp_loaded_library(rp_arena *arena, const char *prefix)
{
    rp_strings paths = rp_loaded_libraries(arena);
    RP_EACH (path, paths)
        if (rp_starts_with(strrchr(*path, '/') + 1, prefix)) return *path;
    return NULL;
}
